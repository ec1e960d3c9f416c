"""A fault of the account is not a fault of the message: the route rests, and its admins hear once."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from alerts.channels import CHANNELS, label_of
from alerts.channels.causes import Cause, SendError
from alerts.models.messages import Kind, Message, Reason, State
from alerts.models.routes import Route
from alerts.outbox.notices import notify_staff
from farm.background.wakeups import wake
from farm.models.cooperative import Cooperative
from farm.models.people import Role

# A route rests for as long as its fault has lasted, within these bounds.
FIRST_REST = timedelta(minutes=5)
LONGEST_REST = timedelta(minutes=20)
# A lost connection often mends itself, so its first rest is short and nobody is troubled at once.
FIRST_PASSING_REST = timedelta(seconds=30)
PATIENCE = timedelta(minutes=10)

WAITING_FOR_A_ROUTE = (Reason.NO_PROVIDER, Reason.RESTING, Reason.LIMIT, Reason.MODEM)
WELL = {"fault": "", "fault_detail": "", "fault_since": None, "resting_until": None}


def rest(cooperative: Cooperative, channel: str, error: SendError) -> None:
    route = Route.objects.get_or_create(cooperative=cooperative, channel=channel)[0]
    now, passing = timezone.now(), error.cause is Cause.UNREACHABLE
    since = min(route.fault_since or now, now)
    Route.objects.filter(pk=route.pk).update(
        fault=error.cause,
        fault_detail=f"{error.code} {error.detail}".strip(),
        fault_since=since,
        resting_until=now
        + min(max(now - since, FIRST_PASSING_REST if passing else FIRST_REST), LONGEST_REST),
    )
    if not passing or now - since >= PATIENCE:
        tell_admins(cooperative, channel, error)


def recover(channel: str) -> None:
    if Route.objects.filter(channel=channel).exclude(fault="").update(**WELL):
        reconsider()


def reconsider() -> None:
    """Makes the cooperative's messages due that wait for a route, after a change to its routes."""
    held = Message.objects.filter(
        due_at__gt=timezone.now(), state=State.QUEUED, reason__in=WAITING_FOR_A_ROUTE
    )
    if held.update(due_at=timezone.now()):
        wake("messages.send")


def tell_admins(cooperative: Cooperative, channel: str, error: SendError) -> None:
    # Where a name leads on the server's own network is for its operator alone.
    theirs = "" if error.cause is Cause.PRIVATE else f"{error.code} {error.detail}".strip()
    notify_staff(
        cooperative,
        key=f"provider:{channel}:{error.cause}:{cooperative.today()}",
        roles=[Role.ADMIN],
        subject=lambda: _("%(provider)s is refusing messages") % {"provider": label_of(channel)},
        body=lambda: f"{error.cause.label} ({theirs})" if theirs else error.cause.label,
        url=reverse("routes:list", args=[cooperative.slug]),
        email=CHANNELS[channel].kind != Kind.EMAIL,
    )

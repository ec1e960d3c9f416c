"""When a warning cannot reach a farmer by text: try their email, and failing that tell the managers."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from alerts.farmers.consent import readers_of
from alerts.models.farmers import Farmer
from alerts.models.messages import GAVE_UP, TO_FARMERS, WENT, Kind, Message, Reason, State
from alerts.outbox import routing
from alerts.outbox.notices import notify_staff
from alerts.outbox.queueing import queue
from devices.fleet import modems_in_reach
from farm.access import across_cooperatives, working_for

# How long a message may wait for a modem or a provider before it counts as not getting through.
PATIENCE = timedelta(minutes=30)
# An email may stand in for a text that has just expired, but not for one from an old backup.
GRACE = timedelta(hours=1)
STALLED = (Reason.NO_PROVIDER, Reason.MODEM, Reason.RESTING)


def first_look(message: Message, reason: Reason) -> datetime:
    """When to follow up a message that has just stalled. Time spent in quiet hours is no modem's fault."""
    may_be_taken = reason == Reason.MODEM and modems_in_reach(message.cooperative).exists()
    return timezone.now() + (PATIENCE if may_be_taken else timedelta())


def follow_up_due() -> bool:
    """Whether there was anything to do."""
    with across_cooperatives("one outbox serves all"):
        due = Message.objects.filter(follow_up_at__lte=timezone.now()).order_by("follow_up_at")
        batch = list(due.select_related("cooperative")[:50])
    for seen in batch:
        with working_for(seen.cooperative), transaction.atomic():
            message = Message.objects.select_for_update().get(pk=seen.pk)
            message.follow_up_at = None
            if message.purpose in TO_FARMERS and not message.recalled and _is_hopeless(message):
                _follow_up(message)
            message.save(update_fields=["follow_up_at"])
    return bool(batch)


def _is_hopeless(message: Message) -> bool:
    if not message.due_at:
        return message.state in GAVE_UP
    if message.reason == Reason.RETRY:
        return not routing.is_open(message.route, list(message.history.all()))
    return message.reason in STALLED


def _follow_up(message: Message) -> None:
    is_early = message.due_at is not None and timezone.now() < message.created_at + PATIENCE
    if is_early:
        message.follow_up_at = message.created_at + PATIENCE
    for farmer in readers_of(message):
        if message.kind == Kind.SMS and farmer.email:
            _email_instead(message, farmer)
        # A doubt has a notice of its own.
        if not is_early and message.state != State.UNKNOWN and not _has_another_way(message, farmer):
            _tell_managers(message)


def _email_instead(text: Message, farmer: Farmer) -> None:
    lifetime = text.expires_at + GRACE - timezone.now()
    if lifetime > timedelta():
        queue(
            text.cooperative,
            key=text.key,
            kind=Kind.EMAIL,
            address=farmer.email,
            subject=text.cooperative.name,
            body=text.body,
            purpose=text.purpose,
            lifetime=lifetime,
            farmer=farmer,
            outbreak_id=text.outbreak_id,
            sending_id=text.sending_id,
        )


def _has_another_way(message: Message, farmer: Farmer) -> bool:
    """One that is still on its way counts, since it gets a follow-up of its own if it fails."""
    twins = Message.objects.filter(Q(farmer=farmer) | Q(sharers=farmer), key=message.key).exclude(
        pk=message.pk
    )
    return any(twin.state in WENT or (twin.due_at and not _is_hopeless(twin)) for twin in twins)


def _tell_managers(message: Message) -> None:
    notify_staff(
        message.cooperative,
        key=f"unreached:{message.key}",
        subject=lambda: _("A warning has not reached every farmer"),
        body=lambda: _("The outbox lists who was not reached, and why. Call them or visit."),
        url=reverse("outbox:waiting", args=[message.cooperative.slug]),
        email=bool(routing.Routes(message.cooperative).providers(Kind.EMAIL)),
    )

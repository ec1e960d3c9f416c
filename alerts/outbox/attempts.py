"""Starts attempts, takes news of them, and derives a message's state from all of them.

The policy for an unknown outcome: wait ten minutes for news, then send once more, because a missed warning
costs more than a repeated one. A second doubt is final. A text that someone asked for, or that a node sent
while offline, is not resent at all.
"""

from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from alerts.channels.base import Failure, SendError
from alerts.farmers import consent
from alerts.models.farmers import Farmer, How
from alerts.models.messages import ASKED_FOR, Attempt, Kind, Message, Outcome, Reason, Route, State
from alerts.outbox import routing
from alerts.outbox.notices import notify_staff
from devices.models.nodes import Node
from farm.background.wakeups import wake
from farm.models.people import Role

# Each outlasts its route's own time limits: SMTP has one for every command, and a modem a minute a part.
LEASES = {
    Route.TWILIO: timedelta(minutes=1),
    Route.EMAIL: timedelta(minutes=3),
    Route.MODEM: timedelta(minutes=10),
}
WAIT_FOR_NEWS = timedelta(minutes=10)

_OUTCOMES = {Failure.TEMPORARY: Outcome.TEMPORARY, Failure.UNKNOWN: Outcome.UNKNOWN}


def start(message: Message, route: Route, node: Node | None = None) -> Attempt:
    """Call with the message locked, and commit before sending."""
    message.state, message.reason, message.route = State.SENDING, "", route
    message.due_at = timezone.now() + LEASES[route]
    message.attempts += 1
    message.save()
    return Attempt.objects.create(cooperative=message.cooperative, message=message, route=route, node=node)


def give_up_lease(message: Message) -> None:
    """Whoever took this locked message has died or lost its link, before or after sending it."""
    message.history.filter(outcome=Outcome.STARTED).update(outcome=Outcome.UNKNOWN)
    derive_state(message)


@transaction.atomic
def settle(
    attempt: Attempt, outcome: Outcome, *, provider_id: str = "", code: str = "", detail: str = ""
) -> bool:
    """False if this was no news."""
    message = Message.objects.select_for_update().get(pk=attempt.message_id)
    this = Attempt.objects.filter(pk=attempt.pk)
    earlier = Outcome.values[: Outcome.values.index(outcome)]
    changes = {"outcome": outcome, "code": code, "detail": detail}
    if provider_id:
        changes["provider_id"] = provider_id[:64]
    if not this.filter(outcome__in=earlier).update(**changes):
        return False
    derive_state(message)
    return True


@transaction.atomic
def fail(attempt: Attempt, error: SendError, provider_id: str = "") -> None:
    outcome = _OUTCOMES.get(error.failure, Outcome.REFUSED)
    if not settle(attempt, outcome, provider_id=provider_id, code=error.code, detail=error.detail):
        return
    message = attempt.message
    if error.failure is Failure.SETUP:
        _tell_admins(attempt, error)
    elif message.kind == Kind.SMS and message.address:
        if error.failure is Failure.OPTED_OUT:
            consent.stop_phone(message.cooperative, message.address, How.PROVIDER, attempt.started_at)
            _drop(message)
        elif error.failure is Failure.BAD_ADDRESS:
            Farmer.objects.filter(phone=message.address).update(phone_failed_at=timezone.now())


def derive_state(message: Message) -> None:
    history = list(message.history.all())
    outcomes = [attempt.outcome for attempt in history]
    went = [attempt for attempt in history if attempt.outcome in (Outcome.SENT, Outcome.DELIVERED)]
    now = timezone.now()
    message.sent_at = went[0].started_at if went else None
    if went:
        message.state = State.DELIVERED if Outcome.DELIVERED in outcomes else State.SENT
        message.route, message.reason, message.due_at, message.follow_up_at = went[0].route, "", None, None
    elif Outcome.STARTED in outcomes:
        return
    elif outcomes[-1] != Outcome.UNKNOWN:
        message.state, message.reason = State.QUEUED, Reason.RETRY
        wait = routing.backoff(message, history)
        message.due_at = now + wait
        if wait and not routing.is_open(history[-1].route, history):
            message.follow_up_at = now  # It goes on trying, but nobody should count on that.
        wake("messages.send")
    elif outcomes.count(Outcome.UNKNOWN) > 1 or message.purpose in ASKED_FOR or history[-1].offline:
        message.state, message.reason, message.due_at, message.follow_up_at = State.UNKNOWN, "", None, now
    else:
        message.state, message.reason, message.due_at = State.UNKNOWN, Reason.RESEND, now + WAIT_FOR_NEWS
    message.save()


def end(message: Message, state: State, reason: str) -> None:
    """Stops trying. If any attempt may have gone, it would be untrue to say that the message did not."""
    message.follow_up_at = None if state == State.CANCELLED else timezone.now()
    if message.history.filter(outcome=Outcome.UNKNOWN).exists():
        state, reason = State.UNKNOWN, ""
    message.state, message.reason, message.due_at = state, reason, None
    message.save()


def _drop(message: Message) -> None:
    """Staff and strangers have no consent to withdraw, yet a modem must not get round their STOP either."""
    message.refresh_from_db()
    if message.state == State.QUEUED:
        end(message, State.CANCELLED, Reason.NO_CONSENT)


def _tell_admins(attempt: Attempt, error: SendError) -> None:
    cooperative = attempt.cooperative
    notify_staff(
        cooperative,
        key=f"provider:{attempt.route}:{error.code}:{cooperative.today()}",
        roles=[Role.ADMIN],
        subject=lambda: _("%(provider)s is refusing messages") % {"provider": attempt.get_route_display()},
        body=lambda: (
            _("It answered %(code)s: %(detail)s. Ask whoever runs the site to check the account.")
            % {"code": error.code, "detail": error.detail}
        ),
        url=reverse("outbox:waiting", args=[cooperative.slug]),
        email=attempt.route != Route.EMAIL,
    )

"""Starts attempts, takes news of them, and derives a message's state from all of them.

Nothing is sent again on a guess. An unknown outcome is looked up at the provider, or repeated under an id
that the provider sends only once. Where neither settles it, the managers are told, and they decide.
"""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from alerts.channels.base import Report
from alerts.channels.causes import Cause, Failure, SendError
from alerts.farmers import consent
from alerts.models.farmers import Farmer, How
from alerts.models.messages import ASKED_FOR, MODEM, Attempt, Kind, Message, Outcome, Purpose, Reason, State
from alerts.outbox import routing
from alerts.outbox.notices import notify_staff
from alerts.outbox.queueing import LIFETIME
from alerts.routes import faults
from alerts.routes.accounts import way_of
from devices.models.nodes import Node
from farm.accounts.phone_numbers import country_of
from farm.background.wakeups import wake

# Long enough for a callback to spare us the question, and for a provider's own list to catch up.
FIRST_ENQUIRY = timedelta(minutes=2)

_OUTCOMES = {
    Failure.ROUTE: Outcome.TEMPORARY,
    Failure.TEMPORARY: Outcome.TEMPORARY,
    Failure.UNKNOWN: Outcome.UNKNOWN,
}


def start(message: Message, choice: routing.Choice, node: Node | None = None) -> Attempt:
    """Call with the message locked, and commit before sending."""
    message.state, message.reason, message.route = State.SENDING, "", choice.way.name
    message.due_at = timezone.now() + choice.way.channel.lease
    message.attempts += not choice.repeats
    message.segments = choice.segments
    message.sent_body = "" if choice.words.body == message.body else choice.words.body
    message.save()
    if attempt := choice.repeats:
        attempt.outcome, attempt.message = Outcome.STARTED, message
        attempt.save(update_fields=["outcome"])
        return attempt
    return Attempt.objects.create(
        cooperative=message.cooperative,
        message=message,
        route=choice.way.name,
        node=node,
        segments=choice.segments,
        cost=choice.cost,
    )


def give_up_lease(message: Message) -> None:
    """Whoever took this locked message has died or lost its link, before or after sending it."""
    cut_off = message.history.filter(outcome=Outcome.STARTED)
    cut_off.update(outcome=Outcome.UNKNOWN, cause=Cause.INTERRUPTED, ask_at=timezone.now() + FIRST_ENQUIRY)
    derive_state(message)


def take_report(attempt: Attempt, report: Report) -> None:
    """Any news but a failure shows that the provider has the message, which ends a doubt."""
    if report.error:
        fail(attempt, report.error, report.provider_id)
    else:
        settle(attempt, Outcome.DELIVERED if report.delivered else Outcome.SENT, report.provider_id)


@transaction.atomic
def settle(attempt: Attempt, outcome: Outcome, provider_id: str = "", **facts: object) -> bool:
    """False if this was no news."""
    message = Message.objects.select_for_update().get(pk=attempt.message_id)
    message.cooperative = attempt.cooperative
    this = Attempt.objects.filter(pk=attempt.pk)
    if provider_id := "".join(filter(str.isprintable, provider_id[:64])):
        facts["provider_id"] = provider_id
    is_open = (
        outcome in (Outcome.UNKNOWN, Outcome.SENT) and attempt.route != MODEM and message.kind == Kind.SMS
    )
    changes = {"cause": "", "code": "", "detail": "", **facts, "outcome": outcome}
    ask_at = timezone.now() + FIRST_ENQUIRY if is_open else None
    earlier = Outcome.values[: Outcome.values.index(outcome)]
    if not this.filter(outcome__in=earlier).update(**changes, ask_at=ask_at):
        if provider_id:  # A repeat is told none, and a callback may bring it.
            this.filter(provider_id="").update(provider_id=provider_id)
        return False
    derive_state(message)
    return True


@transaction.atomic
def fail(attempt: Attempt, error: SendError, provider_id: str = "") -> None:
    message, cooperative, failure = attempt.message, attempt.cooperative, error.failure
    if error.cause is Cause.COUNTRY and country_of(message.address) != cooperative.phone_region:
        failure = Failure.SETUP  # One foreign number must not rest the route for everyone.
    outcome = _OUTCOMES.get(failure, Outcome.REFUSED)
    facts: dict[str, object] = {"cause": error.cause, "code": error.code, "detail": error.detail}
    if error.cause is Cause.PRIVATE:
        facts["detail"] = ""
    is_excused = failure is Failure.ROUTE and message.purpose != Purpose.TEST
    if is_excused:
        facts |= {"set_aside": True, "segments": 0, "cost": 0}
    elif failure is Failure.ROUTE:
        outcome = Outcome.REFUSED  # Someone is watching this test, and wants its answer now.
    if not settle(attempt, outcome, provider_id, **facts):
        # An opt-out counts once, even where a poll has already told of the failure without its reason.
        unheard = Attempt.objects.filter(pk=attempt.pk).exclude(cause=Cause.OPTED_OUT)
        if failure is not Failure.OPTED_OUT or not unheard.update(cause=Cause.OPTED_OUT):
            return
    if is_excused:
        Message.objects.filter(pk=message.pk, attempts__gt=0).update(attempts=F("attempts") - 1)
    if failure is Failure.ROUTE:
        faults.rest(cooperative, attempt.route, error)
    elif failure is Failure.SETUP:
        faults.tell_admins(cooperative, attempt.route, error)
    elif message.kind == Kind.SMS and message.address:
        if failure is Failure.OPTED_OUT:
            consent.stop_phone(cooperative, message.address, How.PROVIDER, attempt.started_at)
            _drop(message)
        elif failure is Failure.BAD_ADDRESS:
            Farmer.objects.filter(phone=message.address).update(phone_failed_at=timezone.now())


def derive_state(message: Message) -> None:
    history = list(message.history.all())
    outcomes, last = [attempt.outcome for attempt in history], history[-1]
    went = [attempt for attempt in history if attempt.outcome in (Outcome.SENT, Outcome.DELIVERED)]
    now = timezone.now()
    message.sent_at = went[0].started_at if went else None
    if went:
        message.state = State.DELIVERED if Outcome.DELIVERED in outcomes else State.SENT
        message.route, message.reason, message.due_at, message.follow_up_at = went[0].route, "", None, None
    elif Outcome.STARTED in outcomes:
        return
    elif last.outcome != Outcome.UNKNOWN or last.set_aside:
        message.state, message.reason = State.QUEUED, Reason.RETRY
        wait = routing.Routes(message.cooperative).backoff(message, history)
        message.due_at = now + wait
        if wait and not routing.is_open(last.route, history):
            message.follow_up_at = now  # It goes on trying, but nobody should count on that.
        wake("messages.send")
    elif routing.may_settle_itself(last, way := way_of(message.cooperative, last.route)) and way:
        message.state, message.reason = State.UNKNOWN, Reason.CHECKING
        message.due_at = last.started_at + routing.PATIENCE_WITH_A_DOUBT
        if way.channel.repeats_safely:
            message.due_at = min(message.due_at, now + max(routing.FIRST_BACKOFF, now - last.started_at))
    else:
        end(message, State.UNKNOWN, "")
        return
    message.save()


def end(message: Message, state: State, reason: str) -> None:
    """Stops trying. If any attempt may have gone, it would be untrue to say that the message did not."""
    is_wanted = state != State.CANCELLED and not message.recalled
    message.follow_up_at = timezone.now() if is_wanted else None
    if message.history.filter(outcome=Outcome.UNKNOWN).exists():
        state, reason = State.UNKNOWN, ""
    message.state, message.reason, message.due_at = state, reason, None
    message.save()
    # Staff have on the site whatever is emailed to them.
    is_copy = message.purpose == Purpose.STAFF and message.kind == Kind.EMAIL
    if state == State.UNKNOWN and is_wanted and message.purpose not in ASKED_FOR and not is_copy:
        _tell_of_doubt(message)


def try_afresh(messages: Collection[Message]) -> None:
    """These locked, ended messages are to go again. Every gate still applies."""
    now, ids = timezone.now(), [message.pk for message in messages]
    Attempt.objects.filter(message__in=ids).update(set_aside=True)
    Message.objects.filter(pk__in=ids).update(
        state=State.QUEUED, reason="", follow_up_at=None, due_at=now, expires_at=now + LIFETIME
    )
    wake("messages.send")


def _drop(message: Message) -> None:
    """Staff and strangers have no consent to withdraw, yet no other route may get round their STOP either."""
    message.refresh_from_db()
    if message.state == State.QUEUED:
        end(message, State.CANCELLED, Reason.NO_CONSENT)


def _tell_of_doubt(message: Message) -> None:
    notify_staff(
        message.cooperative,
        key=f"doubt:{timezone.now():%Y-%m-%d:%H}",
        subject=_("Some messages may not have gone"),
        body=_("No clear answer came back, and it could not be looked up. One button sends them again."),
        url=reverse("routes:doubts", args=[message.cooperative.slug]),
    )

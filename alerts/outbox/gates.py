"""What is checked at the moment of sending, on every route: consent, pause, quiet hours and the cap."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from alerts.farmers import kept_stops
from alerts.farmers.consent import readers_of
from alerts.models.messages import (
    ASKED_FOR,
    IN_BULK,
    NOT_FAILED,
    TO_FARMERS,
    Kind,
    Message,
    Purpose,
    Reason,
    State,
)
from alerts.models.policy import AlertPolicy
from alerts.outbox import attempts, routing, unreached
from farm.access import working_for
from farm.background import clock
from farm.models.cooperative import Cooperative
from farm.models.people import Member
from farm.models.site import Site

# A waiting message is looked at this often, so that it notices new settings.
RECHECK = timedelta(minutes=5)


@contextmanager
def one_at_a_time(cooperative: Cooperative) -> Iterator[None]:
    """A transaction that no other sender in the cooperative overlaps, so that two cannot both pass a cap."""
    with working_for(cooperative), transaction.atomic():
        # SQLite ignores this, but its transactions already exclude each other.
        Cooperative.objects.select_for_update(no_key=True).values("pk").get(pk=cooperative.pk)
        yield


def clear(message: Message) -> routing.Choice | None:
    """The route by which a locked message may go now. If there is none, it has been held or ended."""
    now, site = timezone.now(), Site.current()
    if objection := _objection(message):
        attempts.end(message, State.CANCELLED, objection)
    elif message.reason == Reason.COUNTDOWN and message.sending and message.sending.is_counting_down(now):
        hold(message, Reason.COUNTDOWN, message.sending.goes_at)
    elif now >= message.expires_at and clock.in_doubt():
        hold(message, Reason.CLOCK)
    elif now >= message.expires_at:
        attempts.end(message, State.EXPIRED, message.reason)
    elif site.sending_paused or _must_wait(message, site):
        hold(message, Reason.PAUSED)
    else:
        choice = routing.Routes(message.cooperative, site).choose(message, list(message.history.all()))
        if isinstance(choice, routing.Blocked):
            if choice.waits:
                hold(message, choice.reason, choice.until)
            else:
                attempts.end(message, State.FAILED, choice.reason)
        elif wait := _wait(message, now):
            hold(message, *wait)
        else:
            return choice
    return None


def hold(message: Message, reason: Reason, until: datetime | None = None) -> None:
    now = timezone.now()
    if reason != message.reason and reason in unreached.STALLED:
        message.follow_up_at = unreached.first_look(message, reason)
    message.state, message.reason = State.QUEUED, reason
    last = now + RECHECK if reason == Reason.CLOCK else message.expires_at
    message.due_at = min(until or last, now + RECHECK, last)
    message.save()


def warnings_since(start: datetime, purposes: Collection[str] = (Purpose.ALERT,)) -> QuerySet[Message]:
    """The texts that count towards a daily cap.

    A warning that was withdrawn must not hold back a true one, nor may a clock set back count every old one.
    """
    return Message.objects.filter(
        kind=Kind.SMS,
        purpose__in=purposes,
        recalled=False,
        history__started_at__range=(start, timezone.now() + timedelta(days=1)),
        history__outcome__in=NOT_FAILED,
    )


def _must_wait(message: Message, site: Site) -> bool:
    """For a STOP that has yet to be recorded, or until a restored site knows which warnings are repeats."""
    if message.purpose not in TO_FARMERS:
        return False
    may_be_a_repeat = site.catching_up and not (message.sending and message.sending.user_id)
    return may_be_a_repeat or kept_stops.holds(message.address)


def _objection(message: Message) -> Reason | None:
    if message.recalled:
        return Reason.RECALLED
    if not message.address or (message.purpose in TO_FARMERS and not readers_of(message).exists()):
        return Reason.NO_CONSENT
    if message.purpose == Purpose.STAFF and not Member.objects.filter(user=message.user_id).exists():
        return Reason.NOT_STAFF
    return None


def _wait(message: Message, now: datetime) -> tuple[Reason, datetime] | None:
    if message.kind == Kind.EMAIL or message.purpose in ASKED_FOR:
        return None
    policy = AlertPolicy.of(message.cooperative).rules()
    sent_today = 0
    if message.purpose in (Purpose.ALERT, *IN_BULK):
        alike = IN_BULK if message.purpose in IN_BULK else (Purpose.ALERT,)
        others = (
            warnings_since(policy.day_start(now), alike)
            .filter(address=message.address)
            .exclude(pk=message.pk)
        )
        sent_today = others.values("pk").distinct().count()
    if policy.may_text(now, sent_today):
        return None
    reason = Reason.DAILY_CAP if sent_today >= policy.daily_cap else Reason.QUIET_HOURS
    return reason, policy.next_allowed(now, sent_today)

"""What is checked at the moment of sending, on every route: consent, pause, quiet hours and the cap."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Least
from django.utils import timezone

from alerts.farmers import kept_stops
from alerts.farmers.consent import readers_by_message
from alerts.models.messages import (
    ASKED_FOR,
    IN_BULK,
    MODEM,
    NOT_FAILED,
    TO_FARMERS,
    Attempt,
    Kind,
    Message,
    Purpose,
    Reason,
    State,
)
from alerts.models.sendings import Sending
from alerts.outbox import attempts, routing, unreached
from farm.access import working_for
from farm.background import clock
from farm.models.cooperative import Cooperative
from farm.models.people import Member
from farm.models.site import Site
from paddyrules.policy import Policy

# A waiting message is looked at this often, so that it notices new settings.
RECHECK = timedelta(minutes=5)
_CAPPED = (Purpose.ALERT, *IN_BULK)


@contextmanager
def one_at_a_time(cooperative: Cooperative) -> Iterator[None]:
    """A transaction that no other sender in the cooperative overlaps, so that two cannot both pass a cap."""
    with working_for(cooperative), transaction.atomic():
        # SQLite ignores this, but its transactions already exclude each other.
        Cooperative.objects.select_for_update(no_key=True).values("pk").get(pk=cooperative.pk)
        yield


def clear(message: Message) -> routing.Choice | None:
    """The route by which a locked message may go now. If there is none, it has been held or ended."""
    verdict = _Gates([message]).verdict(message)
    if isinstance(verdict, _End):
        attempts.end(message, *verdict)
    elif isinstance(verdict, routing.Blocked):
        hold([message], verdict.reason, verdict.until)
    else:
        return verdict
    return None


def sift(messages: Sequence[Message]) -> set[int]:
    """Holds all that cannot go by a provider now, in a few queries however many they are. Gives their ids."""
    gates, groups = _Gates(messages), defaultdict(list)
    for message in messages:
        verdict = gates.verdict(message)
        if isinstance(verdict, routing.Blocked):
            groups[verdict.reason, verdict.until].append(message)
        elif isinstance(verdict, routing.Choice) and verdict.way.name == MODEM:
            groups[Reason.MODEM, None].append(message)
    for (reason, until), alike in groups.items():
        hold(alike, reason, until)
    return {message.pk for alike in groups.values() for message in alike}


def hold(messages: Sequence[Message], reason: Reason, until: datetime | None = None) -> None:
    # Any that has ended or been taken since it was read is left as it is.
    rows = Message.objects.filter(pk__in=[message.pk for message in messages], due_at__isnull=False)
    rows = rows.exclude(state=State.SENDING)
    if reason in unreached.STALLED:
        rows.exclude(reason=reason).update(follow_up_at=unreached.first_look(messages[0], reason))
    latest = timezone.now() + RECHECK
    soon = Value(min(until or latest, latest))
    rows.update(
        state=State.QUEUED,
        reason=reason,
        due_at=soon if reason == Reason.CLOCK else Least(soon, "expires_at"),
    )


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


class _End(NamedTuple):
    state: State
    reason: str


class _Gates:
    """What bears on some messages of one cooperative, read once for them all."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self.messages, self.now, self.site = messages, timezone.now(), Site.current()

    def verdict(self, message: Message) -> routing.Choice | routing.Blocked | _End:
        if objection := self._objection(message):
            return _End(State.CANCELLED, objection)
        sending = self._sendings.get(message.sending_id) if message.reason == Reason.COUNTDOWN else None
        if sending and sending.is_counting_down(self.now):
            return routing.Blocked(Reason.COUNTDOWN, until=sending.goes_at)
        if self.now >= message.expires_at:
            return (
                routing.Blocked(Reason.CLOCK) if self._is_clock_wrong else _End(State.EXPIRED, message.reason)
            )
        if self.site.sending_paused or self._must_wait(message):
            return routing.Blocked(Reason.PAUSED)
        choice = self._routes.choose(message, self._histories[message.pk])
        if isinstance(choice, routing.Blocked):
            return choice if choice.waits else _End(State.FAILED, choice.reason)
        return self._wait(message) or choice

    def _objection(self, message: Message) -> Reason | None:
        if message.recalled:
            return Reason.RECALLED
        if not message.address or (message.purpose in TO_FARMERS and message.pk not in self._wanted):
            return Reason.NO_CONSENT
        if message.purpose == Purpose.STAFF and message.user_id not in self._staff:
            return Reason.NOT_STAFF
        return None

    def _must_wait(self, message: Message) -> bool:
        """For a STOP that has yet to be recorded, or until a restored site knows which are repeats."""
        if message.purpose not in TO_FARMERS:
            return False
        if self.site.catching_up:
            sending = self._sendings.get(message.sending_id)
            if not (sending and sending.user_id):
                return True
        return kept_stops.holds(message.address)

    def _wait(self, message: Message) -> routing.Blocked | None:
        if message.kind == Kind.EMAIL or message.purpose in ASKED_FOR:
            return None
        policy, sent_today = self._policy, 0
        if message.purpose in _CAPPED:
            sent_today = len(self._sent_today[message.address, message.purpose in IN_BULK] - {message.pk})
        if policy.may_text(self.now, sent_today):
            return None
        reason = Reason.DAILY_CAP if sent_today >= policy.daily_cap else Reason.QUIET_HOURS
        return routing.Blocked(reason, until=policy.next_allowed(self.now, sent_today))

    @cached_property
    def _routes(self) -> routing.Routes:
        return routing.Routes(self.messages[0].cooperative, self.site)

    @cached_property
    def _policy(self) -> Policy:
        return self._routes.policy.rules()

    @cached_property
    def _is_clock_wrong(self) -> bool:
        return clock.in_doubt()

    @cached_property
    def _sendings(self) -> dict[int | None, Sending]:
        return Sending.objects.in_bulk({message.sending_id for message in self.messages} - {None})

    @cached_property
    def _histories(self) -> dict[int, list[Attempt]]:
        found = defaultdict(list)
        for attempt in Attempt.objects.filter(message__in=[message.pk for message in self.messages]):
            found[attempt.message_id].append(attempt)
        return found

    @cached_property
    def _wanted(self) -> dict[int, list[int]]:
        return readers_by_message(self.messages)

    @cached_property
    def _staff(self) -> set[int]:
        return set(Member.objects.values_list("user", flat=True))

    @cached_property
    def _sent_today(self) -> dict[tuple[str, bool], set[int]]:
        """By phone, and by whether they count towards the cap of those that can wait."""
        today = warnings_since(self._policy.day_start(self.now), _CAPPED).order_by()
        to_these = today.filter(address__in={message.address for message in self.messages})
        found = defaultdict(set)
        for pk, address, purpose in to_these.values_list("pk", "address", "purpose"):
            found[address, purpose in IN_BULK].add(pk)
        return found

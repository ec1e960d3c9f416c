"""Drains the outbox. Any number of workers may do so at once, and any may be killed at any point."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import takewhile
from threading import Event
from typing import NamedTuple

from django.db import DatabaseError
from django.db.models import Q, QuerySet
from django.utils import timezone

from alerts.channels.base import Account
from alerts.channels.causes import Cause, SendError
from alerts.farmers import kept_stops
from alerts.models.messages import FROM_THE_PUBLIC, IN_BULK, MODEM, Attempt, Message, Outcome, Reason, State
from alerts.outbox import attempts, gates, unreached
from alerts.outbox.parcels import pack
from alerts.outbox.routing import Choice
from alerts.routes import faults
from detection.intake import disk
from farm.access import across_cooperatives, for_each_cooperative, working_for

logger = logging.getLogger(__name__)

# Providers answer in a quarter of a second on a good day. It is also the most that one crash leaves in doubt.
IN_FLIGHT = 8
_BATCH = 50
# Messages that go on waiting are looked at this many at a time.
_HELD_BATCH = 1000
# How long a clean stop waits for providers. Whatever stops a worker must allow it longer.
SECONDS_TO_FINISH = 35


class Flight(NamedTuple):
    attempt: Attempt
    choice: Choice


Flying = dict[Future[str], Flight]


def deliver_due(stopping: Event) -> None:
    """Only the calls to providers run in other threads. This one does all the database's work.

    Once `stopping` is set, or the database may refuse a write, it takes no more and records those in flight.
    """
    flying: Flying = {}
    size = _BATCH
    pool = ThreadPoolExecutor(IN_FLIGHT)

    def may_send(*message: Message) -> bool:
        return not stopping.is_set() and not disk.full()

    try:
        while may_send():
            kept_stops.apply()
            due = _due(size)
            ready = _sift(due)
            size = _BATCH if ready else _HELD_BATCH
            for flight, call in _take_each(takewhile(may_send, ready[:_BATCH])):
                flying[pool.submit(call)] = flight
                _land(flying, timeout=0)
                while len(flying) >= IN_FLIGHT and not stopping.is_set():
                    _land(flying, timeout=0.25)
            if unreached.follow_up_due() or due:
                continue
            if not flying:
                return
            _land(flying, timeout=0.25)  # A provider that hangs must not keep new messages waiting.
    finally:
        pool.shutdown(wait=False)
        _finish(flying)


def reconsider_held() -> None:
    """Makes held messages due, after a change to what held them."""
    reasons = (Reason.PAUSED, Reason.CLOCK, Reason.QUIET_HOURS, Reason.DAILY_CAP, *faults.WAITING_FOR_A_ROUTE)
    held = Q(due_at__gt=timezone.now(), state=State.QUEUED, reason__in=reasons)
    for_each_cooperative(lambda _: Message.objects.filter(held).update(due_at=timezone.now()))


def in_turn(messages: QuerySet[Message]) -> QuerySet[Message]:
    return messages.alias(last=Q(purpose__in=FROM_THE_PUBLIC), later=Q(purpose__in=IN_BULK)).order_by(
        "last", "later", "due_at", "id"
    )


def _due(size: int) -> list[Message]:
    with across_cooperatives("one outbox serves all"):
        due = Message.objects.filter(due_at__lte=timezone.now())
        return list(in_turn(due).prefetch_related("cooperative")[:size])


def _sift(due: list[Message]) -> list[Message]:
    """Holds together those that were waiting and must wait on. The others are taken one at a time."""
    waiting, held = defaultdict(list), set()
    for message in due:
        if message.state == State.QUEUED and message.reason:
            waiting[message.cooperative].append(message)
    for cooperative, messages in waiting.items():
        try:
            with gates.one_at_a_time(cooperative):
                held |= gates.sift(messages)
        except Exception:
            logger.exception("Waiting messages could not be looked at together")
    return [message for message in due if message.pk not in held]


def _take_each(due: Iterable[Message]) -> Iterator[tuple[Flight, Callable[[], str]]]:
    for seen in due:
        try:
            # The attempt is committed first, so nothing goes while the database cannot record it.
            if flight := _take(seen):
                way = flight.choice.way
                with working_for(seen.cooperative):
                    parcel = pack(flight.attempt, flight.choice.words)
                yield flight, partial(way.channel.send, way.account or Account(), parcel)
        except Exception:
            # Left as it is, it would be first in line for ever.
            logger.exception("Message %s is put aside", seen.pk)
            with working_for(seen.cooperative):
                still_due = Message.objects.filter(pk=seen.pk, due_at__lte=timezone.now())
                still_due.update(due_at=timezone.now() + gates.RECHECK)


def _take(seen: Message) -> Flight | None:
    with gates.one_at_a_time(seen.cooperative):
        message = Message.objects.select_for_update().filter(pk=seen.pk, due_at__lte=timezone.now()).first()
        if message is None:
            return None
        message.cooperative = seen.cooperative
        if message.state == State.SENDING:
            attempts.give_up_lease(message)
        elif (choice := gates.clear(message)) and choice.way.name == MODEM:
            gates.hold([message], Reason.MODEM)
        elif choice:
            return Flight(attempts.start(message, choice), choice)
    return None


def _land(flying: Flying, timeout: float) -> None:
    for future in wait(flying, timeout, FIRST_COMPLETED).done:
        error = future.exception()
        _record(flying[future], error or future.result())
        del flying[future]


def _finish(flying: Flying) -> None:
    """Whatever cannot be recorded even now becomes a doubt when its lease runs out."""
    deadline = time.monotonic() + SECONDS_TO_FINISH
    while flying and time.monotonic() < deadline:
        try:
            _land(flying, timeout=0.25)
        except DatabaseError:
            time.sleep(0.5)
    for flight in flying.values():
        _record(flight, SendError(Cause.INTERRUPTED))


def _record(flight: Flight, result: str | BaseException) -> None:
    attempt, choice = flight
    with working_for(attempt.cooperative):
        if isinstance(result, str):
            # The provider may have had it only from the repeat.
            began = {"started_at": timezone.now()} if choice.repeats else {}
            attempts.settle(attempt, Outcome.SENT, result, **began)
            if choice.way.route.fault:
                faults.recover(attempt.route)
            return
        if not isinstance(result, SendError):
            logger.error("Sending message %s broke", attempt.message_id, exc_info=result)
            result = SendError(Cause.NO_ANSWER, type(result).__name__)
        elif choice.repeats:  # That a repeat failed says nothing of the first time.
            result = SendError(Cause.NO_ANSWER, result.detail, result.code)
        attempts.fail(attempt, result)

"""Drains the outbox. Any number of workers may do so at once, and any may be killed at any point."""

import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import takewhile
from threading import Event

from django.db.models import Q, QuerySet
from django.utils import timezone

from alerts.channels import CHANNELS
from alerts.channels.base import Failure, Parcel, SendError
from alerts.models.messages import FROM_THE_PUBLIC, Attempt, Message, Outcome, Reason, Route, State
from alerts.outbox import attempts, gates, unreached
from alerts.outbox.parcels import pack
from farm.access import across_cooperatives, for_each_cooperative, working_for

logger = logging.getLogger(__name__)

# Providers answer in a quarter of a second on a good day. It is also the most that one crash leaves in doubt.
IN_FLIGHT = 8
_BATCH = 50


def deliver_due(stopping: Event) -> None:
    """Only the calls to providers run in other threads. This one does all the database's work.

    Once `stopping` is set, it takes no more and records those in flight, so that a restart leaves no doubt.
    """
    flying: dict[Future[str], Attempt] = {}
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        while not stopping.is_set():
            due = _due()
            for attempt, parcel in _take_each(takewhile(lambda _: not stopping.is_set(), due)):
                flying[pool.submit(CHANNELS[attempt.route].send, parcel)] = attempt
                _land(flying, timeout=None if len(flying) >= IN_FLIGHT else 0)
            if unreached.follow_up_due() or due:
                continue
            if not flying:
                return
            _land(flying, timeout=0.25)  # A provider that hangs must not keep new messages waiting.
        while flying:
            _land(flying, timeout=None)


def reconsider_held() -> None:
    """Makes held messages due, after a change to what held them."""
    reasons = (Reason.NO_PROVIDER, Reason.PAUSED, Reason.QUIET_HOURS, Reason.DAILY_CAP, Reason.MODEM)
    held = Q(due_at__gt=timezone.now(), state=State.QUEUED, reason__in=reasons)
    for_each_cooperative(lambda _: Message.objects.filter(held).update(due_at=timezone.now()))


def in_turn(messages: QuerySet[Message]) -> QuerySet[Message]:
    return messages.alias(last=Q(purpose__in=FROM_THE_PUBLIC)).order_by("last", "due_at", "id")


def _due() -> list[Message]:
    with across_cooperatives("one outbox serves all"):
        due = Message.objects.filter(due_at__lte=timezone.now())
        return list(in_turn(due).select_related("cooperative")[:_BATCH])


def _take_each(due: Iterable[Message]) -> Iterator[tuple[Attempt, Parcel]]:
    for seen in due:
        try:
            if attempt := _take(seen):
                with working_for(seen.cooperative):
                    parcel = pack(attempt)
                yield attempt, parcel
        except Exception:
            # Left as it is, it would be first in line for ever.
            logger.exception("Message %s is put aside", seen.pk)
            with working_for(seen.cooperative):
                still_due = Message.objects.filter(pk=seen.pk, due_at__lte=timezone.now())
                still_due.update(due_at=timezone.now() + gates.RECHECK)


def _take(seen: Message) -> Attempt | None:
    with gates.one_at_a_time(seen.cooperative):
        message = Message.objects.select_for_update().filter(pk=seen.pk, due_at__lte=timezone.now()).first()
        if message is None:
            return None
        message.cooperative = seen.cooperative
        if message.state == State.SENDING:
            attempts.give_up_lease(message)
        elif (route := gates.clear(message)) == Route.MODEM:
            gates.hold(message, Reason.MODEM)
        elif route:
            return attempts.start(message, route)
    return None


def _land(flying: dict[Future[str], Attempt], timeout: float | None) -> None:
    for future in wait(flying, timeout, FIRST_COMPLETED).done:
        attempt = flying.pop(future)
        with working_for(attempt.cooperative):
            error = future.exception()
            if error is None:
                attempts.settle(attempt, Outcome.SENT, provider_id=future.result())
            elif isinstance(error, SendError):
                attempts.fail(attempt, error)
            else:
                logger.error("Sending message %s broke", attempt.message_id, exc_info=error)
                attempts.fail(attempt, SendError(Failure.UNKNOWN, type(error).__name__))

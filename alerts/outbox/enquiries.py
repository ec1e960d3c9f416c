"""Asks providers what became of a message, where their answer or their callback never came."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

from django.utils import timezone

from alerts.channels.base import Enquiry, Report
from alerts.channels.causes import SendError
from alerts.models.messages import Attempt, Outcome
from alerts.models.routes import Route
from alerts.outbox import attempts
from alerts.routes.accounts import Way, way_of
from farm.access import across_cooperatives, working_for

logger = logging.getLogger(__name__)

AT_ONCE = 8
# Each question waits three times as long as the message has been out, so a day takes about five.
PATIENCE = 3
GIVE_UP_AFTER = timedelta(hours=24)
# A doubt holds a warning back, so it is asked after more often.
DOUBT_EVERY = timedelta(minutes=3)
DOUBT_FOR = timedelta(minutes=20)


def ask_due(stopping: Event) -> None:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        while not stopping.is_set() and (due := _due()):
            questions = [(attempt, *question) for attempt in due if (question := _take(attempt))]
            reports = list(pool.map(lambda question: _ask(*question[1:]), questions))
            for (attempt, _, _), report in zip(questions, reports, strict=True):
                if report:
                    _record(attempt, report)


def _due() -> list[Attempt]:
    with across_cooperatives("one outbox serves all"):
        due = Attempt.objects.filter(ask_at__lte=timezone.now()).select_related("cooperative", "message")
        return list(due.order_by("-outcome", "ask_at")[:AT_ONCE])  # doubts first


def _take(attempt: Attempt) -> tuple[Way, Enquiry] | None:
    now, message = timezone.now(), attempt.message
    age = max(now - attempt.started_at, attempts.FIRST_ENQUIRY)
    in_doubt = attempt.outcome != Outcome.SENT
    wait = DOUBT_EVERY if in_doubt and age < DOUBT_FOR else age * PATIENCE
    with working_for(attempt.cooperative):
        way = way_of(attempt.cooperative, attempt.route)
        # Another account would truly say that it never had the message.
        can_ask = way and way.account and message.address and (way.has_had(attempt) or not in_doubt)
        again = now + wait if can_ask and age + wait < GIVE_UP_AFTER else None
        is_ours = Attempt.objects.filter(pk=attempt.pk, ask_at=attempt.ask_at).update(ask_at=again)
        if not (way and can_ask and is_ours):
            return None
        others: frozenset[str] = frozenset()
        if not attempt.provider_id:
            same_phone = Attempt.objects.filter(message__address=message.address, route=attempt.route)
            others = frozenset(same_phone.values_list("provider_id", flat=True))
    body = message.sent_body or message.body
    return way, Enquiry(attempt.uuid, message.address, body, attempt.started_at, attempt.provider_id, others)


def _ask(way: Way, enquiry: Enquiry) -> Report | None:
    try:
        return way.channel.look_up(way.account, enquiry) if way.account else None
    except SendError:
        return None
    except Exception as error:  # an answer of a shape that its documentation does not show
        logger.warning("The answer of %s about a message made no sense: %s", way.name, type(error).__name__)
        return None


def _record(attempt: Attempt, report: Report) -> None:
    with working_for(attempt.cooperative):
        attempts.take_report(attempt, report)
        if report.overdue:
            Route.objects.filter(channel=attempt.route, heard_at__lt=attempt.started_at).update(heard_at=None)

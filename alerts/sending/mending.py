"""Cancelling messages that wait, and sending again those that failed."""

from collections import defaultdict

from django.db.models import Q, QuerySet

from alerts.models.messages import ASKED_FOR, GAVE_UP, Message, Purpose, Reason, State
from alerts.models.outbreaks import Outbreak
from alerts.outbox import attempts
from alerts.outbox.gates import one_at_a_time
from alerts.outbox.queueing import recall
from alerts.sending import fates
from farm.models.cooperative import Cooperative


def cancel(cooperative: Cooperative, messages: QuerySet[Message]) -> int:
    with one_at_a_time(cooperative):
        return recall(messages.filter(state=State.QUEUED), Reason.BY_HAND)


def send_again(cooperative: Cooperative, messages: QuerySet[Message]) -> int:
    with one_at_a_time(cooperative):
        again = worth_repeating(messages)
        for message in again:
            attempts.try_afresh(message)
    return len(again)


def worth_repeating(messages: QuerySet[Message]) -> list[Message]:
    """Those that failed, unless their news is over or a later warning has taken their place."""
    ended = messages.filter(state__in=GAVE_UP, due_at=None, recalled=False).exclude(address="")
    over = Q(outbreak__status=Outbreak.Status.RESOLVED) & ~Q(purpose=Purpose.CORRECTION)
    failed = list(ended.exclude(purpose__in=ASKED_FOR).exclude(over).select_related("sending"))
    later = (
        list(fates.standing().filter(farmer__in=ended.values("farmer")).select_related("sending"))
        if failed
        else []
    )
    known, warnings = fates.Fates(row.sending_id for row in later), defaultdict(list)
    for row in later:
        if not known.never_went(row):
            warnings[row.farmer_id].append(row)

    def is_replaced(message: Message) -> bool:
        if not message.sending or message.purpose not in (Purpose.ALERT, Purpose.CORRECTION):
            return False
        return any(
            row.sending_id > message.sending.pk and row.sending.name == message.sending.name
            for row in warnings[message.farmer_id or 0]
        )

    return [message for message in failed if not is_replaced(message)]

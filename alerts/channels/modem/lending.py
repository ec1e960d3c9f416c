"""Lends texts to nodes that have a modem, one at a time, and takes their reports."""

from datetime import timedelta
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from alerts.channels.causes import Cause, SendError
from alerts.channels.modem import MOST_REPLIES_A_DAY, MOST_TEXTS_A_DAY, Modem
from alerts.farmers.consent import readers_of
from alerts.models.messages import (
    FROM_THE_PUBLIC,
    MODEM,
    NOT_FAILED,
    TO_FARMERS,
    Attempt,
    Kind,
    Message,
    Outcome,
    State,
)
from alerts.outbox import attempts, gates
from alerts.outbox.delivery import in_turn
from alerts.outbox.queueing import queue_test
from alerts.outbox.routing import last_day
from alerts.routes.faults import WAITING_FOR_A_ROUTE
from devices.fleet import modems_in_reach
from devices.models.nodes import Node
from farm.access import working_for
from farm.models.people import User
from paddyrules.protocol.bodies import Lease

# A modem that is this far ahead of another leaves a fresh text to it, for a while.
LEAD = 3
GIVE_WAY_FOR = timedelta(minutes=2)
# The node must start this long before the server gives up on it.
TIME_TO_SEND = timedelta(minutes=4)


def lease_text(node: Node) -> Lease | None:
    """Until the node reports, asking again gives the same lease, in case the first answer was lost."""
    with working_for(node.cooperative):
        # Hundreds of nodes ask all day, and nearly always there is nothing: that must not take a lock.
        if not _waiting(node).exists() and not _held_by(node).exists():
            return None
    with gates.one_at_a_time(node.cooperative):
        if held := _held_by(node).select_related("message").first():
            return _lease(held) if _is_still_wanted(held, node) else None
        for seen in _offers(node):
            message = _waiting(node).select_for_update().filter(pk=seen.pk).first()
            if message and (choice := gates.clear(message)) and choice.way.name == MODEM:
                return _lease(attempts.start(message, choice, node))
    return None


def report_outcome(
    node: Node, lease_id: UUID, outcome: str, *, permanent: bool = False, detail: str = ""
) -> bool:
    """`outcome` is "sent", "failed" or "unknown". A late report counts. False for another's lease."""
    with working_for(node.cooperative):
        attempt = Attempt.objects.filter(node=node, uuid=lease_id).first()
        if attempt and attempt.outcome in (Outcome.STARTED, Outcome.UNKNOWN):
            if outcome == "sent":
                attempts.settle(attempt, Outcome.SENT)
            else:
                failed = Cause.REFUSED if permanent else Cause.BUSY
                attempts.fail(attempt, SendError(failed if outcome == "failed" else Cause.NO_ANSWER, detail))
        return attempt is not None


def queue_modem_test(node: Node, phone: str, user: User | None = None) -> Message:
    with working_for(node.cooperative):
        return queue_test(node.cooperative, Kind.SMS, phone, user, only_through=node)


def _lease(attempt: Attempt) -> Lease:
    start_by = attempt.started_at + Modem.lease - TIME_TO_SEND
    return Lease(attempt.uuid, attempt.message.address, attempt.message.body, start_by, attempt.message.key)


def _held_by(node: Node) -> QuerySet[Attempt]:
    since = timezone.now() - Modem.lease
    return Attempt.objects.filter(node=node, offline=False, outcome=Outcome.STARTED, started_at__gt=since)


def _is_still_wanted(attempt: Attempt, node: Node) -> bool:
    message = attempt.message
    consents = message.purpose not in TO_FARMERS or readers_of(message).exists()
    in_time = timezone.now() < _lease(attempt).expires_at
    may_read = node.trusted or message.only_through_id == node.pk
    return in_time and consents and may_read and bool(message.address) and not message.recalled


def _waiting(node: Node) -> QuerySet[Message]:
    ready = Q(reason__in=WAITING_FOR_A_ROUTE) | Q(due_at__lte=timezone.now())
    texts = Message.objects.filter(ready, due_at__isnull=False, kind=Kind.SMS, state=State.QUEUED)
    # Its own test, and replies to texts that it received, show it no number that it does not have already.
    own = Q(only_through=node)
    return texts.filter(own | Q(only_through=None) if node.trusted and not node.paused else own)


def _offers(node: Node) -> list[Message]:
    """The next few texts that this modem should take rather than another."""
    now = timezone.now()
    today = Attempt.objects.filter(route=MODEM, outcome__in=NOT_FAILED, started_at__range=last_day(now))
    public = Q(message__purpose__in=FROM_THE_PUBLIC)
    sent = dict(today.exclude(public).order_by().values_list("node").annotate(Count("id")))
    reach = modems_in_reach(node.cooperative).exclude(pk=node.pk).values_list("pk", flat=True)
    others = {other for other in reach if sent.get(other, 0) < MOST_TEXTS_A_DAY}
    is_ahead = any(sent.get(node.pk, 0) >= sent.get(other, 0) + LEAD for other in others)

    waiting = _waiting(node)
    if sent.get(node.pk, 0) >= MOST_TEXTS_A_DAY:
        waiting = waiting.filter(purpose__in=FROM_THE_PUBLIC)
    if today.filter(public, node=node).count() >= MOST_REPLIES_A_DAY:
        waiting = waiting.exclude(purpose__in=FROM_THE_PUBLIC)

    def suits(message: Message) -> bool:
        if message.only_through_id:
            return True
        tried = {attempt.node_id for attempt in message.history.all()}
        if node.pk in tried:
            return not others - tried
        return not is_ahead or now > message.created_at + GIVE_WAY_FOR

    return list(filter(suits, in_turn(waiting).prefetch_related("history")[:50]))

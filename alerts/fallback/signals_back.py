"""A cut-off node texts the server before it warns farmers, so that the server does not warn them as well.

Its farmers' warnings then count as being sent, until the node is back to say which of them went.
"""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from alerts.fallback import handouts
from alerts.fallback.gate import held
from alerts.fallback.reports import adopt, message_for
from alerts.fallback.signals import read_signal_back
from alerts.farmers.consent import departure_digest, farmers_of
from alerts.models.farmers import IncomingText
from alerts.models.messages import MODEM, Attempt, Message, Reason, State
from alerts.models.policy import AlertPolicy
from alerts.outbox import attempts, gates
from alerts.outbreaks import lifecycle
from devices.models.nodes import Node
from devices.models.reports import Report
from farm.prepared import prepared
from paddyrules.protocol.watch import SIGNAL_BACK

# The code of an attempt that stands in for a report still to come, and its code once none will.
SIGNALLED, UNREPORTED = "signalled", "unreported"
# Then its outcome is unknown, and managers are asked, in case the node died before it sent any.
PATIENCE = timedelta(hours=12)


def hear() -> None:
    """Signals come by any route, and are stored as texts that hold no keyword."""
    lately = timezone.now() - PATIENCE
    for text in IncomingText.objects.filter(received_at__gt=lately, body__startswith=SIGNAL_BACK):
        with transaction.atomic():
            is_mine = IncomingText.objects.filter(pk=text.pk).delete()[0]
            if is_mine and (signal := read_signal_back(text.body)):
                node = signal[0]
                # One that has checked in since has made its full report.
                if not node.last_contact_at or node.last_contact_at < text.received_at:
                    _leave_to(*signal)


def _leave_to(node: Node, plot_id: int, condition: str, episode: int) -> None:
    now = timezone.now()
    lists = [handout for handout in handouts.Given(node).held_at(plot_id, now) if handout.may_warn_farmers]
    numbers = {number for handout in lists for number in handout.farmers}
    if not numbers:
        return
    with lifecycle.holding(plot_id) as situation, gates.one_at_a_time(node.cooperative):
        outbreak = adopt(situation, condition, episode, now, to_farmers=True)
        own = {"cooperative": node.cooperative, "node": node}
        facts = {"kind": Report.Kind.FALLBACK, "status": Report.Status.APPLIED, "at": now}
        Report.objects.create(**own, **facts, uuid=uuid4(), changed={"outbreak": outbreak.pk})
        for phone in {farmer.phone for farmer in farmers_of([situation.plot])}:
            if departure_digest(node.cooperative, phone) not in numbers:
                continue
            message = message_for(situation, outbreak, phone, now, to_farmers=True)
            if message.state == State.QUEUED:
                Attempt.objects.create(**own, message=message, route=MODEM, offline=True, code=SIGNALLED)
                message.state, message.reason, message.route = State.SENDING, "", MODEM
                message.due_at = now + PATIENCE
                message.save()


@prepared
def _signalled(node_id: int) -> QuerySet[Any]:
    return Attempt.objects.filter(node=node_id, offline=True, code=SIGNALLED).values_list("pk", "message")


def settle(node: Node) -> None:
    """Call at a check-in, which follows the node's report. The server tells whoever it missed."""
    if not (found := dict(_signalled(node.pk))):
        return
    awaited, message_ids = Attempt.objects.filter(pk__in=found, code=SIGNALLED), found.values()
    # A report that is not believed, or a new Pi that has none to make, leaves it open who was told.
    if not node.trusted or held().filter(node=node, kind=Report.Kind.FALLBACK).exists():
        awaited.update(code=UNREPORTED)
        return
    with gates.one_at_a_time(node.cooperative):
        awaited.delete()
        at_once = not AlertPolicy.of(node.cooperative).review_first
        for message in Message.objects.select_for_update().filter(pk__in=message_ids):
            if message.history.exists():
                attempts.derive_state(message)
            elif at_once and message.outbreak and not message.outbreak.closed_at:
                attempts.try_afresh([message])
            else:
                attempts.end(message, State.CANCELLED, Reason.RECALLED)

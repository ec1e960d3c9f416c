"""What is made of a node's report of the texts that it sent by itself."""

from datetime import datetime
from uuid import UUID

from django.utils import timezone

from alerts.farmers.consent import left_at
from alerts.models.farmers import Farmer
from alerts.models.messages import MODEM, Attempt, Kind, Message, Outcome, Purpose
from alerts.models.outbreaks import Event, Outbreak
from alerts.outbox import attempts, gates
from alerts.outbox.queueing import LIFETIME, cancel_unsent, queue
from alerts.outbreaks import lifecycle
from devices.models.nodes import Node
from farm.changes import mark_changed
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.models.people import Member
from paddyrules.evidence import WINDOW
from paddyrules.keys import Topic, topic_of
from paddyrules.segments import count_segments

_OUTCOMES = {"sent": Outcome.SENT, "unknown": Outcome.UNKNOWN, "failed": Outcome.TEMPORARY}


def adopt(plot: Plot, condition: str, episode: int, at: datetime, to_farmers: bool) -> Outbreak:
    """The outbreak that a node announced while offline, which the server may know already, or have closed.

    Record the node's texts in the same transaction. The next assessment then warns only those whom the node
    did not reach, or corrects those whom it did, if the outbreak was dismissed meanwhile.
    """
    with lifecycle.holding(plot.pk) as situation:
        at = min(at, situation.now)
        outbreak = plot.outbreaks.filter(condition=condition, episode=episode).first()
        # The numbers differ only after the server was restored from a backup.
        outbreak = outbreak or situation.open_outbreak(condition)
        if outbreak is None:
            outbreak = lifecycle.begin(
                situation, condition, Event.Kind.ADOPTED, episode=episode, opened_at=at, last_evidence_at=at
            )
            if situation.counts_from and at < situation.counts_from:
                outbreak.season = None  # it was of the last crop, and the next assessment closes it
        outbreak.node_reported = True
        if to_farmers:
            outbreak.announced_at = min(at, outbreak.announced_at or at)
        outbreak.save()
        mark_changed(plot.cooperative, [plot.pk])
        return outbreak


def record_offline_text(
    node: Node,
    *,
    text_id: UUID,
    key: str,
    phone: str,
    body: str,
    sent_at: datetime,
    outcome: str,
    outbreak: Outbreak | None = None,
) -> Message:
    """Replaces the server's own text under that key. One that "failed" is left for the server to send."""
    sent_at = min(sent_at, timezone.now())
    with gates.one_at_a_time(node.cooperative):
        if repeat := Attempt.objects.filter(node=node, uuid=text_id).first():
            return repeat.message
        # A text that failed days ago starts its 24 hours now, for as long as its evidence counts.
        is_owed = outcome == "failed" and sent_at > timezone.now() - WINDOW
        queued_at = timezone.now() if is_owed else sent_at
        message = _message_for(node.cooperative, key, phone, body, queued_at, outbreak)
        Attempt.objects.create(
            cooperative=node.cooperative,
            uuid=text_id,
            message=message,
            route=MODEM,
            segments=count_segments(body),
            node=node,
            offline=True,
            outcome=_OUTCOMES[outcome],
            started_at=sent_at,
        )
        if outcome != "failed":
            if message.address and not message.sent_at:
                message.body, message.segments = body, count_segments(body)
            message.route = message.route or MODEM
            attempts.derive_state(message)
        if outbreak and outbreak.closed_at:
            cancel_unsent(node.cooperative, key)
        return message


def _message_for(
    cooperative: Cooperative, key: str, phone: str, body: str, sent_at: datetime, outbreak: Outbreak | None
) -> Message:
    on_phone = Farmer.objects.filter(phone=phone).order_by("id")
    farmers = list((on_phone.filter(plots=outbreak.plot_id) if outbreak else None) or on_phone)
    member = Member.objects.filter(user__phone=phone).first()
    to_staff = topic_of(key) == Topic.REVIEW
    was_erased = not farmers and not to_staff and left_at(cooperative, phone)
    message, _ = queue(
        cooperative,
        key=f"{key}:{sent_at.timestamp()}" if was_erased else key,
        kind=Kind.SMS,
        address="" if was_erased else phone,
        body=body,
        purpose=Purpose.STAFF if to_staff else Purpose.ALERT,
        lifetime=sent_at + LIFETIME - timezone.now(),
        farmer=farmers[0] if farmers and not to_staff else None,
        user=member.user if member and to_staff else None,
        outbreak=outbreak,
        created_at=sent_at,
    )
    if not to_staff:
        message.sharers.add(*(farmer for farmer in farmers if farmer.pk != message.farmer_id))
    return Message.objects.select_for_update().get(pk=message.pk)

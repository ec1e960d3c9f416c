"""What a node needs to text farmers while the server is out of reach, and its report afterwards."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count
from django.utils import timezone

from alerts.farmers.consent import farmers_of, left_at
from alerts.models.farmers import Farmer
from alerts.models.messages import Attempt, Kind, Message, Outcome, Purpose, Route
from alerts.models.outbreaks import Outbreak
from alerts.models.policy import AlertPolicy
from alerts.outbox import attempts, gates
from alerts.outbox.notices import MANAGERS
from alerts.outbox.queueing import LIFETIME, cancel_unsent, queue
from devices.models.nodes import Node
from farm.access import working_for
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.models.people import Member
from farm.models.site import Site
from paddyrules.evidence import WINDOW
from paddyrules.keys import Topic, topic_of
from paddyrules.segments import count_segments

_OUTCOMES = {"sent": Outcome.SENT, "unknown": Outcome.UNKNOWN, "failed": Outcome.TEMPORARY}


@dataclass(frozen=True)
class Recipient:
    phone: str
    language: str
    unaccented: bool
    texts_today: int = 0


def offline_recipients(plot: Plot) -> list[Recipient]:
    """One for each phone. Nobody while sending is paused: a restored site's consents may be out of date."""
    if Site.current().sending_paused:
        return []
    with working_for(plot.cooperative):
        by_phone = {farmer.phone: farmer for farmer in reversed(farmers_of([plot]).exclude(phone=""))}
        today = gates.warnings_since(AlertPolicy.of(plot.cooperative).rules().day_start(timezone.now()))
        texts = today.filter(address__in=by_phone).order_by().values_list("address")
        counts = dict(texts.annotate(Count("pk", distinct=True)))
    return [
        Recipient(phone, farmer.language, farmer.unaccented, counts.get(phone, 0))
        for phone, farmer in sorted(by_phone.items())
    ]


def manager_recipients(cooperative: Cooperative) -> list[Recipient]:
    if Site.current().sending_paused:
        return []
    with working_for(cooperative):
        managers = Member.objects.filter(role__in=MANAGERS, user__is_active=True)
        languages = dict(
            managers.exclude(user__phone="").order_by("id").values_list("user__phone", "user__language")
        )
        unaccented = AlertPolicy.of(cooperative).unaccented
    return [
        Recipient(phone, language or cooperative.language, unaccented)
        for phone, language in languages.items()
    ]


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
            route=Route.MODEM,
            node=node,
            offline=True,
            outcome=_OUTCOMES[outcome],
            started_at=sent_at,
        )
        if outcome != "failed":
            if message.address and not message.sent_at:
                message.body, message.segments = body, count_segments(body)
            message.route = message.route or Route.MODEM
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

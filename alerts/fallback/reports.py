"""Acting on a node's report, once it is believed. Any message that it leaves is in the server's words."""

from datetime import datetime
from typing import Any
from uuid import uuid4

from django.utils import timezone

from alerts.channels.modem.lending import report_outcome
from alerts.fallback.briefing import text_of
from alerts.farmers.consent import left_at
from alerts.farmers.inbound import receive_from_modem
from alerts.models.farmers import ConsentEvent, Farmer, IncomingText
from alerts.models.messages import MODEM, Attempt, Kind, Message, Outcome, Purpose
from alerts.models.outbreaks import Event, Outbreak
from alerts.outbox import attempts, gates
from alerts.outbox.queueing import LIFETIME, columns, queue
from alerts.outbreaks import lifecycle
from alerts.outbreaks.situation import Situation
from devices.models.reports import Report
from farm.changes import mark_changed
from farm.models.land import Plot
from farm.models.people import Member
from paddyrules.catalogue import CATALOGUE
from paddyrules.keys import Topic
from paddyrules.sightings import UNNAMED

# A restored backup may lack the last few outbreaks that a node has heard of.
EPISODES_AHEAD = 3


def can_apply(report: Report) -> bool:
    if report.kind != Report.Kind.FALLBACK:
        return bool(report.phone)
    said = report.details
    asks_for_a_visit = said["condition"] == UNNAMED and not said["to_farmers"]
    if (
        not report.phone
        or not (asks_for_a_visit or said["condition"] in CATALOGUE)
        or not 0 < said["plot"] < 2**31
    ):
        return False
    # Any plot where it has stood, since it may have been moved while it was offline.
    plot = Plot.objects.filter(pk=said["plot"], placements__node=report.node_id).first()
    return plot is not None and said["episode"] <= plot.outbreaks.count() + EPISODES_AHEAD


def apply(report: Report) -> None:
    """Call it in a transaction."""
    if report.kind == Report.Kind.INCOMING:
        report.changed = _receive(report)
    elif report.kind == Report.Kind.FALLBACK:
        _record(report, **report.details)
    else:
        report_outcome(report.node, report.uuid, **report.details)
    report.status = Report.Status.APPLIED
    report.save()


def consent_mark(report: Report) -> list[Any]:
    """It differs once anyone on the report's phone has joined or left, by any route."""
    events = ConsentEvent.objects.filter(farmer__phone=report.phone).order_by("pk")
    left = left_at(report.cooperative, report.phone)
    return [list(events.values_list("pk", flat=True)), left and left.isoformat()]


def _receive(report: Report) -> dict[str, Any]:
    on_phone = Farmer.objects.filter(phone=report.phone)
    links = Farmer.plots.through.objects.filter(farmer__in=on_phone).values_list("pk", flat=True)
    farmers = {str(farmer.pk): [farmer.consent, farmer.consent_how] for farmer in on_phone}
    before, old_links = consent_mark(report), set(links)
    said = {"sender": report.phone, "body": report.body, "received_at": report.at, **report.details}
    receive_from_modem(report.node, text_id=report.uuid, **said)
    if (after := consent_mark(report)) == before:
        return {}
    return {
        "before": before,
        "after": after,
        "farmers": farmers,
        "new_farmers": list(on_phone.exclude(pk__in=farmers).values_list("pk", flat=True)),
        "new_links": list(links.exclude(pk__in=old_links)),
        "text": IncomingText.objects.get(source_id=str(report.uuid)).pk,
    }


def _record(report: Report, plot: int, condition: str, episode: int, to_farmers: bool, outcome: str) -> None:
    """A text that failed leaves no message: whether it is still owed is for the next assessment to say."""
    may_have_gone = outcome != "failed"
    with lifecycle.holding(plot) as situation, gates.one_at_a_time(report.cooperative):
        outbreak = None
        # For damage with no name the server asks for the visit itself, once it has the photos.
        if condition != UNNAMED:
            outbreak = adopt(situation, condition, episode, report.at, to_farmers and may_have_gone)
            report.changed = {"outbreak": outbreak.pk}
        if not may_have_gone or Attempt.objects.filter(uuid=report.uuid).exists():
            return
        message = message_for(situation, outbreak, report.phone, report.at, to_farmers=to_farmers)
        Attempt.objects.create(
            cooperative=report.cooperative,
            uuid=report.uuid,
            message=message,
            route=MODEM,
            node=report.node,
            segments=message.segments,
            offline=True,
            outcome=Outcome(outcome),
            started_at=report.at,
        )
        if not message.address:
            report.phone = report.body = ""
        message.route = message.route or MODEM
        attempts.derive_state(message)


def adopt(situation: Situation, condition: str, episode: int, at: datetime, to_farmers: bool) -> Outbreak:
    """The outbreak that a node texted about, which the server may know already, or have closed.

    Record the node's texts in the same transaction. The next assessment then warns only those whom the node
    did not reach, or corrects those whom it did, if the outbreak was dismissed meanwhile.
    """
    plot = situation.plot
    outbreak = plot.outbreaks.filter(opened_as=condition, episode=episode).first()
    # The server may know the same damage by another name, or after a restore by another number.
    outbreak = outbreak or situation.open_outbreak(condition) or situation.unnamed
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


def message_for(
    situation: Situation, outbreak: Outbreak | None, phone: str, at: datetime, *, to_farmers: bool
) -> Message:
    """The server's own message with this news for this phone, which is made if there is none."""
    cooperative = situation.plot.cooperative
    on_phone = Farmer.objects.filter(phone=phone).order_by("id")
    farmers = list(on_phone.filter(plots=situation.plot) or on_phone) if to_farmers else []
    member = None if to_farmers else Member.objects.filter(user__phone=phone).select_related("user").first()
    key = outbreak.key(Topic.ALERT if to_farmers else Topic.REVIEW) if outbreak else f"fallback:{uuid4()}"
    # Anyone else has been erased or removed since, and their number must not come back.
    is_known = bool(farmers or member)
    reader = farmers[0] if farmers else member and member.user
    language = (reader and reader.language) or cooperative.language
    unaccented = farmers[0].unaccented if farmers else situation.policy.unaccented
    condition = outbreak.condition if outbreak else UNNAMED
    text = text_of(situation, condition, at, language, unaccented, to_farmers=to_farmers)
    message, _ = queue(
        cooperative,
        key=key if is_known else f"{key}:{uuid4()}",
        kind=Kind.SMS,
        address=phone if is_known else "",
        purpose=Purpose.ALERT if to_farmers else Purpose.STAFF,
        lifetime=at + LIFETIME - timezone.now(),
        farmer=farmers[0] if farmers else None,
        user=member.user if member else None,
        outbreak=outbreak,
        created_at=at,
        **columns(text),
    )
    message.sharers.add(*(farmer for farmer in farmers if farmer.pk != message.farmer_id))
    return Message.objects.select_for_update().get(pk=message.pk)

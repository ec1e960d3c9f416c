"""A node stands where anyone can take it, so what it says about texts is believed only within limits.

The rest is held for a manager, and still answered with success: a node that is refused drops the report,
which may be a farmer's real STOP, or uploads nothing until it is taken.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from alerts.channels.modem.lending import report_outcome
from alerts.fallback import handouts
from alerts.fallback.reports import apply, can_apply
from alerts.models.farmers import Farmer
from alerts.models.messages import Attempt
from alerts.outbox.notices import notify_staff
from alerts.outbox.routing import last_day
from devices.models.nodes import Node
from devices.models.reports import Report
from paddyrules.keywords import Intent, read_keyword
from paddyrules.protocol.bodies import FallbackText, Incoming, LeaseOutcome

Kind, Status, Doubt = Report.Kind, Report.Status, Report.Doubt

# In any 24 hours. The first leaves room for a village meeting at which everyone joins.
# STOPs are counted apart, so that a flood of other texts to the SIM cannot hold one up.
MOST_A_DAY: dict[str, int] = {Kind.INCOMING: 100, Kind.FALLBACK: 300}
# Past this only a listed farmer's STOP is kept, so that a token cannot fill the disk.
MOST_HELD = 500
KEPT_FOR = timedelta(days=30)


def take_incoming(node: Node, uuid: UUID, text: Incoming) -> None:
    keyword = read_keyword(text.body)
    report = _report(node, Kind.INCOMING, uuid, text.received_at, text.sender.strip(), text.body)
    report.details = {"answered": text.answered}
    report.is_stop = keyword is not None and keyword.intent is Intent.STOP
    _take(node, Kind.INCOMING, [report])


def take_fallback(node: Node, texts: Sequence[FallbackText]) -> None:
    reports = [_report(node, Kind.FALLBACK, text.id, text.sent_at, text.phone, text.body) for text in texts]
    for report, text in zip(reports, texts, strict=True):
        names = ("plot", "condition", "episode", "to_farmers", "outcome")
        report.details = {name: getattr(text, name) for name in names}
    _take(node, Kind.FALLBACK, reports)


def take_outcome(node: Node, uuid: UUID, said: LeaseOutcome) -> bool:
    """False if the text was not lent to this node."""
    attempt = Attempt.objects.filter(node=node, uuid=uuid).select_related("message").first()
    if attempt is None:
        return False
    if node.trusted or attempt.message.only_through_id == node.pk:
        return report_outcome(node, uuid, said.outcome, permanent=said.permanent, detail=said.detail)
    report = _report(node, Kind.OUTCOME, uuid, attempt.started_at, attempt.message.address, "")
    report.details = {"outcome": said.outcome, "permanent": said.permanent}
    _take(node, Kind.OUTCOME, [report])
    return True


def held() -> QuerySet[Report]:
    return Report.objects.filter(status=Status.HELD)


@transaction.atomic
def release(reports: QuerySet[Report]) -> int:
    """A manager vouches for these. Gives the number that took effect: one that makes no sense cannot."""
    chosen = [
        report for report in reports.filter(status=Status.HELD).select_for_update() if can_apply(report)
    ]
    for report in chosen:
        # By now a reply would come late, from a modem that may not be ours.
        report.details |= {"answered": True} if report.kind == Kind.INCOMING else {}
        apply(report)
    return len(chosen)


def discard(reports: QuerySet[Report]) -> int:
    return reports.filter(status=Status.HELD).update(status=Status.DISCARDED, phone="", body="")


def forget_old() -> None:
    """A STOP waits for as long as it takes."""
    old = Report.objects.filter(received_at__lt=timezone.now() - KEPT_FOR)
    old.exclude(status=Status.HELD, is_stop=True).delete()


def _report(node: Node, kind: Report.Kind, uuid: UUID, at: datetime, phone: str, body: str) -> Report:
    at = max(node.created_at, min(at, timezone.now()))
    return Report(
        cooperative=node.cooperative, node=node, kind=kind, uuid=uuid, at=at, phone=phone, body=body[:500]
    )


@transaction.atomic
def _take(node: Node, kind: Report.Kind, reports: list[Report]) -> None:
    """In one transaction, or the server could warn farmers whose texts are not yet recorded."""
    # The lock keeps two requests from both passing a limit, and a revocation from being missed.
    allowed = Node.objects.select_for_update(no_key=True).values_list("trusted", flat=True).get(pk=node.pk)
    own = Report.objects.filter(node=node, kind=kind)
    seen = set(own.filter(uuid__in=[report.uuid for report in reports]).values_list("uuid", flat=True))
    alike = own.filter(doubt="", is_stop=any(report.is_stop for report in reports))
    today = alike.filter(received_at__range=last_day(timezone.now()))
    room = MOST_A_DAY.get(kind, 0) - today.count()
    given = handouts.Given(node) if allowed and kind == Kind.FALLBACK else None
    doubted = []
    for report in {report.uuid: report for report in reports if report.uuid not in seen}.values():
        if not allowed:
            report.doubt = Doubt.NOT_ALLOWED
        elif room <= 0:
            report.doubt = Doubt.TOO_MANY
        elif given and not (given.covers(report) and can_apply(report)):
            report.doubt = Doubt.NOT_GIVEN
        else:
            apply(report)
            room -= 1
            continue
        doubted.append(report)
    if doubted:
        _hold(node, doubted)


def _hold(node: Node, reports: list[Report]) -> None:
    waiting = held().filter(node=node)
    room = max(0, MOST_HELD - waiting.count())
    stops = [
        report
        for report in reports[room:]
        if report.is_stop
        and Farmer.objects.filter(phone=report.phone).exists()
        and not waiting.filter(is_stop=True, phone=report.phone).exists()
    ]
    Report.objects.bulk_create([*reports[:room], *stops])
    _tell_managers(node)


def remind_of_stops() -> None:
    for node in Node.objects.filter(pk__in=held().filter(is_stop=True).values("node")):
        _tell_managers(node)


def _tell_managers(node: Node) -> None:
    cooperative, names, waiting = node.cooperative, {"node": node.name}, held().filter(node=node)
    notify_staff(
        cooperative,
        # Once a day, and at once for the first after they were seen to.
        key=f"held:{waiting.values_list('pk', flat=True).first()}:{cooperative.today()}",
        subject=lambda: _("Texts from camera %(node)s wait for your decision") % names,
        body=lambda: _(
            "Nothing that it reported has taken effect. One may be a farmer asking for no more texts. "
            "If the camera may have been stolen, revoke its token."
        ),
        url=reverse("fleet:held", args=[cooperative.slug]),
    )

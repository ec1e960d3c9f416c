"""What time does to an open outbreak: it escalates when ignored, and resolves when photos stay clean."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from alerts.models.outbreaks import Event, Outbreak
from alerts.outbreaks import lifecycle, staff
from alerts.outbreaks.situation import Situation
from detection.models import DailyTotal
from farm.access import across_cooperatives, working_for
from paddyrules.catalogue import CATALOGUE

ESCALATE_AFTER = timedelta(days=1)
FADE_AFTER = timedelta(days=10)
# A dead or blind camera sees no disease either, so silence alone resolves nothing.
CLEAN_DAYS = 3


def _ignored() -> Q:
    return Q(acknowledged_at=None, escalated_at=None, logged_at__lte=timezone.now() - ESCALATE_AFTER)


def _unseen() -> Q:
    """A camera that misses what a person found proves nothing, so these are resolved only by hand."""
    return Q(vouched_for=False, condition__in=CATALOGUE, last_evidence_at__lte=timezone.now() - FADE_AFTER)


def _open() -> QuerySet[Outbreak]:
    return Outbreak.objects.filter(closed_at=None).select_related("cooperative", "plot")


def make_round() -> None:
    with across_cooperatives("one round serves all"):
        candidates = list(_open().filter(_ignored() | _unseen()).defer("seen"))
    for candidate in candidates:
        with working_for(candidate.cooperative), lifecycle.holding(candidate.plot_id) as situation:
            still_open = _open().filter(pk=candidate.pk)
            if (outbreak := still_open.filter(_unseen()).first()) and _looks_clean(situation, outbreak):
                lifecycle.resolve(situation, outbreak, None, how=Event.Kind.FADED)
            elif outbreak := still_open.filter(_ignored()).first():
                outbreak.escalated_at = situation.now
                outbreak.save()
                outbreak.record(Event.Kind.ESCALATED)
                staff.tell_escalated(outbreak)


def _looks_clean(situation: Situation, outbreak: Outbreak) -> bool:
    since = situation.rules.day_of(situation.now - FADE_AFTER)
    days = DailyTotal.objects.filter(plot=outbreak.plot_id, day__gt=since, usable__gt=0)
    showing = [outbreak.condition in found for found in days.values_list("conditions", flat=True)]
    return len(showing) >= CLEAN_DAYS and not any(showing)

"""What time does to an open outbreak: it escalates if undecided, and resolves when photos stay clean."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from alerts.models.outbreaks import Event, Outbreak
from alerts.outbreaks import lifecycle, staff
from alerts.outbreaks.situation import Situation
from alerts.overview.epidemics import AWAITS_DECISION
from detection.models import DailyTotal
from farm.access import across_cooperatives, working_for

ESCALATE_AFTER = timedelta(days=1)
# Once someone has been sent to look, or has been there.
ESCALATE_AFTER_A_LOOK = timedelta(days=3)
FADE_AFTER = timedelta(days=10)
# A dead or blind camera sees no disease either, so silence alone resolves nothing.
CLEAN_DAYS = 3


def _ignored() -> Q:
    now = timezone.now()
    untouched = Q(acknowledged_at=None, logged_at__lte=now - ESCALATE_AFTER)
    stalled = Q(acknowledged_at__lte=now - ESCALATE_AFTER_A_LOOK, announced_at=None)
    unwarned = Q(awaits_warning=True, confirmed_at__lte=now - ESCALATE_AFTER)
    return AWAITS_DECISION & Q(escalated_at=None) & (untouched | stalled | unwarned)


def _unseen() -> Q:
    """A camera that misses what a person found proves nothing, so those are resolved only by hand."""
    long_ago = timezone.now() - FADE_AFTER
    return (
        Q(last_evidence_at__lte=long_ago, vouched_for=False)
        & ~Q(origin=Outbreak.Origin.PERSON)
        & ~Q(confirmed_at__gt=long_ago)
    )


def _open() -> QuerySet[Outbreak]:
    return Outbreak.objects.filter(closed_at=None).select_related("cooperative", "plot")


def make_round() -> None:
    with across_cooperatives("one round serves all"):
        candidates = list(_open().filter(_ignored() | _unseen()).defer("seen"))
    for candidate in candidates:
        with working_for(candidate.cooperative), lifecycle.holding(candidate.plot_id) as situation:
            still_open = _open().filter(pk=candidate.pk)
            if (outbreak := still_open.filter(_unseen()).first()) and _looks_clean(situation, outbreak):
                lifecycle.end(outbreak, Event.Kind.FADED)
            elif outbreak := still_open.filter(_ignored()).first():
                outbreak.escalated_at = situation.now
                outbreak.save()
                outbreak.record(Event.Kind.ESCALATED)
                staff.tell_escalated(outbreak)


def _looks_clean(situation: Situation, outbreak: Outbreak) -> bool:
    since = situation.rules.day_of(situation.now - FADE_AFTER)
    days = DailyTotal.objects.filter(plot=outbreak.plot_id, day__gt=since, usable__gt=0)
    names = {outbreak.condition, outbreak.suspected_as}
    showing = [not names.isdisjoint(found) for found in days.values_list("conditions", flat=True)]
    return len(showing) >= CLEAN_DAYS and not any(showing)

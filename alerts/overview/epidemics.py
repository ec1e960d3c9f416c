"""Outbreaks of one problem, near each other and in one period, read as one epidemic.

The groups are worked out whenever they are read, so naming, dismissing or undoing can never leave one wrong.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import shapely
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from alerts.models.outbreaks import Outbreak
from farm.land.geometry import metres_per_degree

# Between plots that are each taken as a circle of their area. Only some plots are watched, hence the reach.
NEAR_METRES = 500
ONE_PERIOD = timedelta(days=14)
AWAITS_DECISION = Q(closed_at=None) & (Q(confirmed_at=None) | Q(awaits_warning=True))


@dataclass(frozen=True)
class Epidemic:
    outbreaks: list[Outbreak]  # oldest first; often only one

    @property
    def first(self) -> Outbreak:
        return self.outbreaks[0]

    @property
    def title(self) -> str:
        return self.first.title

    @property
    def waiting(self) -> list[Outbreak]:
        return [outbreak for outbreak in self.outbreaks if outbreak.awaits_decision]

    @property
    def lead(self) -> Outbreak:
        """The outbreak whose state and photo stand for all."""
        return min(self.outbreaks, key=_urgency)

    @property
    def partly_confirmed(self) -> bool:
        return {bool(o.confirmed_at) for o in self.outbreaks if not o.closed_at} == {True, False}

    @property
    def hectares(self) -> float:
        return sum({outbreak.plot_id: outbreak.plot.hectares for outbreak in self.outbreaks}.values())

    @property
    def fields(self) -> list[str]:
        return sorted({outbreak.plot.field.name for outbreak in self.outbreaks})

    @property
    def last_seen_at(self) -> datetime:
        return max(outbreak.last_evidence_at for outbreak in self.outbreaks)

    def get_absolute_url(self) -> str:
        page = "outbreaks:epidemic" if len(self.outbreaks) > 1 else "outbreaks:detail"
        return reverse(page, args=[self.first.cooperative.slug, self.first.pk])


def open_epidemics() -> list[Epidemic]:
    """Every open outbreak, the most urgent first, in one query."""
    epidemics = group(for_grouping(Outbreak.objects.filter(closed_at=None)))
    return sorted(epidemics, key=lambda epidemic: _urgency(epidemic.lead))


def decisions_waiting() -> list[Epidemic]:
    """The epidemics in which some outbreak waits for a person."""
    return [epidemic for epidemic in open_epidemics() if epidemic.waiting]


def around(outbreaks: Sequence[Outbreak]) -> list[Outbreak]:
    """These outbreaks of one problem and the rest of their epidemics, with those that ended lately."""
    lately = Q(closed_at=None) | Q(closed_at__gt=timezone.now() - ONE_PERIOD, status=Outbreak.Status.RESOLVED)
    given = {outbreak.pk for outbreak in outbreaks}
    others = for_grouping(Outbreak.objects.filter(lately, condition=outbreaks[0].condition))
    epidemics = group([*outbreaks, *(other for other in others if other.pk not in given)])
    return [
        o for epidemic in epidemics if given & {o.pk for o in epidemic.outbreaks} for o in epidemic.outbreaks
    ]


def for_grouping(outbreaks: QuerySet[Outbreak]) -> QuerySet[Outbreak]:
    return outbreaks.select_related("plot__field", "cooperative").defer("seen", "plot__boundary")


def group(outbreaks: Iterable[Outbreak]) -> list[Epidemic]:
    """False alarms are grouped only with each other."""
    alike = defaultdict(list)
    for outbreak in sorted(outbreaks, key=lambda outbreak: (outbreak.opened_at, outbreak.pk)):
        alike[outbreak.name, outbreak.status == Outbreak.Status.DISMISSED].append(outbreak)
    groups = defaultdict(list)
    for kind, members in alike.items():
        for outbreak, label in zip(members, _labels(members), strict=True):
            groups[kind, label].append(outbreak)
    return [Epidemic(members) for members in groups.values()]


def _labels(outbreaks: list[Outbreak]) -> list[int]:
    """One number for all that are linked, however long the chain."""
    plots, now = [outbreak.plot for outbreak in outbreaks], timezone.now()
    centres = np.array([(p.longitude, p.latitude) for p in plots]) * metres_per_degree(plots[0].latitude)
    radii = np.sqrt(np.array([plot.hectares for plot in plots]) * 10_000 / np.pi)
    starts = np.array([outbreak.opened_at.timestamp() for outbreak in outbreaks])
    ends = np.array([((outbreak.closed_at or now) + ONE_PERIOD).timestamp() for outbreak in outbreaks])
    points = shapely.points(centres)
    one, other = shapely.STRtree(points).query(points, "dwithin", NEAR_METRES + radii + radii.max())
    gaps = np.hypot(*(centres[one] - centres[other]).T) - radii[one] - radii[other]
    linked = (gaps <= NEAR_METRES) & (starts[one] <= ends[other]) & (starts[other] <= ends[one])
    one, other = one[linked], other[linked]
    labels = np.arange(len(outbreaks))
    while (labels[one] != labels[other]).any():
        np.minimum.at(labels, one, labels[other])
        labels = labels[labels]
    return list(labels.tolist())


def _urgency(outbreak: Outbreak) -> tuple[bool, bool, bool, float]:
    seen_to = outbreak.acknowledged_at is not None
    return not outbreak.awaits_decision, not outbreak.worsening, seen_to, -outbreak.opened_at.timestamp()

"""Which plots need a visit, most urgent first, and why."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import IntEnum
from typing import NamedTuple

from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from alerts.models.farmers import Farmer
from alerts.models.outbreaks import Outbreak, Visit
from alerts.overview.states import RECENT_DAYS, Standing, State, belonging_to
from detection.labels import CONDITION_LABELS
from detection.models import Photo
from detection.models.photos import unscoped_photos
from farm.models.land import Plot
from paddyrules.conditions import CONDITIONS, Verdict

REVISIT_DAYS = 3
# A camera goes on misreading the same scene. Anything new opens an outbreak, which is always listed.
AFTER_DISMISSAL = timedelta(days=14)


class Urgency(IntEnum):
    WORSENING = 0
    UNCHECKED = 1
    UNVISITED = 2
    REVISIT = 3
    SUSPECTED = 4
    OTHER = 5


SENTENCES = {
    Urgency.WORSENING: _("Outbreak since %(opened)s, and getting worse."),
    Urgency.UNCHECKED: _("Outbreak since %(opened)s. Nobody has checked it."),
    Urgency.UNVISITED: _("Outbreak since %(opened)s. No visit is logged."),
    Urgency.REVISIT: _("Outbreak since %(opened)s. Last visited on %(visited)s."),
    Urgency.SUSPECTED: _("Suspected in photos, but not an outbreak."),
    Urgency.OTHER: _("Photos show damage that is none of the four conditions."),
}


class Reason(NamedTuple):
    urgency: Urgency
    condition: str
    showing: int  # recent photos
    outbreak: Outbreak | None = None
    visited_on: date | None = None

    @property
    def state(self) -> State:
        return State.OUTBREAK if self.outbreak else State.SUSPECTED if self.condition else State.OTHER

    @property
    def label(self) -> StrOrPromise:
        return (
            self.outbreak.title if self.outbreak else CONDITION_LABELS.get(self.condition, self.state.label)
        )

    @property
    def sentence(self) -> str:
        opened = self.outbreak and timezone.localdate(self.outbreak.opened_at)
        days = {"opened": opened, "visited": self.visited_on}
        return SENTENCES[self.urgency] % {name: day and date_format(day) for name, day in days.items()}


@dataclass
class Call:
    """A plot to visit. Its photo and farmers are fetched only if it is on the page."""

    plot: Standing
    reasons: list[Reason]
    photo: Photo | None = None
    farmers: list[Farmer] = field(default_factory=list)

    @property
    def is_urgent(self) -> bool:
        """Anything short of an outbreak may be one misread photo."""
        return self.reasons[0].outbreak is not None


def last_visits(since: date) -> dict[int, date]:
    """When a person last looked at each plot. A treatment is not a look."""
    visits = Visit.objects.filter(kind=Visit.Kind.VISIT, on__gte=since)
    return dict(visits.order_by("on").values_list("plot", "on"))


def to_visit(plots: Sequence[Standing], visited: dict[int, date], today: date) -> list[Call]:
    outbreaks, dismissed = defaultdict(list), set()
    lately_dismissed = Q(status=Outbreak.Status.DISMISSED, closed_at__gt=timezone.now() - AFTER_DISMISSAL)
    visits = belonging_to(Visit, outbreak=OuterRef("pk")).order_by("-on").values("on")[:1]
    rows = Outbreak.objects.filter(Q(closed_at=None) | lately_dismissed).defer("seen")
    for outbreak in rows.annotate(visited_on=Subquery(visits)):
        if outbreak.closed_at:
            dismissed.add((outbreak.plot_id, outbreak.condition))
        else:
            outbreaks[outbreak.plot_id].append(outbreak)

    calls = []
    for plot in plots:
        reasons = [
            Reason(urgency, outbreak.condition, _showing(plot, outbreak), outbreak, outbreak.visited_on)
            for outbreak in outbreaks.get(plot.id, ())
            if (urgency := _urgency(outbreak, outbreak.visited_on, today)) is not None
        ]
        if (plot.recent.suspected or plot.recent.other) and not _just(visited.get(plot.id), today):
            reasons += [reason for reason in _signs(plot) if (plot.id, reason.condition) not in dismissed]
        if reasons:
            calls.append(Call(plot, sorted(reasons, key=_rank)))
    return sorted(calls, key=lambda call: (_rank(call.reasons[0]), -call.plot.hectares))


def _just(visited_on: date | None, today: date) -> bool:
    return visited_on is not None and (today - visited_on).days < REVISIT_DAYS


def _urgency(outbreak: Outbreak, visited_on: date | None, today: date) -> Urgency | None:
    if outbreak.worsening:
        return Urgency.WORSENING
    if visited_on:
        return None if _just(visited_on, today) else Urgency.REVISIT
    return Urgency.UNCHECKED if outbreak.status == Outbreak.Status.OPEN else Urgency.UNVISITED


def _showing(plot: Standing, outbreak: Outbreak) -> int:
    return plot.recent.showing(outbreak.condition) if outbreak.condition in CONDITIONS else 0


def _signs(plot: Standing) -> list[Reason]:
    """What photos show that is not an outbreak."""
    if plot.resting:
        return []
    if not plot.recent.suspected:
        return [] if plot.outbreaks else [Reason(Urgency.OTHER, "", plot.recent.other)]
    seen = [name for name in CONDITIONS if plot.recent.showing(name) and name not in plot.outbreaks]
    return [Reason(Urgency.SUSPECTED, name, plot.recent.showing(name)) for name in seen]


def _rank(reason: Reason) -> tuple[int, int]:
    return reason.urgency, -reason.showing


def add_photos(calls: Sequence[Call], today: date) -> None:
    """An outbreak's best evidence, else the latest photo that shows the first reason."""
    since = today - timedelta(days=RECENT_DAYS - 1)
    recent = unscoped_photos().counted().filter(plot=OuterRef("pk"), day__gte=since)
    showing = {name: recent.showing(name) for name in CONDITIONS} | {"": recent.filter(verdict=Verdict.OTHER)}
    showing = {name: showing[name] for name in showing.keys() & {call.reasons[0].condition for call in calls}}
    # A kept picture is worth more here than a newer result whose pixels never came.
    latest = [
        Subquery(photos.with_pixels().order_by("-day", "-taken_at").values("pk")[:1])
        for photos in showing.values()
    ]
    rows = Plot.objects.filter(pk__in=[call.plot.id for call in calls]).values_list("pk", *latest)
    found = {plot_id: dict(zip(showing, photo_ids, strict=True)) for plot_id, *photo_ids in rows}
    chosen = []
    for call in calls:
        first = call.reasons[0]
        best = first.outbreak.photo_id if first.outbreak else None
        chosen.append(best or found[call.plot.id].get(first.condition))
    photos = unscoped_photos().for_display().in_bulk([pk for pk in chosen if pk])
    for call, photo_id in zip(calls, chosen, strict=True):
        call.photo = photos.get(photo_id)

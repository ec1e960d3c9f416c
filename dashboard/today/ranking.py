"""Which plots need a visit, most urgent first, and why."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import IntEnum
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, Subquery
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from alerts.models.farmers import Farmer
from alerts.models.outbreaks import Outbreak, Visit
from alerts.overview.states import RECENT_DAYS, Standing, State, belonging_to
from detection.models import DailyTotal, Photo
from detection.models.photos import photos_by_plot
from detection.names import CONDITION_LABELS
from farm.models.land import Plot
from paddyrules.catalogue import CATALOGUE
from paddyrules.verdicts import Verdict

REVISIT_DAYS = 3
# A camera goes on misreading the same scene. Anything new opens an outbreak, which is always listed.
AFTER_DISMISSAL = timedelta(days=14)


class Urgency(IntEnum):
    WORSENING = 0
    UNCHECKED = 1
    FOUND = 2
    UNVISITED = 3
    REVISIT = 4
    SUSPECTED = 5
    OTHER = 6


SENTENCES = {
    Urgency.WORSENING: _("Outbreak since %(opened)s, and getting worse."),
    Urgency.UNCHECKED: _("Outbreak since %(opened)s. Nobody has checked it."),
    Urgency.FOUND: _("Found on a visit on %(visited)s. No farmer is warned until a manager confirms it."),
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
    name: str = ""  # of what an outbreak or a visit is about, which may be none of the four

    @property
    def state(self) -> State:
        return State.OUTBREAK if self.outbreak else State.SUSPECTED if self.condition else State.OTHER

    @property
    def label(self) -> StrOrPromise:
        return self.name or CONDITION_LABELS.get(self.condition, self.state.label)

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
        """Anything less may be one misread photo."""
        return self.reasons[0].urgency < Urgency.SUSPECTED


def last_visits(since: date) -> dict[int, date]:
    """When a person last looked at each plot. A treatment is not a look."""
    visits = Visit.objects.filter(kind=Visit.Kind.VISIT, on__gte=since)
    return dict(visits.order_by("on").values_list("plot", "on"))


def to_visit(plots: Sequence[Standing], visited: dict[int, date], today: date) -> list[Call]:
    outbreaks, dismissed = defaultdict(list), defaultdict(list)
    lately_dismissed = Q(status=Outbreak.Status.DISMISSED, closed_at__gt=timezone.now() - AFTER_DISMISSAL)
    visits = belonging_to(Visit, outbreak=OuterRef("pk")).order_by("-on").values("on")[:1]
    rows = Outbreak.objects.filter(Q(closed_at=None) | lately_dismissed).defer("seen")
    for outbreak in rows.annotate(visited_on=Subquery(visits)):
        if outbreak.closed_at:
            dismissed[outbreak.plot_id].append(outbreak.condition)
        else:
            outbreaks[outbreak.plot_id].append(outbreak)

    calls, finds, answered = [], _unconfirmed_finds(today), _answered(visited, today)
    for plot in plots:
        reasons = [
            Reason(urgency, o.condition, _showing(plot, o.condition), o, o.visited_on, o.title)
            for o in outbreaks.get(plot.id, ())
            if (urgency := _urgency(o, o.visited_on, today)) is not None
        ]
        if plot.id in finds and not plot.resting:
            reasons += [
                Reason(
                    Urgency.FOUND, find.condition, _showing(plot, find.condition), None, find.on, find.found
                )
                for find in finds[plot.id].values()
            ]
        if (plot.recent.suspected or plot.recent.other) and not (plot.resting or plot.id in answered):
            reasons += _signs(plot, but={*dismissed.get(plot.id, ()), *(r.condition for r in reasons)})
        if reasons:
            calls.append(Call(plot, sorted(reasons, key=_rank)))
    return sorted(calls, key=lambda call: (_rank(call.reasons[0]), -call.plot.hectares))


def _unconfirmed_finds(today: date) -> dict[int, dict[str, Visit]]:
    """By plot and problem, the latest find that no outbreak has taken up and no later visit has denied."""
    same = Q(condition=OuterRef("condition"), problem=OuterRef("problem"))
    taken_up = belonging_to(Outbreak, plot=OuterRef("plot")).filter(
        same, Q(closed_at=None) | Q(closed_at__gte=OuterRef("logged_at"))
    )
    denied = belonging_to(Visit, plot=OuterRef("plot"), finding=Visit.Finding.ABSENT).filter(
        same | Q(condition=""), Q(on__gt=OuterRef("on")) | Q(on=OuterRef("on"), pk__gt=OuterRef("pk"))
    )
    # An older find can no longer open an outbreak.
    recent = Visit.objects.filter(finding=Visit.Finding.PRESENT, on__gte=today - timedelta(days=RECENT_DAYS))
    finds: dict[int, dict[str, Visit]] = defaultdict(dict)
    for visit in recent.filter(~Exists(taken_up), ~Exists(denied)).order_by("on", "pk"):
        finds[visit.plot_id][visit.found] = visit
    return finds


def _answered(visited: dict[int, date], today: date) -> set[int]:
    """Plots that were visited just now, or after the last photo that showed anything."""
    lately = {plot_id: day for plot_id, day in visited.items() if (today - day).days < RECENT_DAYS}
    signs = belonging_to(DailyTotal, plot__in=lately, day__gt=today - timedelta(days=RECENT_DAYS))
    days = signs.filter(Q(suspected__gt=0) | Q(other__gt=0)).values_list("plot", "day")
    news = {plot_id for plot_id, day in days if day >= lately[plot_id]}
    return {plot_id for plot_id, day in lately.items() if _just(day, today) or plot_id not in news}


def _just(visited_on: date, today: date) -> bool:
    return (today - visited_on).days < REVISIT_DAYS


def _urgency(outbreak: Outbreak, visited_on: date | None, today: date) -> Urgency | None:
    if outbreak.worsening:
        return Urgency.WORSENING
    if outbreak.status == Outbreak.Status.OPEN:  # any visit that it has is from before it opened
        return Urgency.UNCHECKED
    if visited_on is None:
        return Urgency.UNVISITED
    return None if _just(visited_on, today) else Urgency.REVISIT


def _showing(plot: Standing, condition: str) -> int:
    return plot.recent.showing(condition) if condition in CATALOGUE else 0


def _signs(plot: Standing, but: Collection[str]) -> list[Reason]:
    """What photos show that is not an outbreak."""
    seen = [name for name in CATALOGUE if plot.recent.showing(name) and name not in (*plot.outbreaks, *but)]
    if not seen and plot.recent.other and not plot.outbreaks:
        return [Reason(Urgency.OTHER, "", plot.recent.other)]
    return [Reason(Urgency.SUSPECTED, name, plot.recent.showing(name)) for name in seen]


def _rank(reason: Reason) -> tuple[int, int]:
    return reason.urgency, -reason.showing


def add_photos(calls: Sequence[Call], today: date) -> None:
    """An outbreak's best evidence, else the latest photo that shows the first reason."""
    since = today - timedelta(days=RECENT_DAYS - 1)
    recent = photos_by_plot().counted().filter(plot=OuterRef("pk"), day__gte=since)
    showing = {name: recent.showing(name) for name in CATALOGUE} | {"": recent.filter(verdict=Verdict.OTHER)}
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
    photos = Photo.objects.for_display().in_bulk([pk for pk in chosen if pk])
    for call, photo_id in zip(calls, chosen, strict=True):
        call.photo = photos.get(photo_id)

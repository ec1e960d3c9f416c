"""What happened in a period. Every report format and the read API take their numbers from here."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from statistics import fmean, median
from typing import Any, NamedTuple

from django.db.models import Count, F, Max, Q, QuerySet, Sum

from alerts.models import messages
from alerts.models.outbreaks import OTHER, Outbreak, Visit
from alerts.overview.responses import RESPONSE_COLUMNS, Response, response, with_responses
from alerts.overview.states import (
    NO_PHOTOS,
    Standing,
    State,
    Tally,
    bounds,
    open_during,
    survey,
    tallies,
    tallies_by_day,
)
from detection.models import DailyTotal
from detection.models.totals import COUNTS
from devices.uptime import uptime
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.models.skimming import Listed, plain
from paddyrules.catalogue import CATALOGUE
from surveys.results import standing_surveys, standing_treatments


class Harm(NamedTuple):
    """Outbreaks that were not dismissed. A plot counts once, with its whole area."""

    outbreaks: int
    plots: int
    hectares: float
    confirmed_hectares: float


class Wait(NamedTuple):
    median: float | None
    answered: int
    of: int


class Texts(NamedTuple):
    purpose: str
    state: str
    texts: int
    segments: int


class PlotFigures(NamedTuple):
    plot: Standing
    state: State
    photos: Tally
    outbreaks: int


@dataclass
class Figures:
    """From `start` to `end`, both included. Each part is queried when it is first read."""

    cooperative: Cooperative
    start: date
    end: date

    @property
    def moments(self) -> tuple[datetime, datetime]:
        return bounds(self.cooperative, self.start, self.end)

    @property
    def _outbreaks(self) -> QuerySet[Outbreak]:
        return Outbreak.objects.filter(open_during(*self.moments)).order_by("opened_at", "pk")

    @cached_property
    def outbreaks(self) -> list[Any]:
        """Those open at any time in the period, as rows of `with_responses`."""
        return list(with_responses(self._outbreaks.select_related("plot__field")).defer("plot__boundary"))

    @cached_property
    def real(self) -> list[Any]:
        found = self._outbreaks.exclude(status=Outbreak.Status.DISMISSED).annotate(area=F("plot__hectares"))
        return list(found.values_list("plot_id", "area", "condition", "confirmed_at", named=True))

    @cached_property
    def opened(self) -> list[Any]:
        found = with_responses(self._outbreaks.filter(opened_at__gte=self.moments[0]))
        return list(found.values_list("status", *RESPONSE_COLUMNS, named=True))

    @property
    def opened_count(self) -> int:
        return len(self.opened)

    @property
    def dismissed(self) -> int:
        return sum(outbreak.status == Outbreak.Status.DISMISSED for outbreak in self.opened)

    @cached_property
    def harm(self) -> Harm:
        return _harm(self.real)

    @cached_property
    def harm_by_condition(self) -> dict[str, Harm]:
        """A cooperative's own problems come under OTHER."""
        harms = {name: _harm([o for o in self.real if o.condition == name]) for name in CATALOGUE}
        return harms | {OTHER: _harm([o for o in self.real if o.condition not in CATALOGUE])}

    @cached_property
    def waits(self) -> dict[str, Wait]:
        """By the fields of `Response`, over the outbreaks that opened in the period."""
        responses = [response(outbreak) for outbreak in self.opened]
        from_photos = [found for found, o in zip(responses, self.opened, strict=True) if not o.reported]
        return {
            step: _wait([getattr(found, step) for found in group])
            for step, group in zip(Response._fields, (responses, from_photos, from_photos), strict=True)
        }

    @cached_property
    def days(self) -> dict[date, Tally]:
        return tallies_by_day(DailyTotal.objects.all(), self.start, self.end)

    @cached_property
    def photos(self) -> Tally:
        return Tally.of(self.days.values())

    @property
    def _totals(self) -> QuerySet[DailyTotal]:
        return DailyTotal.objects.filter(day__range=(self.start, self.end))

    @cached_property
    def _photos_by_plot(self) -> dict[int, Tally]:
        """Without their conditions."""
        totals = self._totals.filter(plot__in=Plot.objects.values("pk"))
        return {
            row[0]: Tally(*row[1:]) for row in plain(totals.values_list("plot").annotate(*map(Sum, COUNTS)))
        }

    @property
    def usable_photos(self) -> int:
        return sum(tally.usable for tally in self._photos_by_plot.values())

    @cached_property
    def _outbreaks_by_plot(self) -> Counter[int]:
        return Counter(outbreak.plot_id for outbreak in self.real)

    @cached_property
    def areas(self) -> dict[int, float]:
        """Of the plots that were in use. Old photos can be uploaded to one that was added later."""
        opens, closes = self.moments
        plots = Plot.objects.filter(Q(archived_at=None) | Q(archived_at__gte=opens)).order_by()
        plots = plots.annotate(was_there=Q(created_at=None) | Q(created_at__lt=closes))
        rows = plots.values_list("pk", "hectares", "was_there")
        return {
            pk: area
            for pk, area, was_there in plain(rows)
            if was_there or pk in self._photos_by_plot or pk in self._outbreaks_by_plot
        }

    @cached_property
    def standings(self) -> list[Standing]:
        """On the last day."""
        return [
            plot
            for plot in survey(self.cooperative, self.end, Plot.objects.values("pk"))
            if plot.id in self.areas
        ]

    def worst(self, plot: Standing) -> State:
        """The worst found in the period. Failing that, its state on the last day."""
        if plot.id in self._outbreaks_by_plot:
            return State.OUTBREAK
        if plot.id not in self._most_suspected:
            return plot.state()
        return State.SUSPECTED if self._most_suspected[plot.id] else State.OTHER

    @cached_property
    def _most_suspected(self) -> dict[int, int]:
        """Photos in a day, for each plot that showed any damage."""
        damaged = self._totals.filter(Q(suspected__gt=0) | Q(other__gt=0))
        return dict(plain(damaged.values_list("plot").annotate(Max("suspected"))))

    @cached_property
    def plots(self) -> list[PlotFigures]:
        photos, outbreaks = tallies(self._totals, "plot_id"), self._outbreaks_by_plot
        return [
            PlotFigures(plot, self.worst(plot), photos.get(plot.id, NO_PHOTOS), outbreaks[plot.id])
            for plot in self.standings
        ]

    @property
    def hectares(self) -> float:
        return round(sum(self.areas.values()), 4)

    @property
    def hectares_seen(self) -> float:
        photos = self._photos_by_plot
        return round(sum(area for pk, area in self.areas.items() if photos.get(pk, NO_PHOTOS).usable), 4)

    @cached_property
    def _counted(self) -> dict[str, list[int]]:
        surveys = standing_surveys().filter(day__range=(self.start, self.end))
        return dict(surveys.values_list("level").annotate(Listed("plot")))

    def counted_as(self, *levels: str) -> set[int]:
        """The plots that had such a count in the period."""
        return {plot_id for level in levels for plot_id in self._counted.get(level, ())}

    @cached_property
    def visits(self) -> list[Visit]:
        visits = Visit.objects.filter(on__range=(self.start, self.end)).select_related("plot", "user")
        return list(visits.defer("plot__boundary").order_by("on", "pk"))

    @property
    def treatments(self) -> int:
        """Of one plot each. Earlier releases logged them as visits."""
        recorded = standing_treatments().filter(day__range=(self.start, self.end))
        return recorded.count() + sum(visit.kind == Visit.Kind.TREATMENT for visit in self.visits)

    @cached_property
    def texts(self) -> list[Texts]:
        opens, closes = self.moments
        made = messages.Message.objects.filter(
            kind=messages.Kind.SMS, created_at__gte=opens, created_at__lt=closes
        )
        rows = made.values_list("purpose", "state").annotate(Count("pk"), Sum("segments"))
        return [Texts(*row) for row in rows.order_by("purpose", "state")]

    @cached_property
    def farmer_texts(self) -> dict[str, int]:
        """Warnings and corrections. Only a receipt makes a text delivered; a modem gives none."""

        def count(*states: str) -> int:
            return sum(t.texts for t in self.texts if t.purpose in messages.TO_FARMERS and t.state in states)

        state = messages.State
        return {
            "sent": count(*messages.WENT),
            "delivered": count(state.DELIVERED),
            "failed": count(state.FAILED, state.EXPIRED),
            "unknown": count(state.UNKNOWN),
            "waiting": count(state.QUEUED, state.SENDING),
        }

    @cached_property
    def uptimes(self) -> dict[int, float]:
        return uptime(self.cooperative, self.start, self.end)

    @property
    def mean_uptime(self) -> float | None:
        return fmean(self.uptimes.values()) if self.uptimes else None


def _harm(outbreaks: list[Any]) -> Harm:
    def areas(group: Iterable[Any]) -> list[float]:
        return list({outbreak.plot_id: outbreak.area for outbreak in group}.values())

    affected, confirmed = areas(outbreaks), areas(o for o in outbreaks if o.confirmed_at)
    return Harm(len(outbreaks), len(affected), round(sum(affected), 4), round(sum(confirmed), 4))


def _wait(times: list[float | None]) -> Wait:
    known = [time for time in times if time is not None]
    return Wait(round(median(known), 2) if known else None, len(known), len(times))

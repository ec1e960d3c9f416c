"""What happened in a period. Every report format and the read API take their numbers from here."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from statistics import fmean, median
from typing import Any, NamedTuple

from django.db.models import Count, Q, Sum

from alerts.models import messages
from alerts.models.outbreaks import OTHER, Outbreak, Visit
from alerts.overview.responses import Response, response, with_responses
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
from devices.uptime import uptime
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from paddyrules.catalogue import CATALOGUE
from surveys.results import standing_treatments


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

    @cached_property
    def outbreaks(self) -> list[Any]:
        """Those open at any time in the period, as rows of `with_responses`."""
        found = Outbreak.objects.filter(open_during(*self.moments)).select_related("plot__field")
        return list(with_responses(found).defer("plot__boundary").order_by("opened_at", "pk"))

    @cached_property
    def real(self) -> list[Any]:
        return [outbreak for outbreak in self.outbreaks if outbreak.status != Outbreak.Status.DISMISSED]

    @cached_property
    def opened(self) -> list[Any]:
        opens, _closes = self.moments
        return [outbreak for outbreak in self.outbreaks if outbreak.opened_at >= opens]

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

    @cached_property
    def plots(self) -> list[PlotFigures]:
        """A plot's state is the worst found in the period. Failing that it is its state on the last day."""
        totals = DailyTotal.objects.filter(day__range=(self.start, self.end))
        photos = tallies(totals, "plot_id")
        outbreaks = Counter(outbreak.plot_id for outbreak in self.real)
        opens, closes = self.moments
        in_use = Plot.objects.filter(
            Q(archived_at=None) | Q(archived_at__gte=opens),
            # Old photos can be uploaded to a plot that was added later.
            Q(created_at=None)
            | Q(created_at__lt=closes)
            | Q(pk__in=totals.values("plot"))
            | Q(pk__in=outbreaks),
        )
        rows = []
        for plot in survey(self.cooperative, self.end, in_use.values("pk")):
            seen, count = photos.get(plot.id, NO_PHOTOS), outbreaks[plot.id]
            found = ((State.OUTBREAK, count), (State.SUSPECTED, seen.suspected), (State.OTHER, seen.other))
            worst = next((state for state, times in found if times), plot.state())
            rows.append(PlotFigures(plot, worst, seen, count))
        return rows

    @property
    def hectares(self) -> float:
        return round(sum(row.plot.hectares for row in self.plots), 4)

    @property
    def hectares_seen(self) -> float:
        return round(sum(row.plot.hectares for row in self.plots if row.photos.usable), 4)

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


def _harm(outbreaks: list[Outbreak]) -> Harm:
    def areas(group: Iterable[Outbreak]) -> list[float]:
        return list({outbreak.plot_id: outbreak.plot.hectares for outbreak in group}.values())

    affected, confirmed = areas(outbreaks), areas(o for o in outbreaks if o.confirmed_at)
    return Harm(len(outbreaks), len(affected), round(sum(affected), 4), round(sum(confirmed), 4))


def _wait(times: list[float | None]) -> Wait:
    known = [time for time in times if time is not None]
    return Wait(round(median(known), 2) if known else None, len(known), len(times))

"""The state of each plot on a day. Only a recent count or usable photo makes a plot read as healthy."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Subquery, Sum
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from alerts.models.outbreaks import Outbreak, Visit
from detection.models import DailyTotal
from detection.models.totals import COUNTS
from detection.names import CONDITION_LABELS
from farm.models.cooperative import Cooperative
from farm.models.land import Plot, Season
from farm.models.skimming import plain
from paddyrules.evidence import WINDOW
from surveys.models import Level, Survey
from surveys.results import current_counts

RECENT_DAYS = WINDOW.days
# One dark picture at dawn does not undo yesterday's good ones.
UNUSABLE_AFTER_DAYS = 2


class State(models.TextChoices):
    OVER = "over", _("Over threshold")
    OUTBREAK = "outbreak", _("Outbreak")
    LIGHT = "light", _("Counted: light")
    SUSPECTED = "suspected", _("Suspected")
    OTHER = "other", _("Damage, not named")
    COUNTED = "counted", _("Counted: no threshold")
    BELOW = "below", _("Counted: very low")
    CLEAR = "clear", _("Nothing seen")
    UNUSABLE = "unusable", _("No usable photos")
    STALE = "stale", _("Not seen lately")
    UNWATCHED = "unwatched", _("No data")
    RESTING = "resting", _("Harvested")


class Tally(NamedTuple):
    """Numbers of photos: those of COUNTS, then those that show each condition."""

    photos: int = 0
    usable: int = 0
    suspected: int = 0
    other: int = 0
    conditions: Mapping[str, int] = MappingProxyType({})

    @classmethod
    def of(cls, parts: Iterable["Tally"]) -> "Tally":
        photos = usable = suspected = other = 0
        conditions = Counter[str]()
        for part in parts:
            photos, usable = photos + part.photos, usable + part.usable
            suspected, other = suspected + part.suspected, other + part.other
            conditions.update(part.conditions)
        return cls(photos, usable, suspected, other, conditions)

    def showing(self, condition: str) -> int:
        """Of one condition, or of any where it is empty."""
        return self.conditions.get(condition, 0) if condition else self.suspected

    def share(self, condition: str) -> float | None:
        return self.showing(condition) / self.usable if self.usable else None

    @property
    def seen(self) -> list[tuple[StrOrPromise, int]]:
        """The name of all that was seen, with the number of photos that show it."""
        named = [(label, self.showing(name)) for name, label in CONDITION_LABELS.items()]
        return [(label, count) for label, count in (*named, (State.OTHER.label, self.other)) if count]


NO_PHOTOS = Tally()


def _sums() -> list[Sum]:
    return [Sum(column) for column in COUNTS]


def _conditions(totals: QuerySet[DailyTotal], by: str) -> defaultdict[Any, dict[str, int]]:
    """Few days show anything and most of those are alike, so the database hands over few rows."""
    found: defaultdict[Any, dict[str, int]] = defaultdict(dict)
    rows = totals.filter(suspected__gt=0).values_list(by, "conditions").annotate(Count("pk")).order_by()
    for key, conditions, days in rows:
        for name, photos in conditions.items():
            found[key][name] = found[key].get(name, 0) + photos * days
    return found


def tallies(totals: QuerySet[DailyTotal], by: str) -> dict[Any, Tally]:
    """For each "plot_id" or each "day", in order."""
    conditions = _conditions(totals, by)
    rows = totals.values_list(by).annotate(*_sums()).order_by(by)
    return {key: Tally._make([*counts, conditions[key]]) for key, *counts in rows}


@dataclass(slots=True)
class Standing:
    """What was known of one plot at the end of a day."""

    id: int
    code: str
    field_id: int
    field: str
    hectares: float
    longitude: float
    latitude: float
    resting: bool
    days_since_usable: int | None
    spoilt: bool  # its latest photos were all unusable
    recent: Tally
    outbreaks: Collection[str]
    confirmed: Collection[str] = ()  # those of its outbreaks that a person had confirmed
    counts: Mapping[str, Survey] = dataclasses.field(
        default_factory=dict
    )  # its current surveys, by condition
    overruled: Collection[str] = ()  # outbreaks that rest on photos, and that a later count did not bear out
    days_since_cleared: int | None = None  # by a person who looked at the whole plot and found nothing

    def state(self, condition: str = "") -> State:
        """A count outranks what photos say of the same condition."""
        counts = (
            [survey for key, survey in self.counts.items() if condition in ("", key)] if self.counts else ()
        )
        if counts and any(survey.is_over for survey in counts):
            return State.OVER
        if self.outbreaks and any(
            condition in ("", key) and key not in self.overruled for key in self.outbreaks
        ):
            return State.OUTBREAK
        if self.resting:
            return State.RESTING
        if counts and any(survey.level == Level.LIGHT for survey in counts):
            return State.LIGHT
        cleared, photographed = self.days_since_cleared, self.days_since_usable
        if (
            cleared is not None
            and cleared < RECENT_DAYS
            and not counts
            and (photographed is None or cleared <= photographed)
        ):
            return State.CLEAR  # a person has been there since the last photo
        settled = {survey.condition for survey in counts if survey.is_below} if counts else set()
        if self.recent.showing(condition) and not self._shows_only(settled, condition):
            return State.SUSPECTED
        if self.recent.other and not condition:
            return State.OTHER
        if len(settled) < len(counts):
            return State.COUNTED
        if settled:
            return State.BELOW
        if self.spoilt:
            return State.UNUSABLE
        if self.recent.usable:
            return State.CLEAR
        return State.UNWATCHED if photographed is None and cleared is None else State.STALE

    def _shows_only(self, settled: set[str], condition: str) -> bool:
        shown = {key for key in self.recent.conditions if condition in ("", key)}
        return bool(shown) and shown <= settled


def bounds(cooperative: Cooperative, start: date, end: date) -> tuple[datetime, datetime]:
    """The first moment of these local days, and the first moment after them."""
    after = end + timedelta(days=1)
    return datetime.combine(start, time.min, cooperative.zone), datetime.combine(
        after, time.min, cooperative.zone
    )


def open_during(opens: datetime, closes: datetime) -> Q:
    return Q(opened_at__lt=closes) & (Q(closed_at=None) | Q(closed_at__gte=opens))


def real_outbreaks() -> QuerySet[Outbreak]:
    """A false alarm is not replayed as spread, nor counted as area affected."""
    return Outbreak.objects.exclude(status=Outbreak.Status.DISMISSED)


def survey(
    cooperative: Cooperative, day: date, only: Collection[int] | QuerySet[Any] | None = None
) -> list[Standing]:
    """Every unarchived plot, or the plots with these ids, in seven queries."""
    if only is None:
        plots, totals = Plot.objects.filter(archived_at=None), DailyTotal.objects.all()
    else:
        plots, totals = Plot.objects.filter(pk__in=only), DailyTotal.objects.filter(plot__in=only)

    window = totals.filter(day__range=(day - timedelta(days=RECENT_DAYS - 1), day))
    usable = Q(usable__gt=0)
    rows = window.values_list("plot").annotate(
        *_sums(), latest=Max("day"), last_usable=Max("day", filter=usable)
    )
    conditions = _conditions(window, "plot")
    recent = {
        pk: (latest, last, Tally._make([*sums, conditions[pk]])) for pk, *sums, latest, last in plain(rows)
    }
    seen_before = _last_usable(plots.exclude(pk__in=window.filter(usable).values("plot")), day)
    cleared = Visit.objects.filter(finding=Visit.Finding.ABSENT, condition="", on__lte=day)
    cleared = cleared if only is None else cleared.filter(plot__in=only)
    cleared_on = dict(plain(cleared.values_list("plot").annotate(Max("on")).order_by()))

    midnight = bounds(cooperative, day, day)[1]
    counts = current_counts(day, only)
    outbreaks, confirmed, overruled = (defaultdict[int, list[str]](list) for _ in range(3))
    still_open = real_outbreaks().filter(open_during(midnight, midnight))
    for plot_id, condition, opened_at, confirmed_at in still_open.values_list(
        "plot", "condition", "opened_at", "confirmed_at"
    ):
        outbreaks[plot_id].append(condition)
        if confirmed_at and confirmed_at < midnight:
            confirmed[plot_id].append(condition)
        elif (count := counts.get(plot_id, {}).get(condition)) and count.is_below:
            overruled[plot_id] += [condition] if count.day >= cooperative.day_of(opened_at) else []

    @cache
    def days_since(then: date | str | None) -> int | None:
        return (day - date.fromisoformat(str(then))).days if then else None

    standings = []
    for pk, *names, resting in plain(_described(plots, day)):
        latest, last_usable, tally = recent.get(pk, (None, None, NO_PHOTOS))
        age = days_since(last_usable or seen_before.get(pk))
        spoilt = days_since(latest) not in (None, age) and (age is None or age >= UNUSABLE_AFTER_DAYS)
        found = (outbreaks.get(pk, ()), confirmed.get(pk, ()), counts.get(pk, {}), overruled.get(pk, ()))
        known: Any = (pk, *names, bool(resting), age, spoilt, tally, *found, days_since(cleared_on.get(pk)))
        standings.append(Standing(*known))
    return standings


def _last_usable(plots: QuerySet[Plot], day: date) -> dict[int, date | str | None]:
    """A search for each plot, so it is kept for those that have no recent photo."""
    usable = DailyTotal.objects.filter(plot=OuterRef("pk")).filter(day__lte=day, usable__gt=0)
    return dict(
        plain(plots.order_by().values_list("pk", Subquery(usable.order_by("-day").values("day")[:1])))
    )


def _described(plots: QuerySet[Plot], day: date) -> QuerySet[Any, tuple[Any, ...]]:
    seasons = Season.objects.filter(plot=OuterRef("pk"))
    growing = seasons.filter(started_on__lte=day).exclude(harvested_on__lte=day)
    plots = plots.annotate(resting=~Exists(growing) & Exists(seasons.filter(harvested_on__lte=day)))
    return plots.values_list(
        "pk", "code", "field", "field__name", "hectares", "longitude", "latitude", "resting"
    )


def tallies_by_day(totals: QuerySet[DailyTotal], start: date, end: date) -> dict[date, Tally]:
    return tallies(totals.filter(day__range=(start, end)), "day")

"""What the surveys say of each plot."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from farm.models.land import Season
from farm.models.skimming import skim
from surveys.models import OVER, Level, Survey, Treatment

# A week to the next round, and three days for its being late.
CURRENT_DAYS = 10

_RANKS = {level: rank for rank, level in enumerate([Level.NONE, "", Level.LIGHT, Level.MEDIUM, Level.HEAVY])}


def standing_surveys() -> QuerySet[Survey]:
    return Survey.objects.filter(withdrawn_at=None)


def results_only(surveys: QuerySet[Survey]) -> QuerySet[Survey]:
    """Without the columns that are slow to read and that no list needs."""
    return surveys.defer("points", "note", "photos", "uuid", "recorded_at", "withdrawn_at")


def skimmed(surveys: QuerySet[Survey], *more: str) -> Iterator[Survey]:
    """With only what says how a plot stands, all of which one index holds."""
    return skim(surveys, "plot_id", "condition", "unit", "day", "value", "threshold", "level", "lost", *more)


def standing_treatments() -> QuerySet[Treatment]:
    return Treatment.objects.filter(withdrawn_at=None)


def is_current(day: date, today: date) -> bool:
    return (today - day).days < CURRENT_DAYS


def severity(survey: Survey) -> tuple[bool, int, float]:
    """A key that sorts the worst last."""
    return survey.lost, _RANKS[survey.level], survey.value / (survey.threshold or 1)


def harvested_since(day: date, dated: str = "day") -> Exists:
    """For rows with a plot and a day: whether that crop was cut by `day`."""
    seasons = Season.objects.filter(plot=OuterRef("plot"), started_on__lte=OuterRef(dated))
    return Exists(seasons.filter(harvested_on__range=(OuterRef(dated), day)))


def current_surveys(day: date) -> QuerySet[Survey]:
    """Of the crops that stood on that day, and recent enough to speak for them."""
    surveys = standing_surveys().filter(day__range=(day - timedelta(days=CURRENT_DAYS - 1), day))
    return surveys.exclude(harvested_since(day)).filter(plot__archived_at=None)


def plots_over_on(day: date) -> list[int]:
    """Without reading the counts of plots that have none over its threshold."""
    ever_over = current_surveys(day).filter(Q(level__in=OVER) | Q(lost=True))
    return plots_over(current_counts(day, ever_over.values("plot")))


def current_counts(
    day: date, plots: Collection[int] | QuerySet[Any] | None = None, more: Iterable[str] = ()
) -> dict[int, dict[str, Survey]]:
    """By plot and condition, the survey that speaks for the standing crop on that day. One query.

    It is the latest. Where a problem is counted in two ways, it is the worse of the latest of each.
    Unless `plots` lists ids, the surveys are `skimmed`, with `more` columns.
    """
    surveys = current_surveys(day).order_by("day", "pk")
    if plots is not None:
        surveys = surveys.filter(plot__in=plots)
    ordered = (
        skimmed(surveys, *more) if plots is None or isinstance(plots, QuerySet) else results_only(surveys)
    )
    latest = {(survey.plot_id, survey.condition, survey.unit): survey for survey in ordered}
    found: dict[int, dict[str, Survey]] = defaultdict(dict)
    for survey in sorted(latest.values(), key=severity):
        found[survey.plot_id][survey.condition] = survey
    return dict(found)


def plots_over(counts: Mapping[int, Mapping[str, Survey]]) -> list[int]:
    return [plot_id for plot_id, found in counts.items() if any(count.is_over for count in found.values())]


def worst(surveys: Iterable[Survey]) -> Survey | None:
    return max(surveys, key=severity, default=None)

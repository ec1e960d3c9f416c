"""The numbers behind the charts of surveyed values."""

from collections import defaultdict
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
from django.db.models import BigIntegerField, Case, F, QuerySet, When
from django.db.models.functions import Cast
from django.utils.formats import date_format

from alerts.overview.periods import days_from
from dashboard.trends.series import Place, within
from dashboard.trends.spans import Span
from farm.models.land import Plot
from farm.models.skimming import Listed
from surveys.crops import stage_on
from surveys.models import OVER, Stage, Survey
from surveys.models.counts import rounded, unit_label
from surveys.problems import Problems
from surveys.results import results_only, standing_surveys, standing_treatments


class Round(NamedTuple):
    """One plot's count on a day, or many plots' counts in a week."""

    day: date
    value: float | None  # of many, the median of the sample plots
    low: float | None
    high: float  # of many, the highest value
    plots: int
    over: int


Rounds = dict[tuple[str, str], dict[date, Round]]  # by condition and unit
MILLION = 1_000_000  # a value has six decimals


def survey_trend(place: Place, span: Span) -> dict[str, Any]:
    """The context of dashboard/_count_charts.html. Each list in a chart has one entry a day."""
    problems, days, is_plot = Problems.current(), days_from(span.start, span.end), isinstance(place, Plot)
    stages = [stage_on(span.season, day) for day in days]
    read = _of_a_plot if is_plot else _of_many
    now, before = read(_surveys(place, span.start, span.end), span.end, timedelta()), {}
    if span.earlier:
        start, end, shift = span.earlier
        before = read(
            _surveys(place, max(start, span.start - shift), min(end, span.end - shift)), span.end, shift
        )
    treatments = standing_treatments().filter(day__range=(span.start, span.end), **within(place))
    treated = set(treatments.values_list("condition", "day").distinct())
    panels, charts = [], []
    for key in problems.entries:
        for unit in sorted(unit for condition, unit in now if condition == key):
            rounds, earlier = now[key, unit], before.get((key, unit), {})
            limits = {stage: problems.threshold(key, unit, stage) for stage in set(stages)}
            label = unit_label(key, unit)
            panels.append({"name": problems.label(key), "unit": label, "rounds": list(rounds.values())[::-1]})
            charts.append(
                {
                    "unit": label,
                    "threshold": [limits[stage] for stage in stages],
                    "treated": [(key, day) in treated for day in days],
                    "before": _by_day(earlier, "value", days),
                    **{name: _by_day(rounds, name, days) for name in ("value", "low", "high")},
                }
            )
    chart = {
        "days": [date_format(day, "MONTH_DAY_FORMAT") for day in days],
        "stages": [stage and Stage(stage).label for stage in stages],
        "isPlot": is_plot,
        "charts": charts,
    }
    return {"count_panels": panels, "count_chart": chart, "counted_before": bool(before.keys() & now.keys())}


def _surveys(place: Place, start: date, end: date) -> QuerySet[Survey]:
    return standing_surveys().filter(day__range=(start, end), **within(place))


def _of_a_plot(surveys: QuerySet[Survey], _end: date, shift: timedelta) -> Rounds:
    found: Rounds = defaultdict(dict)
    for count in results_only(surveys).order_by("day", "pk"):
        day, over = count.day + shift, count.level in OVER
        found[count.condition, count.unit][day] = Round(day, count.value, count.low, count.high, 1, over)
    return dict(found)


def _of_many(surveys: QuerySet[Survey], end: date, shift: timedelta) -> Rounds:
    """Weeks end as the 7-day report's do. A year has 70,000 counts, so each day's come as two lists."""
    marks = (
        F("plot") * 4
        + Case(When(level__in=OVER, then=2), default=0)
        + Case(When(is_sample=True, then=1), default=0)
    )
    millionths = Cast(F("value") * MILLION + 0.25, BigIntegerField())  # right if it is rounded or cut short
    days = surveys.values_list("day", "condition", "unit").annotate(
        marks=Listed(marks), values=Listed(millionths)
    )
    weeks = defaultdict(list)
    for day, condition, unit, *lists in days.order_by("day", "condition", "unit"):
        weeks[condition, unit, (end - shift - day).days // 7].append((day + shift, np.array(lists)))
    found: Rounds = defaultdict(dict)
    for (condition, unit, _week), counts in weeks.items():
        whole = _week_of(counts)
        found[condition, unit][whole.day] = whole
    return dict(found)


def _week_of(days: list[tuple[date, np.ndarray]]) -> Round:
    """It holds each plot's worst count, as the 7-day report does, and is dated by its middle count."""
    marks, values = np.hstack([counts for _, counts in days])
    middle = np.cumsum([counts.shape[1] for _, counts in days]).searchsorted(len(values) // 2, "right")
    order = np.lexsort((values, marks // 4))
    worst = order[np.diff(marks[order] // 4, append=-1) != 0]
    marks, values = marks[worst], values[worst] / MILLION
    samples = values[marks & 1 > 0]
    common = float(np.median(samples)) if len(samples) else None
    return Round(days[middle][0], common, None, float(values.max()), len(worst), int((marks & 2 > 0).sum()))


def _by_day(rounds: dict[date, Round], name: str, days: list[date]) -> list[float | None]:
    values = (getattr(rounds.get(day), name, None) for day in days)
    return [value and rounded(value) for value in values]

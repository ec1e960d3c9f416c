"""The numbers behind the charts of surveyed values."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from statistics import median
from typing import Any, NamedTuple

from django.utils.formats import date_format

from alerts.overview.periods import days_from
from dashboard.trends.series import Place, within
from dashboard.trends.spans import Span
from farm.models.land import Plot
from surveys.crops import stage_on
from surveys.models import OVER, Stage
from surveys.models.counts import rounded, unit_label
from surveys.problems import Problems
from surveys.results import standing_surveys, standing_treatments


class Count(NamedTuple):
    day: date
    plot: int
    value: float
    low: float
    high: float
    level: str
    is_sample: bool


class Round(NamedTuple):
    """One plot's count on a day, or many plots' counts in a week."""

    day: date
    value: float | None  # of many, the median of the sample plots
    low: float | None
    high: float  # of many, the highest value
    plots: int
    over: int


def survey_trend(place: Place, span: Span) -> dict[str, Any]:
    """The context of dashboard/_count_charts.html. Each list in a chart has one entry a day."""
    problems, days, is_plot = Problems.current(), days_from(span.start, span.end), isinstance(place, Plot)
    stages = [stage_on(span.season, day) for day in days]
    now, before = _counts(place, span.start, span.end), {}
    if span.earlier:
        start, end, shift = span.earlier
        before = _counts(place, max(start, span.start - shift), min(end, span.end - shift), shift)
    treatments = standing_treatments().filter(day__range=(span.start, span.end), **within(place))
    treated = set(treatments.values_list("condition", "day").distinct())
    panels, charts = [], []
    for key in problems.entries:
        for unit in sorted(unit for condition, unit in now if condition == key):
            rounds, earlier = (
                _rounds(counts.get((key, unit), []), span.end, is_plot) for counts in (now, before)
            )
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


def _counts(place: Place, start: date, end: date, shift: timedelta = timedelta()) -> dict[Any, list[Count]]:
    surveys = standing_surveys().filter(day__range=(start, end), **within(place)).order_by("day", "pk")
    found = defaultdict(list)
    for condition, unit, day, *rest in surveys.values_list("condition", "unit", *Count._fields):
        found[condition, unit].append(Count(day + shift, *rest))
    return dict(found)


def _rounds(counts: Iterable[Count], end: date, is_plot: bool) -> dict[date, Round]:
    """Weeks end as the 7-day report's do, and hold each plot's worst count as it does."""
    if is_plot:
        return {c.day: Round(c.day, c.value, c.low, c.high, 1, c.level in OVER) for c in counts}
    weeks: dict[int, list[Count]] = defaultdict(list)
    for count in counts:
        weeks[(end - count.day).days // 7].append(count)
    rounds = {}
    for week in weeks.values():
        worst = {count.plot: count for count in sorted(week, key=lambda count: count.value)}.values()
        samples, day = [count.value for count in worst if count.is_sample], week[len(week) // 2].day
        highest, over = max(count.value for count in worst), sum(count.level in OVER for count in worst)
        rounds[day] = Round(day, median(samples) if samples else None, None, highest, len(worst), over)
    return rounds


def _by_day(rounds: dict[date, Round], name: str, days: list[date]) -> list[float | None]:
    values = (getattr(rounds.get(day), name, None) for day in days)
    return [value and rounded(value) for value in values]

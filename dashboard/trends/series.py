"""The numbers behind the charts of a plot, a field or the whole cooperative."""

from collections import Counter
from datetime import date, timedelta
from typing import Any

from django.db.models import Count, QuerySet
from django.utils.formats import date_format
from django.utils.safestring import SafeString

from alerts.models.outbreaks import Visit
from alerts.overview.periods import days_from
from alerts.overview.states import (
    NO_PHOTOS,
    Tally,
    bounds,
    open_during,
    real_outbreaks,
    tallies_by_day,
)
from dashboard.trends.spans import Span
from detection.models import DailyTotal
from detection.models.totals import COUNTS
from detection.names import CONDITION_LABELS
from farm.models.cooperative import Cooperative
from farm.models.land import Field, Hamlet, Plot
from farm.weather.risk import OUTLOOK_DAYS, DayRisk, needs_credit, plot_risk
from surveys.crops import stage_on
from surveys.models import Stage
from surveys.results import standing_treatments

Place = Plot | Field | Hamlet | None


def within(place: Place) -> dict[str, Any]:
    """Filters any model that has a plot. None is the whole cooperative."""
    if place is None:
        return {}
    return {"plot": place} if isinstance(place, Plot) else {"plot__in": place.plots.values("pk")}


def trend(cooperative: Cooperative, place: Place, span: Span) -> dict[str, Any]:
    """The context of dashboard/_charts.html. Each list in `chart` has one entry a day, and None for a gap."""
    today = cooperative.today()
    risks: dict[date, DayRisk] = {}
    if isinstance(place, Plot):
        ahead = timedelta(days=OUTLOOK_DAYS - 1 if span.end == today else 0)
        risks = {risk.day: risk for risk in plot_risk(place, span.start, span.end + ahead)}
    days = days_from(span.start, max([span.end, *risks]))

    totals = DailyTotal.objects.filter(**within(place))
    seen = tallies_by_day(totals, span.start, span.end)
    now = [seen.get(day, NO_PHOTOS) for day in days]
    before = _last_season(totals, span, days)
    outbreaks = _open_outbreaks(cooperative, place, span)
    visits = Visit.objects.filter(on__range=(span.start, span.end), **within(place))
    logged = {
        (day, kind): n for day, kind, n in visits.values_list("on", "kind").annotate(Count("pk")).order_by()
    }
    treated = standing_treatments().filter(day__range=(span.start, span.end), **within(place))
    treatments = dict(treated.values_list("day").annotate(Count("pk")).order_by())
    shown = [
        name
        for name in CONDITION_LABELS
        if any(tally.showing(name) for tally in (*now, *before))
        or any(name in risk.favourability for risk in risks.values())
    ]
    past = now[: (span.end - span.start).days + 1]
    week, week_before = Tally.of(past[-7:]), Tally.of(past[-14:-7])
    stages = [stage_on(span.season, day) for day in days]

    chart = {
        "days": [date_format(day, "MONTH_DAY_FORMAT") for day in days],
        "usable": [tally.usable for tally in now],
        "unusable": [tally.photos - tally.usable for tally in now],
        "usableBefore": [tally.usable for tally in before],
        "stages": [stage and Stage(stage).label for stage in stages],
        "visits": [logged.get((day, Visit.Kind.VISIT), 0) for day in days],
        "treatments": [logged.get((day, Visit.Kind.TREATMENT), 0) + treatments.get(day, 0) for day in days],
        "forecast": [day in risks and risks[day].forecast for day in days],
        "conditions": {
            name: {
                "share": [_percent(tally.share(name)) for tally in now],
                "showing": [tally.showing(name) for tally in now],
                "before": [_percent(tally.share(name)) for tally in before],
                "outbreaks": [outbreaks[name, day] for day in days],
                "weather": [
                    _percent(risks[day].favourability.get(name)) if day in risks else None for day in days
                ],
            }
            for name in CONDITION_LABELS
        },
    }
    return {
        "chart": chart,
        "span": span,
        "has_usable": any(tally.usable for tally in now),
        "panels": [
            (name, CONDITION_LABELS[name], _percent(week.share(name)), _percent(week_before.share(name)))
            for name in shown
        ],
        "by_day": [
            (day, _cells([*tally[: len(COUNTS)], *map(tally.showing, shown)]))
            for day, tally in reversed(seen.items())
        ],
        "usable": sum(tally.usable for tally in now),
        "has_chart": bool(seen or risks or outbreaks or logged),
        "has_before": any(tally.usable for tally in before),
        "has_weather": bool(risks),
        "weather_credit": bool(risks) and needs_credit(cooperative),
    }


def _cells(counts: list[Any]) -> SafeString:
    """A year has thousands, and a template would take ten times as long over each."""
    return SafeString("".join(f"<td>{count:d}</td>" for count in counts))


def _percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 1)


def _last_season(totals: QuerySet[DailyTotal], span: Span, days: list[date]) -> list[Tally]:
    if span.earlier is None:
        return [NO_PHOTOS] * len(days)
    start, end, shift = span.earlier
    seen = tallies_by_day(totals, max(start, days[0] - shift), min(end, days[-1] - shift))
    return [seen.get(day - shift, NO_PHOTOS) for day in days]


def _open_outbreaks(cooperative: Cooperative, place: Place, span: Span) -> Counter[tuple[str, date]]:
    outbreaks = real_outbreaks().filter(
        open_during(*bounds(cooperative, span.start, span.end)), **within(place)
    )
    counts: Counter[tuple[str, date]] = Counter()
    for condition, opened_at, closed_at in outbreaks.values_list("condition", "opened_at", "closed_at"):
        last = min(cooperative.day_of(closed_at), span.end) if closed_at else span.end
        counts.update(
            (condition, day) for day in days_from(max(cooperative.day_of(opened_at), span.start), last)
        )
    return counts

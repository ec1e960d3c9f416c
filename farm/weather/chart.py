"""The weather as a chart with a column a day, and under it the days that favour each disease."""

from datetime import date, timedelta
from typing import NamedTuple

from django.utils.translation import get_language, gettext

from farm.models.land import Season
from farm.models.weather import WeatherDay
from farm.weather.risk import CONDITIONS, CropDates, Level, crop_risk, level
from paddyrules.catalogue import condition_name

# Heights are percentages from the top of a cell, which leave room for the number above the mark.
LINE_TOP, LINE_FOOT, BAR_ROOM = 36, 90, 62
FULL_BAR_MM = 20
FULL_LINE_DEGREES = 6


class Column(NamedTuple):
    day: date
    weather: WeatherDay | None
    dot: float = 0
    left: float | None = None  # where the temperature's line leaves the cell
    right: float | None = None
    bar: float = 100

    @property
    def weekday(self) -> str:
        """Django's own short names are too long for a column in Vietnamese."""
        return gettext("Mon Tue Wed Thu Fri Sat Sun").split()[self.day.weekday()]


class Chart(NamedTuple):
    today: date
    columns: list[Column]
    risks: list[tuple[str, list[tuple[date, Level | None]]]]  # None is "not rated"


def day_chart(today: date, first: int, last: int) -> Chart | None:
    """From `first` to `last` days after today. A day's risk is that of the crop it favours most."""
    days = [today + timedelta(days=offset) for offset in range(first, last + 1)]
    known = {row.day: row for row in WeatherDay.objects.filter(day__range=(days[0], days[-1]))}
    if not known:
        return None
    warmest = max(row.temperature for row in known.values())
    spread = max(warmest - min(row.temperature for row in known.values()), FULL_LINE_DEGREES)
    wettest = max(FULL_BAR_MM, *(row.rain for row in known.values()))
    dots = {
        day: round(LINE_TOP + (LINE_FOOT - LINE_TOP) * (warmest - row.temperature) / spread)
        for day, row in known.items()
    }

    def column(day: date) -> Column:
        if day not in known:
            return Column(day, None)
        beside = [dots.get(day + timedelta(days=step)) for step in (-1, 1)]
        left, right = (None if dot is None else (dot + dots[day]) / 2 for dot in beside)
        return Column(day, known[day], dots[day], left, right, 100 - BAR_ROOM * known[day].rain / wettest)

    highest: dict[str, dict[date, float]] = {name: {} for name in CONDITIONS}
    growing = Season.objects.filter(harvested_on=None, plot__archived_at=None)
    for dates in (
        growing.exclude(sown_on=None, transplanted_on=None).values_list(*CropDates._fields).distinct()
    ):
        for risk in crop_risk(CropDates(*dates), list(known.values())):
            for name, value in risk.favourability.items():
                highest[name][risk.day] = max(value, highest[name].get(risk.day, 0))
    risks = [
        (
            condition_name(name, get_language()),
            [(day, level(by_day[day]) if day in by_day else None) for day in days],
        )
        for name, by_day in highest.items()
        if by_day
    ]
    return Chart(today, [column(day) for day in days], risks)

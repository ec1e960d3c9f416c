"""How far the weather favours each disease on a plot. This says nothing of what cameras saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from statistics import fmean
from typing import NamedTuple

from django.db import models
from django.utils.translation import pgettext_lazy

from farm.land.growth import RIPENING_DAYS, SEEDLING_DAYS
from farm.models.cooperative import Cooperative
from farm.models.land import Plot, Season
from farm.models.weather import Source, WeatherDay
from farm.weather.epirice import (
    DISEASES,
    LAST_AGE,
    PANICLE_DISEASES,
    DailyWeather,
    favourability,
    weather_factor,
)

CONDITIONS = (*DISEASES, *PANICLE_DISEASES)
OUTLOOK_DAYS = 5
# A day is wholly wet or dry, so a level from one or two would swing between Low and High.
FEWEST_DAYS = 3
# EPIRICE has no alert levels. These bands only put its numbers into words.
MODERATE_FROM = 0.2
HIGH_FROM = 0.5


class Level(models.TextChoices):
    LOW = "low", pgettext_lazy("weather risk", "Low")
    MODERATE = "moderate", pgettext_lazy("weather risk", "Moderate")
    HIGH = "high", pgettext_lazy("weather risk", "High")


@dataclass(frozen=True)
class DayRisk:
    day: date
    forecast: bool
    favourability: dict[str, float]  # only of the conditions that are rated at the crop's age


class CropDates(NamedTuple):
    """Named as a season's columns."""

    sown_on: date | None
    transplanted_on: date | None
    duration_days: int

    @property
    def established(self) -> date:
        return self.transplanted_on or self.sown_on or date.max

    @property
    def flowering(self) -> date:
        sown = self.sown_on or self.established - timedelta(days=SEEDLING_DAYS)
        return sown + timedelta(days=self.duration_days - RIPENING_DAYS)


def level(value: float) -> Level:
    return Level.HIGH if value >= HIGH_FROM else Level.MODERATE if value >= MODERATE_FROM else Level.LOW


def plot_risk(plot: Plot, start: date, end: date) -> list[DayRisk]:
    """The days from `start` to `end` that have weather and a crop of known age."""
    days = list(WeatherDay.objects.filter(cooperative_id=plot.cooperative_id, day__range=(start, end)))
    risks = {
        risk.day: risk
        for season in Season.objects.filter(plot=plot).order_by("started_on", "pk")
        if season.established_on
        for risk in crop_risk(CropDates(season.sown_on, season.transplanted_on, season.duration_days), days)
        if risk.day <= (season.harvested_on or date.max)
    }
    return [risks[day] for day in sorted(risks)]


def outlook_days(known: Sequence[WeatherDay], day: date) -> list[WeatherDay]:
    """The days from `day` on. A station has none to give, so failing those, the days just before it."""
    coming = [row for row in known if 0 <= (row.day - day).days < OUTLOOK_DAYS]
    recent = [row for row in known if 0 < (day - row.day).days <= OUTLOOK_DAYS]
    return next((rows for rows in (coming, recent) if len(rows) >= FEWEST_DAYS), [])


def outlook_by_plot(
    cooperative: Cooperative, day: date, plot: Plot | None = None
) -> dict[int, dict[str, float]]:
    """Mean favourability over `outlook_days`, by plot id. Whatever is not rated is left out."""
    span = timedelta(days=OUTLOOK_DAYS)
    known = list(WeatherDay.objects.filter(cooperative=cooperative, day__range=(day - span, day + span)))
    if not (weather := outlook_days(known, day)):
        return {}
    seasons = Season.objects.filter(cooperative=cooperative, plot__archived_at=None)
    growing = seasons.exclude(harvested_on__lte=day).exclude(sown_on=None, transplanted_on=None)
    if plot:
        growing = growing.filter(plot=plot)
    outlook = cache(lambda *dates: mean_risk(crop_risk(CropDates(*dates), weather)))
    # Where a later crop follows within the period, the earlier one answers for it.
    rows = growing.order_by("-started_on").values_list("plot_id", *CropDates._fields)
    return {plot_id: mean for plot_id, *dates in rows if (mean := outlook(*dates))}


def crop_risk(crop: CropDates, days: Sequence[WeatherDay]) -> list[DayRisk]:
    return [DayRisk(row.day, row.forecast, rated) for row in days if (rated := _rate(crop, as_input(row)))]


def _rate(crop: CropDates, weather: DailyWeather) -> dict[str, float]:
    """What no model covers at this age is left out, since zero would read as safe."""
    rated = {}
    if 0 <= (age := (weather.day - crop.established).days) <= LAST_AGE:
        rated = {name: favourability(disease, age, weather) for name, disease in DISEASES.items()}
    for name, panicle in PANICLE_DISEASES.items():
        first, last = panicle.days_from_flowering
        if first <= (weather.day - crop.flowering).days <= last:
            rated[name] = weather_factor(DISEASES[panicle.weather_of], weather)
    return rated


def mean_risk(risks: Sequence[DayRisk]) -> dict[str, float]:
    """Of each condition that has enough days to say."""
    rated = {name: [r.favourability[name] for r in risks if name in r.favourability] for name in CONDITIONS}
    return {name: fmean(values) for name, values in rated.items() if len(values) >= FEWEST_DAYS}


def as_input(row: WeatherDay) -> DailyWeather:
    return DailyWeather(row.day, row.temperature, row.humidity, row.rain, row.humidity_max)


def needs_credit(cooperative: Cooperative) -> bool:
    """Open-Meteo's licence asks for a link wherever its data is shown."""
    return WeatherDay.objects.filter(cooperative=cooperative, source=Source.OPEN_METEO).exists()

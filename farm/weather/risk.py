"""How far the weather favours each disease on a plot. This says nothing of what cameras saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from statistics import fmean

from django.db import models
from django.utils.translation import pgettext_lazy

from farm.models.cooperative import Cooperative
from farm.models.land import Plot, Season
from farm.models.weather import Source, WeatherDay
from farm.weather.epirice import DISEASES, LAST_AGE, DailyWeather, favourability

CONDITIONS = tuple(DISEASES)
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
    favourability: dict[str, float]


def level(value: float) -> Level:
    return Level.HIGH if value >= HIGH_FROM else Level.MODERATE if value >= MODERATE_FROM else Level.LOW


def plot_risk(plot: Plot, start: date, end: date) -> list[DayRisk]:
    """The days from `start` to `end` that have weather and a crop of known age."""
    days = list(WeatherDay.objects.filter(cooperative_id=plot.cooperative_id, day__range=(start, end)))
    risks = {
        risk.day: risk
        for season in Season.objects.filter(plot=plot).order_by("started_on", "pk")
        if season.established_on
        for risk in crop_risk(season.established_on, days)
        if risk.day <= (season.harvested_on or date.max)
    }
    return [risks[day] for day in sorted(risks)]


def outlook_by_plot(cooperative: Cooperative, day: date) -> dict[int, dict[str, float]]:
    """Mean favourability over the days from `day`, by plot id. Plots with no answer are left out."""
    period = (day, day + timedelta(days=OUTLOOK_DAYS - 1))
    weather = list(WeatherDay.objects.filter(cooperative=cooperative, day__range=period))
    if not weather:
        return {}
    seasons = Season.objects.filter(cooperative=cooperative, plot__archived_at=None)
    growing = seasons.exclude(harvested_on__lte=day).exclude(sown_on=None, transplanted_on=None)
    outlook = cache(lambda established: mean_risk(crop_risk(established, weather)))
    # Where a later crop follows within the period, the earlier one answers for it.
    rows = growing.order_by("-started_on").values_list("plot_id", "transplanted_on", "sown_on")
    return {plot_id: mean for plot_id, transplanted, sown in rows if (mean := outlook(transplanted or sown))}


def crop_risk(established: date, days: Sequence[WeatherDay]) -> list[DayRisk]:
    """EPIRICE covers a crop's first 120 days. Later ones are left out, since zero would read as safe."""
    return [
        DayRisk(
            row.day,
            row.forecast,
            {name: favourability(disease, age, as_input(row)) for name, disease in DISEASES.items()},
        )
        for row in days
        if 0 <= (age := (row.day - established).days) <= LAST_AGE
    ]


def mean_risk(risks: Sequence[DayRisk]) -> dict[str, float]:
    """Empty if there are too few days to say."""
    if len(risks) < FEWEST_DAYS:
        return {}
    return {name: fmean(risk.favourability[name] for risk in risks) for name in CONDITIONS}


def as_input(row: WeatherDay) -> DailyWeather:
    return DailyWeather(row.day, row.temperature, row.humidity, row.rain)


def needs_credit(cooperative: Cooperative) -> bool:
    """Open-Meteo's licence asks for a link wherever its data is shown."""
    return WeatherDay.objects.filter(cooperative=cooperative, source=Source.OPEN_METEO).exists()

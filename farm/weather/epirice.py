"""EPIRICE (Savary and others, 2012, doi:10.1016/j.cropro.2011.11.009).

Each disease's parameters are in its catalogue entry.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from paddyrules.catalogue import CATALOGUE

LAST_AGE = 120
WET_HUMIDITY = 90
WET_RAIN = 5
GROWTH_RATE = 0.1
SENESCENCE_RATE = 0.01


@dataclass(frozen=True)
class DailyWeather:
    """Mean temperature in °C, mean relative humidity in percent, and rain in millimetres."""

    day: date
    temperature: float
    humidity: float
    rain: float
    humidity_max: float | None = None

    @property
    def is_wet(self) -> bool:
        """The model's authors judge by the highest humidity. The mean stands in where that is not known."""
        return max(self.humidity, self.humidity_max or 0) >= WET_HUMIDITY or self.rain >= WET_RAIN


@dataclass(frozen=True)
class Curve:
    """Straight lines between the points, and zero outside them."""

    points: Sequence[float]
    values: Sequence[float]

    def at(self, point: float) -> float:
        return float(np.interp(point, self.points, self.values, left=0, right=0))


@dataclass(frozen=True)
class Disease:
    onset_day: int
    first_sites: int
    most_sites: int
    best_rate: float
    latent_days: int
    infectious_days: int
    aggregation: int
    by_temperature: Curve
    by_age: Curve


def _disease(entry: Mapping[str, Any]) -> Disease:
    curves = {name: Curve(**entry[name]) for name in ("by_temperature", "by_age")}
    return Disease(**{**entry, **curves})


@dataclass(frozen=True)
class PanicleDisease:
    """It likes the weather of a leaf disease, whose age factor is for leaves and would hide it."""

    weather_of: str
    days_from_flowering: Sequence[int]  # the first and the last on which the crop is open to it


_ENTRIES = {key: entry.epirice for key, entry in CATALOGUE.items() if entry.epirice}
DISEASES = {key: _disease(entry) for key, entry in _ENTRIES.items() if "weather_of" not in entry}
PANICLE_DISEASES = {key: PanicleDisease(**entry) for key, entry in _ENTRIES.items() if key not in DISEASES}


def weather_factor(disease: Disease, weather: DailyWeather) -> float:
    return disease.by_temperature.at(weather.temperature) if weather.is_wet else 0.0


def favourability(disease: Disease, age: int, weather: DailyWeather) -> float:
    """The day's infection rate as a share of the highest, for a crop `age` days after establishment."""
    return disease.by_age.at(age) * weather_factor(disease, weather)


def simulate(disease: Disease, days: Sequence[DailyWeather]) -> list[float]:
    """The diseased share of an unprotected, susceptible crop on each of these unbroken days.

    The first day is that of crop establishment.
    """
    healthy = float(disease.first_sites)
    infections: list[float] = []
    intensity = []
    for age, weather in enumerate(days[:LAST_AGE]):
        latent_from = max(age - disease.latent_days - 1, 0)
        leaving = age - disease.latent_days - disease.infectious_days - 2
        diseased = sum(infections)
        infectious = sum(infections[max(leaving, 0) : latent_from])
        removed = sum(infections[: max(leaving, 0)])
        intensity.append((diseased - removed) / (healthy + diseased - removed))
        if age + 1 == disease.onset_day:
            new = 1.0
        else:
            rate = disease.best_rate * favourability(disease, age, weather)
            new = infectious * rate * (healthy / (healthy + diseased)) ** disease.aggregation
        infections.append(new)
        growth = GROWTH_RATE * healthy * (1 - (healthy + diseased) / disease.most_sites)
        senescence = SENESCENCE_RATE * healthy + (infections[leaving] if leaving >= 0 else 0)
        # The published equations let a crop that is overrun go below no healthy sites.
        healthy = max(healthy + growth - new - senescence, 1e-9)
    return intensity

"""EPIRICE (Savary and others, 2012, doi:10.1016/j.cropro.2011.11.009).

The paper prints 25 °C as the optimum for blast. That is a misprint for 20 °C, which is used here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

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


DISEASES = {
    "leaf_blast": Disease(
        onset_day=15,
        first_sites=600,
        most_sites=30_000,
        best_rate=1.14,
        latent_days=5,
        infectious_days=20,
        aggregation=1,
        by_temperature=Curve(range(10, 46, 5), (0, 0.5, 1, 0.6, 0.2, 0.05, 0.01, 0)),
        by_age=Curve(
            (*range(0, 91, 5), LAST_AGE),
            (
                *(1, 1, 1, 0.9, 0.8, 0.7, 0.64, 0.59, 0.53, 0.43),
                *(0.32, 0.22, 0.16, 0.09, 0.03, 0.02, 0.02, 0.02, 0.01, 0.01),
            ),
        ),
    ),
    "brown_spot": Disease(
        onset_day=20,
        first_sites=600,
        most_sites=100_000,
        best_rate=0.61,
        latent_days=6,
        infectious_days=19,
        aggregation=1,
        by_temperature=Curve(range(15, 41, 5), (0, 0.06, 1, 0.85, 0.16, 0)),
        by_age=Curve(range(0, 121, 20), (0.35, 0.35, 0.35, 0.47, 0.59, 0.71, 1)),
    ),
    "bacterial_blight": Disease(
        onset_day=20,
        first_sites=100,
        most_sites=3_200,
        best_rate=0.87,
        latent_days=5,
        infectious_days=30,
        aggregation=4,
        by_temperature=Curve(range(16, 41, 3), (0, 0.29, 0.44, 0.9, 0.9, 1, 0.88, 0.01, 0)),
        by_age=Curve((*range(0, 61, 10), LAST_AGE), (1, 1, 1, 0.9, 0.62, 0.43, 0.41, 0.41)),
    ),
}


def favourability(disease: Disease, age: int, weather: DailyWeather) -> float:
    """The day's infection rate as a share of the highest, for a crop `age` days after establishment."""
    if weather.humidity < WET_HUMIDITY and weather.rain < WET_RAIN:
        return 0.0
    return disease.by_age.at(age) * disease.by_temperature.at(weather.temperature)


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

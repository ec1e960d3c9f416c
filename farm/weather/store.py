"""Keeping a cooperative's weather."""

from collections.abc import Iterable

from django.db import transaction

from farm.models.cooperative import Cooperative
from farm.models.weather import Source, WeatherDay
from farm.weather.epirice import DailyWeather


@transaction.atomic
def save_days(cooperative: Cooperative, days: Iterable[DailyWeather], source: Source) -> None:
    """Newer values replace older, except that a model never replaces what a station measured."""
    if source != Source.STATION:
        station = WeatherDay.objects.filter(cooperative=cooperative, source=Source.STATION, forecast=False)
        measured = set(station.values_list("day", flat=True))
        days = [weather for weather in days if weather.day not in measured]
    today = cooperative.today()
    WeatherDay.objects.bulk_create(
        [
            WeatherDay(cooperative=cooperative, source=source, forecast=weather.day >= today, **vars(weather))
            for weather in days
        ],
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["cooperative", "day"],
        update_fields=["temperature", "humidity", "humidity_max", "rain", "source", "forecast"],
    )

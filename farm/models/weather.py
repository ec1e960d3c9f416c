from django.db import models
from django.utils.translation import gettext_lazy as _

from farm.models.base import Leased, TenantModel


class Source(models.TextChoices):
    STATION = "station", _("Station file")
    OPEN_METEO = "open_meteo", "Open-Meteo"


class WeatherDay(TenantModel):
    """One series serves a whole cooperative, whose plots lie closer together than a forecast's grid."""

    day = models.DateField()
    temperature = models.FloatField()  # mean, °C
    humidity = models.FloatField()  # mean, percent
    humidity_max = models.FloatField(null=True)
    rain = models.FloatField()  # millimetres
    source = models.CharField(max_length=10, choices=Source.choices)
    forecast = models.BooleanField(default=False)  # the day had not ended when the row was written

    class Meta:
        ordering = ["day"]
        constraints = [models.UniqueConstraint(fields=["cooperative", "day"], name="one_weather_a_day")]

    def __str__(self) -> str:
        return self.day.isoformat()


class FeedProblem(models.TextChoices):
    NO_PLOTS = "no_plots", _("There is no plot yet to fetch the weather for.")
    UNREACHABLE = "unreachable", _("Open-Meteo could not be reached.")
    REFUSED = "refused", _("Open-Meteo refused the request.")
    UNREADABLE = "unreadable", _("The answer from Open-Meteo held no usable weather.")


class WeatherFeed(Leased):
    """Exists while a cooperative has Open-Meteo turned on."""

    fetched_at = models.DateTimeField(null=True)
    problem = models.CharField(max_length=12, choices=FeedProblem.choices, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["cooperative"], name="one_weather_feed")]

    def __str__(self) -> str:
        return str(self.cooperative)

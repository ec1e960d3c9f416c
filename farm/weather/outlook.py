"""What the weather page says of a cooperative's crops, grouped by the day they were established."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from django.db.models import Count, Sum
from django.db.models.functions import Coalesce

from farm.models.land import Season
from farm.models.weather import WeatherDay
from farm.weather.epirice import DISEASES, LAST_AGE, simulate
from farm.weather.risk import FEWEST_DAYS, OUTLOOK_DAYS, as_input, crop_risk, mean_risk


@dataclass
class Crop:
    established: date
    plots: int
    hectares: float
    favourability: dict[str, float]
    history: list[WeatherDay]

    @cached_property
    def potential(self) -> dict[str, float]:
        """The share of an unprotected, susceptible crop that EPIRICE has diseased by now.

        Empty if a day's weather is missing, because one wet day can change the whole course.
        """
        if not self.history or (self.history[-1].day - self.established).days + 1 != len(self.history):
            return {}
        days = [as_input(row) for row in self.history]
        return {name: simulate(disease, days)[-1] for name, disease in DISEASES.items()}


@dataclass
class Outlook:
    days: list[WeatherDay]
    looks_ahead: bool
    crops: list[Crop]


def outlook(today: date) -> Outlook:
    """For the coming days. A station has none to give, so failing those, for the days just past."""
    span = timedelta(days=OUTLOOK_DAYS)
    known = list(WeatherDay.objects.filter(day__gte=today - timedelta(days=LAST_AGE), day__lt=today + span))
    past = [row for row in known if row.day < today]
    coming = known[len(past) :]
    recent = [row for row in past if row.day >= today - span]
    days = next((rows for rows in (coming, recent) if len(rows) >= FEWEST_DAYS), [])
    groups = (
        Season.objects.filter(harvested_on=None, plot__archived_at=None)
        .annotate(established=Coalesce("transplanted_on", "sown_on"))
        .exclude(established=None)
        .values("established")
        .annotate(plots=Count("pk"), hectares=Sum("plot__hectares"))
        .order_by("-established")
    )
    crops = [
        Crop(
            **group,
            favourability=mean_risk(crop_risk(group["established"], days)),
            history=[row for row in past if row.day >= group["established"]] if days else [],
        )
        for group in groups
    ]
    return Outlook(days, days is coming, crops)

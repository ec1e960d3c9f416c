"""What the weather page says of a cooperative's crops, grouped by their dates."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from django.db.models import Count, Sum
from django.db.models.functions import Coalesce

from farm.models.land import Season
from farm.models.weather import WeatherDay
from farm.weather.epirice import DISEASES, LAST_AGE, simulate
from farm.weather.risk import OUTLOOK_DAYS, CropDates, as_input, crop_risk, mean_risk, outlook_days


@dataclass
class Crop:
    established: date
    flowering: date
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
    period = (today - timedelta(days=LAST_AGE), today + timedelta(days=OUTLOOK_DAYS))
    known = list(WeatherDay.objects.filter(day__range=period))
    days = outlook_days(known, today)
    groups = (
        Season.objects.filter(harvested_on=None, plot__archived_at=None)
        .exclude(sown_on=None, transplanted_on=None)
        .values_list(*CropDates._fields)
        .annotate(Count("pk"), Sum("plot__hectares"))
        .order_by(Coalesce("transplanted_on", "sown_on").desc(), "duration_days", "sown_on")
    )
    crops = []
    for *columns, plots, hectares in groups:
        dates = CropDates(*columns)
        history = [row for row in known if days and dates.established <= row.day < today]
        risk = mean_risk(crop_risk(dates, days))
        crops.append(Crop(dates.established, dates.flowering, plots, hectares, risk, history))
    return Outlook(days, bool(days) and days[0].day >= today, crops)

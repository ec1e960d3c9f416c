"""The weather page, and its two sources."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.views.decorators.http import require_POST

from farm.access import MemberRequest, requires
from farm.models.land import Season
from farm.models.people import Right
from farm.models.weather import WeatherDay, WeatherFeed
from farm.weather import openmeteo
from farm.weather.chart import day_chart
from farm.weather.outlook import Crop, outlook
from farm.weather.risk import CONDITIONS, level, needs_credit
from paddyrules.catalogue import condition_name


@requires(Right.VIEW)
def weather(request: MemberRequest) -> HttpResponse:
    today = request.cooperative.today()
    view = outlook(today)
    page = Paginator(view.crops, 15).get_page(request.GET.get("page"))
    undated = Season.objects.filter(
        harvested_on=None, plot__archived_at=None, sown_on=None, transplanted_on=None
    )
    context = {
        "outlook": view,
        "summary": [_summary(condition, view.crops) for condition in CONDITIONS],
        "is_rated": any(crop.favourability for crop in view.crops),
        "page": page,
        "rows": [(crop, [_cell(crop, condition) for condition in CONDITIONS]) for crop in page],
        "undated": undated.count(),
        "chart": day_chart(today, -7, 6) if view.looks_ahead else day_chart(today, -13, 0),
        "last": WeatherDay.objects.last(),
        "feed": WeatherFeed.objects.first(),
        "needs_credit": needs_credit(request.cooperative),
    }
    return render(request, "farm/weather.html", context)


def _summary(condition: str, crops: list[Crop]) -> dict[str, Any]:
    """The highest level that any crop has, and on how many plots."""
    rated = [(crop.favourability[condition], crop.plots) for crop in crops if condition in crop.favourability]
    highest = level(max(rated)[0]) if rated else None
    return {
        "name": condition_name(condition, get_language()),
        "level": highest,
        "plots": sum(plots for value, plots in rated if level(value) == highest),
    }


def _cell(crop: Crop, condition: str) -> dict[str, Any] | None:
    if condition not in crop.favourability:
        return None
    potential = crop.potential[condition] * 100 if condition in crop.potential else None
    return {"level": level(crop.favourability[condition]), "potential": potential}


@requires(Right.ADMINISTER)
@require_POST
def open_meteo(request: MemberRequest) -> HttpResponse:
    openmeteo.turn(request.member, "on" in request.POST)
    return redirect("farm:weather", request.cooperative.slug)

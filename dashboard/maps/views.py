"""The map page, and the data that it fetches: outlines once, and states for each day of the slider."""

import json
from datetime import date, timedelta

from django import forms
from django.core.exceptions import BadRequest
from django.db.models import Count, Max, TextField
from django.db.models.functions import Cast
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.formats import date_format
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import etag

from alerts.overview.periods import DayField
from alerts.overview.states import RECENT_DAYS, bounds, open_during, real_outbreaks, survey
from dashboard.legend import NO_WEATHER, STATES, WEATHER
from dashboard.maps.setup import map_setup
from detection.models import DailyTotal
from detection.names import CONDITION_LABELS
from devices import fleet
from devices.models.nodes import Node
from farm.access import MemberRequest, requires
from farm.models.land import Field, Plot
from farm.models.people import Right
from farm.weather import risk
from paddyvision.labels import CONDITIONS

REPLAY_DAYS = 180
WEATHER_LAYERS = {f"weather-{condition}": condition for condition in risk.CONDITIONS}


class LayerForm(forms.Form):
    day = DayField(required=False)
    layer = forms.ChoiceField(choices=[(key, key) for key in (*CONDITIONS, *WEATHER_LAYERS)], required=False)


def _asked(request: MemberRequest) -> tuple[date, str]:
    form = LayerForm(request.GET)
    if not form.is_valid():
        raise BadRequest(form.errors.as_text())
    today = request.cooperative.today()
    return min(form.cleaned_data["day"] or today, today), form.cleaned_data["layer"]


@requires(Right.VIEW)
def page(request: MemberRequest) -> HttpResponse:
    today = request.cooperative.today()
    earliest = today - timedelta(days=REPLAY_DAYS)
    photographed = DailyTotal.objects.filter(day__gte=earliest).order_by("day").values_list("day", flat=True)
    span = max((today - (photographed.first() or today)).days, RECENT_DAYS)
    days = [today - timedelta(days=back) for back in range(span, -1, -1)]
    context = {
        "has_plots": Plot.objects.filter(archived_at=None).exists(),
        "map_setup": map_setup(request.cooperative),
        "days": [(day.isoformat(), date_format(day)) for day in days],
        "last_day": span,
        "fields": list(Field.objects.values_list("pk", "name")),
        "conditions": [(name, CONDITION_LABELS[name]) for name in CONDITIONS],
        "weather_layers": [(key, CONDITION_LABELS[name]) for key, name in WEATHER_LAYERS.items()],
        "states": STATES.values(),
        "levels": WEATHER.values(),
        "outlook_days": risk.OUTLOOK_DAYS,
        "weather_credit": risk.needs_credit(request.cooperative),
    }
    return render(request, "dashboard/map.html", context)


def _outlines_version(request: MemberRequest) -> str:
    found = Plot.objects.aggregate(count=Count("pk"), changed=Max("updated_at"))
    return f"{found['count']}-{found['changed'] and found['changed'].timestamp()}"


@requires(Right.VIEW)
@cache_control(private=True, no_cache=True)
@gzip_page
@etag(_outlines_version)
def outlines(request: MemberRequest) -> HttpResponse:
    # Boundaries pass through as text. Parsing and writing them again would take most of the time.
    plots = Plot.objects.filter(archived_at=None).annotate(text=Cast("boundary", TextField()))
    features = ",".join(
        f'{{"type":"Feature","id":{pk},"geometry":{boundary},'
        f'"properties":{{"code":{json.dumps(code)},"field":{field},"centre":[{lon},{lat}]}}}}'
        for pk, code, field, lon, lat, boundary in plots.values_list(
            "pk", "code", "field", "longitude", "latitude", "text"
        )
    )
    body = f'{{"type":"FeatureCollection","features":[{features}]}}'
    return HttpResponse(body, content_type="application/geo+json")


@requires(Right.VIEW)
@gzip_page
def states(request: MemberRequest) -> HttpResponse:
    day, layer = _asked(request)
    found: dict[int, str]
    if condition := WEATHER_LAYERS.get(layer):
        outlook = risk.outlook_by_plot(request.cooperative, day)
        found = dict.fromkeys(Plot.objects.filter(archived_at=None).values_list("pk", flat=True), NO_WEATHER)
        found |= {
            plot_id: risk.level(risks[condition]) for plot_id, risks in outlook.items() if condition in risks
        }
    else:
        found = {plot.id: plot.state(layer) for plot in survey(request.cooperative, day)}
    return JsonResponse({"day": day, "plots": found})


@requires(Right.VIEW)
@gzip_page
def nodes(request: MemberRequest) -> HttpResponse:
    placed = fleet.with_state(Node.objects.filter(retired_at=None)).filter(plot_id__isnull=False)
    return JsonResponse({"nodes": list(placed.values("id", "name", "state", "latitude", "longitude"))})


@requires(Right.VIEW)
def popup(request: MemberRequest, plot_id: int) -> HttpResponse:
    plot = get_object_or_404(Plot.objects.select_related("field"), pk=plot_id)
    day, _layer = _asked(request)
    [standing] = survey(request.cooperative, day, [plot.pk])
    midnight = bounds(request.cooperative, day, day)[1]
    outbreaks = real_outbreaks().filter(open_during(midnight, midnight), plot=plot)
    context = {"plot": plot, "standing": standing, "outbreaks": outbreaks}
    return render(request, "dashboard/_popup.html", context)

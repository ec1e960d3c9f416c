"""The map page, and the data that it fetches: states for each day of the slider, and the cameras."""

from collections import defaultdict
from datetime import date, timedelta
from typing import Any, cast

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.formats import date_format

from alerts.overview.epidemics import Epidemic, open_epidemics
from alerts.overview.periods import DayField
from alerts.overview.states import RECENT_DAYS, survey
from dashboard.legend import CONFIRMED, LOOKS, UNCHECKED, UNKNOWN, WEATHER, shown_state
from dashboard.maps.outlines import TIGHT, steps
from dashboard.maps.setup import map_setup
from dashboard.plots.now import plot_now
from detection.models import DailyTotal
from detection.names import CONDITION_LABELS
from devices import fleet
from devices.models.nodes import Node
from farm.access import MemberRequest, requires
from farm.models.land import Plot
from farm.models.people import Right
from farm.weather import risk
from surveys.problems import Problems

REPLAY_DAYS = 180
MOST_SELECTED = 300  # their ids travel in an address, which the web server limits to 4 kB
MODULES = ("plot-map", "map-tiles", "map-marks", "map-selection", "map-cameras")
WEATHER_LAYERS = {f"weather-{condition}": condition for condition in risk.CONDITIONS}


class LayerForm(forms.Form):
    day = DayField(required=False)
    layer = forms.ChoiceField(required=False)


def _asked(request: MemberRequest) -> tuple[date, str]:
    form = LayerForm(request.GET)
    cast(forms.ChoiceField, form.fields["layer"]).choices = [
        *Problems.current().choices(),
        *WEATHER_LAYERS.items(),
    ]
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
        "today": today,
        "modules": [f"dashboard/{name}.js" for name in MODULES],
        "last_day": span,
        "conditions": Problems.current().choices(),
        "weather_layers": [(key, CONDITION_LABELS[name]) for key, name in WEATHER_LAYERS.items()],
        "looks": LOOKS,
        "most_selected": MOST_SELECTED,
        "levels": WEATHER.values(),
        "outlook_days": risk.OUTLOOK_DAYS,
        "weather_credit": risk.needs_credit(request.cooperative),
    }
    return render(request, "dashboard/map.html", context)


@requires(Right.VIEW)
def states(request: MemberRequest) -> HttpResponse:
    day, layer = _asked(request)
    found: dict[int, str]
    if condition := WEATHER_LAYERS.get(layer):
        outlook = risk.outlook_by_plot(request.cooperative, day)
        found = dict.fromkeys(Plot.objects.filter(archived_at=None).values_list("pk", flat=True), UNKNOWN.key)
        found |= {
            plot_id: risk.level(risks[condition]) for plot_id, risks in outlook.items() if condition in risks
        }
    else:
        found = {plot.id: shown_state(plot, layer) for plot in survey(request.cooperative, day)}
    # Epidemics are known only as they are now.
    epidemics = open_epidemics() if day == request.cooperative.today() else []
    shown = [_marker(epidemic) for epidemic in epidemics if layer in ("", epidemic.first.condition)]
    shown.sort(key=lambda marker: -len(marker["plots"]))
    return JsonResponse({"day": day, "plots": _by_state(found), "epidemics": shown}, json_dumps_params=TIGHT)


def _by_state(found: dict[int, str]) -> dict[str, list[int]]:
    ids = defaultdict(list)
    for plot_id in sorted(found):
        ids[found[plot_id]].append(plot_id)
    return {state: steps(plots) for state, plots in ids.items()}


def _marker(epidemic: Epidemic) -> dict[str, Any]:
    confirmed = any(outbreak.confirmed_at for outbreak in epidemic.outbreaks)
    return {
        "title": epidemic.title,
        "plots": [outbreak.plot_id for outbreak in epidemic.outbreaks],
        "state": (CONFIRMED if confirmed else UNCHECKED).key,
        "url": epidemic.get_absolute_url(),
    }


@requires(Right.VIEW)
def nodes(request: MemberRequest) -> HttpResponse:
    placed = fleet.with_state(Node.objects.filter(retired_at=None)).filter(plot_id__isnull=False)
    return JsonResponse({"nodes": list(placed.values("id", "name", "state", "latitude", "longitude"))})


@requires(Right.VIEW)
def panel(request: MemberRequest, plot_id: int) -> HttpResponse:
    plot = get_object_or_404(Plot.objects.select_related("field"), pk=plot_id)
    day, _layer = _asked(request)
    return render(
        request, "dashboard/_panel.html", {"plot": plot, "now": plot_now(request.member, plot, day)}
    )

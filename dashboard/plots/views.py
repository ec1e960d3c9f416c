from datetime import date, timedelta
from itertools import pairwise
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from alerts.models.farmers import Consent
from alerts.overview.states import survey
from dashboard.contacts import farmers_by_plot
from dashboard.legend import look_of
from dashboard.plots.now import plot_now
from dashboard.plots.timeline import add_pictures, timeline
from dashboard.sketches import Frame, Sketch
from detection.intake.ingest import EARLIEST
from detection.names import CONDITION_LABELS
from devices import fleet
from devices.models.nodes import Node
from farm.access import MemberRequest, requires
from farm.land.growth import crop_age, stage_on, stage_starts
from farm.land.outlines import Outlines
from farm.models.land import Plot, Season
from farm.models.people import Right
from farm.weather import risk

ENTRIES_A_PAGE = 40
NEIGHBOURS_SHOWN = 200


@requires(Right.VIEW)
def page(request: MemberRequest, plot_id: int) -> HttpResponse:
    plot = get_object_or_404(Plot.objects.select_related("field", "hamlet"), pk=plot_id)
    plot.cooperative, today = request.cooperative, request.cooperative.today()
    seasons = list(Season.objects.filter(plot=plot).order_by("started_on", "pk"))
    latest = seasons[-1] if seasons else None
    season = next((one for one in seasons if str(one.pk) == request.GET.get("season")), latest)
    entries = timeline(plot, season, *_span(seasons, season, today))
    shown = Paginator(entries, ENTRIES_A_PAGE).get_page(request.GET.get("page"))
    add_pictures(plot, list(shown))
    coming = risk.outlook_by_plot(request.cooperative, today, plot).get(plot.pk, {})
    farmers = farmers_by_plot(request.member, [plot.pk])[plot.pk]
    nodes = fleet.with_state(Node.objects.filter(retired_at=None)).filter(plot_id=plot.pk)
    context = {
        "plot": plot,
        "now": plot_now(request.member, plot, today),
        "page": shown,
        "seasons": seasons[::-1],
        "season": season,
        "latest": latest,
        "age": season and crop_age(season, today),
        "stage": season and stage_on(season, today),
        "stages": _stage_bar(season, today) if season else [],
        "nodes": [(node, fleet.State(node.state)) for node in nodes],
        "farmers": farmers,
        "warned": any(farmer.consent == Consent.GIVEN for farmer in farmers),
        "outlook": [(CONDITION_LABELS[name], risk.level(value)) for name, value in coming.items()],
        "weather_credit": coming and risk.needs_credit(request.cooperative),
        **_surroundings(request, plot),
    }
    return render(request, "dashboard/plot.html", context)


def _span(seasons: list[Season], season: Season | None, today: date) -> tuple[date, date]:
    """Every day belongs to one season, so that nothing between two crops is hidden."""
    place = seasons.index(season) if season else 0
    start = seasons[place].started_on if place else EARLIEST.date()
    later = seasons[place + 1 :]
    return start, min(later[0].started_on - timedelta(days=1), today) if later else today


def _stage_bar(season: Season, today: date) -> list[dict[str, Any]]:
    if not season.sown_on:
        return []
    end = season.harvested_on or season.sown_on + timedelta(days=season.duration_days)
    return [
        {"stage": stage, "start": start, "days": max(1, (until - start).days), "gone": (today - start).days}
        for (start, stage), (until, _) in pairwise([*stage_starts(season), (end, None)])
    ]


def _surroundings(request: MemberRequest, plot: Plot) -> dict[str, Any]:
    frame = Frame.around(Outlines.of(Plot.objects.filter(pk=plot.pk)), 400, 240, fill=0.36)
    ids = {plot.pk, *frame.plots_in_view().values_list("pk", flat=True)[:NEIGHBOURS_SHOWN]}
    shown = [(near, look_of(near)) for near in survey(request.cooperative, request.cooperative.today(), ids)]
    sketch = Sketch(frame, Outlines.of(Plot.objects.filter(pk__in=ids)), shown)
    return {"sketch": sketch, "states": sketch.key, "own": sketch.path([plot.pk])}

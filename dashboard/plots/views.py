from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from alerts.models.farmers import Consent
from alerts.models.outbreaks import Outbreak, Visit
from alerts.overview.states import survey
from dashboard.contacts import farmers_by_plot
from dashboard.legend import STATES, counted
from dashboard.sketches import Frame, Shape
from dashboard.trends.series import trend
from dashboard.trends.spans import this_season
from detection.models import Photo
from detection.names import CONDITION_LABELS
from devices import fleet
from devices.models.nodes import Node
from farm.access import MemberRequest, requires
from farm.land.growth import crop_age, stage_on
from farm.models.land import Plot, Season
from farm.models.people import Right
from farm.weather import risk
from paddyrules.verdicts import Verdict

PHOTOS_SHOWN = 7
FINDINGS_SHOWN_FOR = timedelta(days=30)
HISTORY_SHOWN = 8
NEIGHBOURS_SHOWN = 200


@requires(Right.VIEW)
def page(request: MemberRequest, plot_id: int) -> HttpResponse:
    plot = get_object_or_404(Plot.objects.select_related("field"), pk=plot_id)
    cooperative, today = request.cooperative, request.cooperative.today()
    seasons = Season.objects.filter(plot=plot)
    season = seasons.order_by("started_on", "pk").last()
    outbreaks = Outbreak.objects.filter(plot=plot).defer("seen").order_by("-opened_at")
    photos = Photo.objects.filter(plot=plot).for_display().order_by("-taken_at")
    latest = list(photos[:PHOTOS_SHOWN])
    # A camera's latest frames may all be clean, and would then push the evidence off the page.
    findings = photos.counted().filter(
        verdict=Verdict.SUSPECTED, taken_at__gt=timezone.now() - FINDINGS_SHOWN_FOR
    )
    coming = risk.outlook_by_plot(cooperative, today, plot).get(plot.pk, {})
    farmers = farmers_by_plot(request.member, [plot.pk])[plot.pk]
    nodes = fleet.with_state(Node.objects.filter(retired_at=None)).filter(plot_id=plot.pk)
    context = {
        "plot": plot,
        "season": season,
        "age": season and crop_age(season, today),
        "stage": season and stage_on(season, today),
        "outbreaks": outbreaks.filter(closed_at=None),
        "past_outbreaks": outbreaks.exclude(closed_at=None)[:HISTORY_SHOWN],
        "visits": Visit.objects.filter(plot=plot)[:HISTORY_SHOWN],
        "photos": latest,
        "findings": findings.exclude(pk__in=[photo.pk for photo in latest])[:PHOTOS_SHOWN],
        "nodes": [(node, fleet.State(node.state)) for node in nodes],
        "farmers": farmers,
        "warned": any(farmer.consent == Consent.GIVEN for farmer in farmers),
        "outlook": [(CONDITION_LABELS[name], risk.level(value)) for name, value in coming.items()],
        "outlook_days": risk.OUTLOOK_DAYS,
        **_surroundings(request, plot),
        **trend(cooperative, plot, this_season(seasons, today)),
    }
    return render(request, "dashboard/plot.html", context)


def _surroundings(request: MemberRequest, plot: Plot) -> dict[str, Any]:
    frame = Frame.around([plot.boundary], 400, 240, fill=0.36)
    boundaries = dict(frame.plots_in_view().values_list("pk", "boundary")[:NEIGHBOURS_SHOWN])
    boundaries[plot.pk] = plot.boundary
    shapes = {
        near.id: Shape.of(near, boundaries[near.id], STATES[near.state()], frame)
        for near in survey(request.cooperative, request.cooperative.today(), list(boundaries))
    }
    return {
        "frame": frame,
        "shapes": shapes.values(),
        "states": counted(shape.look.key for shape in shapes.values()),
        "own": shapes[plot.pk],
        "standing": shapes[plot.pk].plot,
    }

"""One survey: its result, and what a manager may decide on it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from alerts.models.outbreaks import Outbreak
from detection.models import Photo
from farm.access import MemberRequest, requires
from farm.models.people import Right
from paddyrules.catalogue.entries import GRADES, Unit
from surveys import sums, tasks
from surveys.models import Level, Survey, Task, Threshold
from surveys.results import current_counts, standing_treatments
from surveys.treatments import JUDGED_WITHIN, outcomes
from surveys.views.counts import may_change


@requires(Right.VIEW)
def page(request: MemberRequest, survey_id: int) -> HttpResponse:
    survey = get_object_or_404(Survey.objects.select_related("plot", "user"), pk=survey_id)
    about = {"plot": survey.plot_id, "condition": survey.condition}
    current = (
        current_counts(request.cooperative.today(), [survey.plot_id])
        .get(survey.plot_id, {})
        .get(survey.condition)
    )
    near = standing_treatments().filter(
        **about, day__range=(survey.day - JUDGED_WITHIN, survey.day + JUDGED_WITHIN)
    )
    headings = {"examined": _("Examined"), "affected": _("Affected"), "count": _("Count"), "area_m2": "m²"}
    headings |= {f"grade{grade}": _("Grade %(grade)d") % {"grade": grade} for grade in GRADES}
    keys = [key for key in sums.POINT_KEYS if any(key in point for point in survey.points)]
    context = {
        "survey": survey,
        "gauge": _gauge(survey),
        "current": current,
        "outbreak": Outbreak.objects.filter(**about, closed_at=None).first(),
        "recount": tasks.open_tasks().filter(**about, reason=Task.Reason.RECOUNT).first(),
        "outcomes": [o for o in outcomes(list(near)) if survey in (o.before, o.after)],
        "headings": [headings[key] for key in keys],
        "points": [[point.get(key) for key in keys] for point in survey.points],
        "photos": Photo.objects.filter(uuid__in=survey.photos).for_display(),
        "checked": Threshold.objects.filter(condition=survey.condition, unit=survey.unit).exists(),
        "may_change": may_change(request.member, survey),
    }
    return render(request, "surveys/detail.html", context)


def _gauge(survey: Survey) -> dict[str, Any] | None:
    """Places along the bar, in percent of its length."""
    if not (limit := survey.threshold):
        return None
    end = max(3 * limit, 1.05 * survey.high)
    end = min(end, 100) if survey.unit == Unit.PERCENT else end
    edges = [min(edge, end) for edge in (0, limit / 2, limit, 2 * limit, end)]

    def at(value: float) -> str:
        return f"{100 * value / end:.2f}%"

    bands = [
        {
            "level": level,
            "x": at(start),
            "width": at(stop - start),
            "start": start,
            "wide": stop - start > end / 9,
        }
        for level, start, stop in zip(Level, edges, edges[1:], strict=False)
        if stop > start
    ]
    return {"bands": bands, "value": at(survey.value), "low": at(survey.low), "high": at(survey.high)}

"""One survey: its result, and what a manager may decide on it."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from alerts.models.outbreaks import Outbreak
from alerts.outbreaks import deciding, lifecycle
from alerts.outbreaks.counts import follow_counts
from alerts.sending import fates
from alerts.sending.step import Refused, check_first
from detection.models import Photo
from farm.access import MemberRequest, requires
from farm.models.people import Right
from paddyrules.catalogue.entries import GRADES, Unit
from surveys import sums, tasks
from surveys.models import Level, Survey, Task, Threshold
from surveys.results import current_counts, standing_surveys, standing_treatments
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
    outbreak = Outbreak.objects.filter(**about, closed_at=None).first()
    context = {
        "survey": survey,
        "gauge": _gauge(survey),
        "current": current,
        "outbreak": outbreak,
        "reach": outbreak
        and fates.reaches(fates.warnings().filter(outbreak=outbreak), "outbreak")[outbreak.pk],
        "was_real": bool(survey.value or (outbreak and outbreak.confirmed_at)),
        "recount": tasks.open_tasks().filter(**about, reason=Task.Reason.RECOUNT).first(),
        "outcomes": [o for o in outcomes(list(near)) if survey in (o.before, o.after)],
        "headings": [headings[key] for key in keys],
        "points": [[point.get(key) for key in keys] for point in survey.points],
        "photos": Photo.objects.filter(uuid__in=survey.photos).for_display(),
        "checked": Threshold.objects.filter(condition=survey.condition, unit=survey.unit).exists(),
        "may_change": may_change(request.member, survey),
    }
    return render(request, "surveys/detail.html", context)


@requires(Right.MANAGE)
@require_POST
def decide(request: MemberRequest, survey_id: int) -> HttpResponse:
    """Confirms the survey's outbreak, opening it if need be, and goes on to the warning or to its page."""
    survey = get_object_or_404(standing_surveys().select_related("plot"), pk=survey_id)
    back, today = survey.get_absolute_url(), request.cooperative.today()
    try:
        if current_counts(today, [survey.plot_id]).get(survey.plot_id, {}).get(survey.condition) != survey:
            raise Refused(_("This count no longer speaks for the plot, so nothing was changed."))
        with lifecycle.holding(survey.plot_id) as situation:
            follow_counts(situation)  # the worker may not have come to it yet
            outbreak = deciding.open_outbreak(
                survey.plot, survey.condition, survey.problem, user=request.user
            )
            if not outbreak.confirmed_at:
                deciding.confirm([outbreak], request.user)
    except Refused as refusal:
        messages.warning(request, str(refusal))
        return redirect(back)
    if request.POST.get("decision") != "warn":
        return redirect(outbreak)
    done = _("It is confirmed. Nobody was told, since no farmer is listed on these plots or near them.")
    return check_first(
        request,
        lambda: deciding.warn([outbreak], request.user),
        title=_("Warn farmers"),
        back=back,
        done=done,
    )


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

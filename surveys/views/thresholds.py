from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from farm.access import MemberRequest, requires
from farm.models.people import Right
from farm.views.pages import form_page, posted
from paddyrules.languages import in_language
from surveys import thresholds
from surveys.forms.counts import ProblemForm, ThresholdForm
from surveys.models import OwnProblem, Stage
from surveys.models.counts import unit_label
from surveys.problems import Problems


@requires(Right.VIEW)
def index(request: MemberRequest) -> HttpResponse:
    problems = Problems.current()
    rows = [
        {
            "key": key,
            "name": problems.label(key),
            "own": problems.own.get(key),
            "unit": count.unit.value,
            "unit_label": unit_label(key, count.unit),
            "values": [(stage.label, count.thresholds.get(stage)) for stage in Stage],
            "has_any": bool(count.thresholds),
            "source": in_language(count.source, get_language()),
            "edited": problems.edited.get((key, count.unit)),
        }
        for key, entry in problems.entries.items()
        for count in entry.counts
    ]
    unchecked = sum(1 for row in rows if row["has_any"] and not row["edited"])
    return render(
        request, "surveys/thresholds.html", {"rows": rows, "stages": Stage.labels, "unchecked": unchecked}
    )


@requires(Right.MANAGE)
def edit(request: MemberRequest, condition: str, unit: str) -> HttpResponse:
    problems = Problems.current()
    count = problems.entries[condition].count(unit) if condition in problems else None
    if count is None:
        raise Http404
    edited = (condition, unit) in problems.edited
    form = ThresholdForm(posted(request), count, edited=edited)
    if "reset" in request.POST:
        changed = thresholds.reset_thresholds(request.member, condition, unit)
    elif form.is_valid():
        changed = thresholds.set_thresholds(
            request.member, condition, unit, form.by_stage, form.cleaned_data["source"]
        )
    else:
        context = {
            "form": form,
            "title": f"{problems.label(condition)}, {unit_label(condition, unit).strip()}",
            "edited": edited,
            "source": in_language(count.source, get_language()),
        }
        return render(request, "surveys/threshold.html", context)
    messages.success(
        request, _("Saved. Surveys of standing crops that changed level: %(count)d.") % {"count": changed}
    )
    return redirect("surveys:thresholds", request.cooperative.slug)


@requires(Right.MANAGE)
def own_problem(request: MemberRequest, problem_id: int | None = None) -> HttpResponse:
    problem = None if problem_id is None else get_object_or_404(OwnProblem, pk=problem_id)
    form = ProblemForm(posted(request), instance=problem)
    if not form.is_valid():
        return form_page(request, form, _("Change a problem") if problem else _("Add a problem"))
    thresholds.save_problem(request.member, form.instance)
    if problem:
        return redirect("surveys:thresholds", request.cooperative.slug)
    messages.success(request, _("It is added. Give its thresholds now, or leave this page if it has none."))
    return redirect("surveys:threshold", request.cooperative.slug, form.instance.key, form.instance.unit)

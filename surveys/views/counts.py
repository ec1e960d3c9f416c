"""The list of surveys, and typing one in or correcting it."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from farm.access import MemberRequest, requires
from farm.models.land import Plot
from farm.models.people import Member, Right
from farm.views.pages import page_of, posted
from paddyrules.catalogue.entries import Count, Unit
from paddyrules.languages import SOURCE_LANGUAGE, in_language
from surveys import recording, sums, tasks
from surveys.forms.counts import POINTS, CountForm, SubjectForm, SurveyFilter
from surveys.forms.fields import ids_in
from surveys.models import SamplePlot, Survey, Treatment
from surveys.models.counts import unit_label
from surveys.problems import Problems
from surveys.results import plots_over_on, standing_surveys

PAGE = 50


def may_change(member: Member, row: Survey | Treatment) -> bool:
    return member.may(Right.MANAGE) or (member.may(Right.SCOUT) and row.user_id == member.user_id)


@requires(Right.VIEW)
def index(request: MemberRequest) -> HttpResponse:
    today, problems = request.cooperative.today(), Problems.current()
    search = SurveyFilter(request.GET, problems)
    surveys = search.apply(Survey.objects.select_related("plot", "user").defer("plot__boundary", "points"))
    over = plots_over_on(today)
    week = standing_surveys().filter(day__gt=today - timedelta(days=7)).values("plot").distinct()
    context = {
        "search": search,
        "page": page_of(request, surveys.order_by("-day", "-pk"), PAGE),
        "any": Survey.objects.exists(),
        "over": len(over),
        "hectares": sum(Plot.objects.filter(pk__in=over).values_list("hectares", flat=True)),
        "surveyed": week.count(),
        "samples": SamplePlot.objects.filter(plot__archived_at=None).count(),
        "samples_surveyed": SamplePlot.objects.filter(plot__archived_at=None, plot__in=week).count(),
        "unchecked": not problems.edited,
    }
    return render(request, "surveys/list.html", context)


@requires(Right.SCOUT)
def enter(request: MemberRequest) -> HttpResponse:
    problems, asked = Problems.current(), request.GET
    subject = SubjectForm(asked, problems)
    if not subject.is_valid():
        return render(request, "surveys/subject.html", {"form": subject})
    plot, condition = subject.cleaned_data["code"], subject.cleaned_data["condition"]
    entry = problems.entries[condition]
    task_id = next(iter(ids_in(asked, "task")), None)
    unit = asked.get("unit") or (tasks.recount_units().get(task_id, "") if task_id else "")
    count = entry.count(unit) or entry.counts[0]
    initial = {"day": request.cooperative.today(), "examined_1": count.sample}
    form = _grid(request, count, POINTS, initial)
    if form.is_valid():
        survey, _new = recording.record_survey(
            request.member, plot, condition, origin=Survey.Origin.SITE, task_id=task_id, **form.cleaned_data
        )
        messages.success(request, _("The survey is saved."))
        return redirect(survey)
    others = [
        (other.unit.value, unit_label(condition, other.unit)) for other in entry.counts if other is not count
    ]
    return _grid_page(request, form, count, plot=plot, name=problems.label(condition), other_ways=others)


@requires(Right.SCOUT)
def correct(request: MemberRequest, survey_id: int) -> HttpResponse:
    survey = _own(request, survey_id)
    # A sheet may bring a way of counting, or grades, that the catalogue does not list.
    listed = Problems.current().entries[survey.condition].count(survey.unit)
    blank = {SOURCE_LANGUAGE: ""}
    graded = any(key in point for point in survey.points for key in sums.GRADE_KEYS)
    grades = (listed and listed.grades) or ("unnamed" if graded else "")
    count = Count(Unit(survey.unit), blank, listed.how if listed else blank, grades)
    form = _grid(request, count, max(POINTS, len(survey.points)), CountForm.initial_of(survey))
    if form.is_valid():
        recording.correct_survey(request.member, survey, **form.cleaned_data)
        messages.success(request, _("The survey is saved."))
        return redirect(survey)
    return _grid_page(request, form, count, plot=survey.plot, name=survey.title, survey=survey)


def _grid(request: MemberRequest, count: Count, size: int, initial: dict[str, Any]) -> CountForm:
    size = min(max([size, *ids_in(request.POST, "size")]), sums.MOST_POINTS)
    if "more" in request.POST:
        return CountForm(None, count, min(size + POINTS, sums.MOST_POINTS), request.POST.dict())
    return CountForm(posted(request), count, size, initial)


def _grid_page(request: MemberRequest, form: CountForm, count: Count, **context: Any) -> HttpResponse:
    how = in_language(count.how, get_language())
    return render(
        request, "surveys/enter.html", {"form": form, "how": how, "grades": count.grades, **context}
    )


@requires(Right.SCOUT)
@require_POST
def withdraw(request: MemberRequest, survey_id: int) -> HttpResponse:
    survey = _own(request, survey_id)
    recording.withdraw_survey(request.member, survey, withdrawn="restore" not in request.POST)
    return redirect(survey)


def _own(request: MemberRequest, survey_id: int) -> Survey:
    survey = get_object_or_404(Survey.objects.select_related("plot"), pk=survey_id)
    if not may_change(request.member, survey):
        raise PermissionDenied
    return survey

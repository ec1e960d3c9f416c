from collections.abc import Iterator
from statistics import median
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from farm.access import MemberRequest, requires
from farm.imports.spreadsheets import csv_lines
from farm.models.land import Plot, Season, by_code
from farm.models.people import Right
from farm.views.downloads import download
from farm.views.pages import form_page, page_of, posted
from paddyrules.segments import unaccent
from surveys import treatments
from surveys.forms.fields import codes_of, ids_in
from surveys.forms.work import UNLISTED, TreatmentFilter, TreatmentForm
from surveys.models import Task, Treatment
from surveys.problems import Problems
from surveys.results import standing_treatments
from surveys.views.counts import may_change

RECORD_BATCH = 900
PAGE = 50


def _with_plots(rows: QuerySet[Treatment]) -> QuerySet[Treatment]:
    return rows.select_related("plot", "user").defer("plot__boundary")


@requires(Right.VIEW)
def index(request: MemberRequest) -> HttpResponse:
    search = TreatmentFilter(request.GET, Problems.current())
    rows = search.apply(_with_plots(Treatment.objects.order_by("-day", "-pk")))
    page = page_of(request, rows, PAGE)
    context = {
        "search": search,
        "page": page,
        "outcomes": treatments.outcomes(list(page)),
        "clashes": treatments.clashes(request.cooperative.today()),
        "any": standing_treatments().exists(),
    }
    return render(request, "surveys/treatments.html", context)


@requires(Right.VIEW)
def detail(request: MemberRequest, treatment_id: int) -> HttpResponse:
    treatment = get_object_or_404(Treatment, pk=treatment_id)
    rows = list(_with_plots(_batch(treatment)).order_by(*by_code("plot__code")))
    outcomes = treatments.outcomes(rows)
    recount = Task.objects.filter(after_treatment__batch=treatment.batch, state=Task.State.OPEN).first()
    changes = [outcome.change for outcome in outcomes if outcome.change is not None]
    context = {
        "treatment": treatment,
        "outcomes": outcomes,
        "clashes": [] if treatment.withdrawn_at else [outcome for outcome in outcomes if outcome.clash],
        "hectares": sum(row.hectares for row in rows),
        "recount": recount,
        "change": changes and f"{median(changes):+.0f}%",
        "may_change": may_change(request.member, treatment),
    }
    return render(request, "surveys/treatment.html", context)


def _batch(treatment: Treatment) -> QuerySet[Treatment]:
    return Treatment.objects.filter(batch=treatment.batch)


def _own(request: MemberRequest, treatment_id: int) -> Treatment:
    treatment = get_object_or_404(Treatment, pk=treatment_id)
    if not may_change(request.member, treatment):
        raise PermissionDenied
    return treatment


@requires(Right.SCOUT)
def record(request: MemberRequest, treatment_id: int | None = None) -> HttpResponse:
    """With an id, the new record takes the place of that one."""
    old = None if treatment_id is None else _own(request, treatment_id)
    initial: dict[str, Any] = {
        "codes": codes_of(ids_in(request.GET, "plot")),
        "condition": request.GET.get("condition"),
        "day": request.cooperative.today(),
        "recount_days": treatments.RECOUNT_DAYS,
    }
    if old:
        ids, treated, whole = zip(*_batch(old).values_list("plot", "hectares", "plot__hectares"), strict=True)
        initial |= vars(old) | {
            "codes": codes_of(ids),
            "hectares": None if treated == whole else round(sum(treated), 4),
        }
        initial["condition"] = old.condition or UNLISTED
    form = TreatmentForm(posted(request), initial=initial)
    if not form.is_valid():
        intro = _(
            "Record what was done. Whether to treat, and with what, is for the extension officer to advise."
        )
        return form_page(
            request, form, _("Correct a treatment") if old else _("Record a treatment"), intro=intro
        )
    with transaction.atomic():
        if old:
            treatments.withdraw_treatments(request.member, _batch(old))
        rows = treatments.record_treatment(request.member, **form.cleaned_data)
    messages.success(request, _("The treatment is saved."))
    return redirect(rows[0])


@requires(Right.SCOUT)
@require_POST
def withdraw(request: MemberRequest, treatment_id: int) -> HttpResponse:
    treatment = _own(request, treatment_id)
    treatments.withdraw_treatments(request.member, _batch(treatment))
    return redirect(treatment)


@requires(Right.VIEW)
def spray_record(request: MemberRequest) -> HttpResponseBase:
    """Of the season of `?treatment=`, of the latest season of `?plot=`, or else of what the filter finds."""
    rows, name = standing_treatments(), "spray-record"
    season: Season | None = None
    if asked := ids_in(request.GET, "treatment"):
        treatment = get_object_or_404(Treatment, pk=asked[0])
        plot, season = treatment.plot, treatments.outcomes([treatment])[0].season
    elif asked := ids_in(request.GET, "plot"):
        plot = get_object_or_404(Plot, pk=asked[0])
        season = Season.objects.filter(plot=plot).order_by("started_on", "pk").last()
    if asked:
        rows, name = rows.filter(plot=plot), f"{name}-{slugify(unaccent(plot.code))}"
    else:
        rows = TreatmentFilter(request.GET, Problems.current()).apply(rows)
    outcomes = _outcomes(rows)
    if season:
        outcomes, name = (o for o in outcomes if o.season == season), f"{name}-{season.started_on}"
    return download(request, f"{name}.csv", csv_lines(_record_rows(outcomes)))


def _outcomes(rows: QuerySet[Treatment]) -> Iterator[treatments.Outcome]:
    order = ("plot__code", "day", "pk")
    ids = list(rows.order_by(*order).values_list("pk", flat=True))
    for start in range(0, len(ids), RECORD_BATCH):
        batch = Treatment.objects.filter(pk__in=ids[start : start + RECORD_BATCH])
        yield from treatments.outcomes(list(_with_plots(batch).order_by(*order)))


def _record_rows(outcomes: Iterator[treatments.Outcome]) -> Iterator[list[Any]]:
    yield [
        *(
            _("Plot"),
            _("Variety"),
            _("Sown on"),
            _("Date"),
            _("Against"),
            _("Product"),
            _("Active ingredient"),
        ),
        *(_("Dose"), _("Hectares treated"), _("Operator"), _("Pre-harvest interval, in days")),
        *(
            _("Earliest harvest"),
            _("Harvested on"),
            _("Before"),
            _("Counted on"),
            _("After"),
            _("Recounted on"),
        ),
        *(_("Recorded by"), _("Note")),
    ]
    for outcome in outcomes:
        row, season = outcome.treatment, outcome.season
        counts = [(s.reading, s.day) if s else ("", "") for s in (outcome.before, outcome.after)]
        yield [
            *(row.plot.code, season and season.variety, season and season.sown_on, row.day, row.title),
            *(row.product, row.ingredient, row.dose, round(row.hectares, 4), row.operator, row.interval_days),
            *(row.earliest_harvest, season and season.harvested_on, *counts[0], *counts[1]),
            *(row.user.get_full_name() or row.user.username, row.note),
        ]

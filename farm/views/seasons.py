"""The list of seasons, and the forms that change those of the plots chosen in it."""

from collections.abc import Callable
from datetime import date
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from farm.access import MemberRequest, requires
from farm.forms.seasons import CorrectionForm, CropForm, HarvestForm, SeasonFilter
from farm.land import growth, seasons
from farm.models.land import Plot, Season, by_code
from farm.models.people import Right
from farm.views.pages import posted

OVERDUE_AFTER_DAYS = 14


@requires(Right.MANAGE)
def overview(request: MemberRequest) -> HttpResponse:
    search = SeasonFilter(request.GET)
    plots = search.apply(Plot.objects.select_related("field").defer("boundary"))
    page = Paginator(plots, 100).get_page(request.GET.get("page"))
    latest = {season.plot_id: season for season in seasons.latest_seasons(list(page))}
    growing = Season.objects.filter(harvested_on=None, plot__archived_at=None)
    context = {
        "search": search,
        "page": page,
        "rows": [_row(plot, latest.get(plot.pk), request.cooperative.today()) for plot in page],
        "total": Plot.objects.filter(archived_at=None).count(),
        "growing": growing.count(),
        "undated": growing.filter(sown_on=None).count(),
    }
    return render(request, "farm/seasons.html", context)


def _row(plot: Plot, season: Season | None, today: date) -> dict[str, Any]:
    if season is None or season.harvested_on:
        return {"plot": plot, "last": season}
    age = growth.crop_age(season, today)
    overdue = age is not None and age > season.duration_days + OVERDUE_AFTER_DAYS
    return {
        "plot": plot,
        "season": season,
        "age": age,
        "stage": growth.stage_on(season, today),
        "overdue": overdue,
    }


@requires(Right.MANAGE)
def start(request: MemberRequest) -> HttpResponse:
    plots = _chosen(request).exclude(pk__in=_growing())
    form = CropForm(posted(request))
    return _change(
        request,
        plots,
        form,
        lambda: seasons.start(request.member, plots, **form.details()),
        title=_("Start the season"),
        none=_("Tick at least one plot that is not in season."),
    )


@requires(Right.MANAGE)
def amend(request: MemberRequest) -> HttpResponse:
    plots = _chosen(request).filter(pk__in=_growing())
    form = CorrectionForm(posted(request), seasons=Season.objects.filter(plot__in=plots, harvested_on=None))
    return _change(
        request,
        plots,
        form,
        lambda: seasons.amend(request.member, plots, **form.details()),
        title=_("Correct the season"),
        intro=_("Only what you change here is saved. A box is empty where the plots differ."),
        none=_("Tick at least one plot that is in season."),
    )


@requires(Right.MANAGE)
def end(request: MemberRequest) -> HttpResponse:
    plots = _chosen(request).filter(pk__in=_growing())
    form = HarvestForm(posted(request), initial={"harvested_on": request.cooperative.today()})
    return _change(
        request,
        plots,
        form,
        lambda: seasons.harvest(request.member, plots, **form.cleaned_data),
        title=_("Record the harvest"),
        intro=_("This closes their outbreaks, and pauses their cameras and texts until the next season."),
        none=_("Tick at least one plot that is in season."),
    )


@requires(Right.MANAGE)
def reopen(request: MemberRequest) -> HttpResponse:
    plots = _chosen(request).filter(pk__in=Season.objects.values("plot")).exclude(pk__in=_growing())
    return _change(
        request,
        plots,
        forms.Form(posted(request)),
        lambda: seasons.undo_harvest(request.member, plots),
        title=_("Take back the harvest"),
        intro=_(
            "Their last season goes on, and their cameras and texts resume. Closed outbreaks stay closed."
        ),
        none=_("Tick at least one plot that has been harvested."),
    )


@requires(Right.MANAGE)
def remove(request: MemberRequest) -> HttpResponse:
    plots = _chosen(request).filter(pk__in=Season.objects.values("plot"))
    return _change(
        request,
        plots,
        forms.Form(posted(request)),
        lambda: seasons.remove(request.member, plots),
        title=_("Remove the season"),
        intro=_(
            "For a season that was entered by mistake. Each plot loses its latest one, and its open "
            "outbreaks may close. Photos and surveys stay. This cannot be undone."
        ),
        none=_("Tick at least one plot that has a season."),
    )


def _growing() -> QuerySet[Season, Any]:
    return Season.objects.filter(harvested_on=None).values("plot")


def _chosen(request: MemberRequest) -> QuerySet[Plot]:
    """The ticked plots, or with `all`, every plot that the list's filter matches."""
    if "all" in request.GET:
        return SeasonFilter(request.GET).apply(Plot.objects.defer("boundary"))
    ids = [value for value in request.GET.getlist("plot") if value.isdecimal() and len(value) < 18]
    return Plot.objects.defer("boundary").filter(pk__in=ids, archived_at=None)


def _change(
    request: MemberRequest,
    plots: QuerySet[Plot],
    form: forms.Form,
    act: Callable[[], int],
    *,
    none: str,
    **words: str,
) -> HttpResponse:
    back = redirect("farm:seasons", request.cooperative.slug)
    if not (count := plots.count()):
        messages.warning(request, none)
        return back
    if form.is_valid():
        try:
            messages.success(request, _("Saved. Plots changed: %(count)d.") % {"count": act()})
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return back
    context = {
        "form": form,
        "count": count,
        "plots": plots.order_by(*by_code())[:30],
        "action": words["title"],
        **words,
    }
    return render(request, "farm/season_form.html", context)

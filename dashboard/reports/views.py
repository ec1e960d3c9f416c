from collections.abc import Callable
from datetime import date, timedelta

from django.conf import settings
from django.contrib import messages
from django.db.models.functions import Coalesce
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from alerts.overview.figures import Figures
from alerts.overview.periods import PeriodForm
from dashboard.models import Subscription
from dashboard.reports import summary, tables, weekly, wording
from dashboard.trends.spans import this_season
from detection.names import CONDITION_LABELS
from farm.access import MemberRequest, requires
from farm.imports.spreadsheets import csv_lines
from farm.models.land import Season
from farm.models.people import Right
from farm.views.downloads import document, download

DAY = timedelta(days=1)
MAP_SIZE = 640, 380
MOST_DRAWN_AT_ONCE = 500


def _presets(today: date) -> list[tuple[str, date, date]]:
    monday, first = today - today.weekday() * DAY, today.replace(day=1)
    seasons = Season.objects.filter(plot__archived_at=None, started_on__lte=today)
    # A season starts with the first of its standing crops, so the others need not be read.
    oldest = seasons.filter(harvested_on=None).order_by(Coalesce("sown_on", "started_on")).first()
    season = this_season(seasons.filter(pk=oldest.pk) if oldest else seasons, today)
    return [
        (_("Last week"), monday - 7 * DAY, monday - DAY),
        (_("This month"), first, today),
        (_("Last month"), (first - DAY).replace(day=1), first - DAY),
        *([(_("This season"), season.start, season.end)] if season.season else []),
    ]


@requires(Right.VIEW)
def page(request: MemberRequest) -> HttpResponse:
    return _page(request, PeriodForm(request.GET, request.cooperative.today()))


def _page(request: MemberRequest, form: PeriodForm) -> HttpResponse:
    context = {
        "form": form,
        "presets": _presets(form.today),
        "subscribed": Subscription.objects.filter(member=request.member).exists(),
        "tables": tables.TABLES.items(),
        "can_email": settings.EMAIL_CONFIGURED,
    }
    if not form.is_valid():
        return render(request, "dashboard/reports.html", context, status=400)
    figures = Figures(request.cooperative, **form.cleaned_data)
    harms = sorted(figures.harm_by_condition.items(), key=lambda pair: -pair[1].hectares)
    context |= {
        "form": PeriodForm(form.cleaned_data, form.today),
        "figures": figures,
        "period": f"{request.cooperative} · {wording.period(figures)}",
        "headlines": wording.headlines(figures),
        "problems": [
            (CONDITION_LABELS.get(key) or _("Other problems"), h) for key, h in harms if h.outbreaks
        ],
    }
    if 0 < len(figures.areas) <= MOST_DRAWN_AT_ONCE:
        context["sketch"] = summary.sketch(figures, *MAP_SIZE)
    return render(request, "dashboard/reports.html", context)


@requires(Right.VIEW)
def plot_map(request: MemberRequest) -> HttpResponse:
    """Of many plots it follows the page, so that the figures need not wait for it."""
    form = PeriodForm(request.GET, request.cooperative.today())
    if not form.is_valid() or not (figures := Figures(request.cooperative, **form.cleaned_data)).areas:
        raise Http404
    return render(request, "dashboard/_report_map.html", {"sketch": summary.sketch(figures, *MAP_SIZE)})


def _download(
    request: MemberRequest, ending: str, send: Callable[[str, Figures], HttpResponseBase]
) -> HttpResponseBase:
    form = PeriodForm(request.GET, request.cooperative.today())
    if not form.is_valid():
        return _page(request, form)
    figures = Figures(request.cooperative, **form.cleaned_data)
    return send(wording.file_name(figures, ending), figures)


@requires(Right.VIEW)
def as_pdf(request: MemberRequest) -> HttpResponseBase:
    from dashboard.reports.pdf import pdf  # Workers load every view, and ReportLab is large.

    return _download(request, ".pdf", lambda name, figures: document(request, name, lambda: pdf(figures)))


@requires(Right.VIEW)
def as_xlsx(request: MemberRequest) -> HttpResponseBase:
    from dashboard.reports.workbook import xlsx  # So is openpyxl.

    return _download(request, ".xlsx", lambda name, figures: document(request, name, lambda: xlsx(figures)))


@requires(Right.VIEW)
def as_csv(request: MemberRequest) -> HttpResponseBase:
    table = request.GET.get("table", "summary")
    if table not in tables.TABLES:
        raise Http404
    rows = tables.TABLES[table].rows
    return _download(
        request, f"-{table}.csv", lambda name, figures: download(request, name, csv_lines(rows(figures)))
    )


@requires(Right.VIEW)
@require_POST
def weekly_email(request: MemberRequest) -> HttpResponse:
    if request.POST.get("wanted") != "yes":
        weekly.unsubscribe(request.member)
        messages.success(request, _("You will get no more weekly reports."))
    elif request.user.email:
        weekly.subscribe(request.member)
        messages.success(request, _("You will get the weekly report, starting with last week's."))
    else:
        messages.error(request, _("Add an email address to your account first."))
    return redirect("dashboard:reports", request.cooperative.slug)

from collections.abc import Iterator
from datetime import date
from pkgutil import resolve_name
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from dashboard.district.report import Report
from dashboard.models import DistrictSubscription
from dashboard.reports import weekly
from dashboard.reports.wording import shown
from farm.access import MemberRequest, requires
from farm.models.people import Right
from farm.views.downloads import document
from farm.views.pages import form_page, posted
from paddyrules.languages import language_choices
from surveys.forms.fields import PastDayField, RowField, ScopedForm
from surveys.infection import UNKNOWN
from surveys.models import Bulletin


class ReportForm(ScopedForm):
    end = PastDayField(label=_("Last day"), required=False)
    hamlet = RowField(label=_("Hamlet"), required=False, empty_label=_("Whole cooperative"))
    lang = forms.ChoiceField(label=_("Language of the file"), required=False, choices=language_choices)

    def __init__(self, request: MemberRequest) -> None:
        self.cooperative = request.cooperative
        defaults = {"end": self.cooperative.today(), "lang": self.cooperative.language}
        super().__init__(defaults | {name: value for name, value in request.GET.items() if value})

    def report(self) -> Report:
        return Report(self.cooperative, self.cleaned_data["end"], self.cleaned_data.get("hamlet"))


class BulletinForm(forms.ModelForm[Bulletin]):
    class Meta:
        model = Bulletin
        fields = ["forecast", "measures", "office", "number", "officer"]
        widgets = {name: forms.Textarea({"rows": 5}) for name in ("forecast", "measures")}


@requires(Right.VIEW)
def page(request: MemberRequest) -> HttpResponse:
    return _page(request, ReportForm(request))


def _page(request: MemberRequest, form: ReportForm) -> HttpResponse:
    context: dict[str, Any] = {
        "form": form,
        "subscribed": DistrictSubscription.objects.filter(member=request.member).exists(),
        "can_email": settings.EMAIL_CONFIGURED,
    }
    if not form.is_valid():
        return render(request, "district/report.html", context, status=400)
    report = form.report()
    tables = [(table, [list(map(shown, row)) for row in table.rows]) for table in report.tables]
    context |= {
        "report": report,
        "tables": tables,
        "worst": sorted(_headlines(report), key=lambda row: -row[0])[:4],
    }
    return render(request, "district/report.html", context)


def _headlines(report: Report) -> Iterator[tuple[float, str, float | None, str]]:
    """A change is shown only between weeks that leave about the same land unknown."""
    for line in report.lines:
        now, before, unknown = line.now.infected, line.before.infected, line.now.hectares[UNKNOWN]
        if now is not None:
            alike = abs(unknown - line.before.hectares[UNKNOWN]) <= report.week.hectares / 20
            change = now - before if alike and before is not None else None
            notes = [gettext("on the week before")] if change is not None else []
            notes += [gettext("%(area)s ha unknown") % {"area": shown(unknown)}] if unknown else []
            yield now, report.problems.label(line.condition), change, "; ".join(notes)


@requires(Right.VIEW)
def download(request: MemberRequest, writer: str) -> HttpResponseBase:
    """`writer` is loaded on demand: workers load every view, and ReportLab and openpyxl are large."""
    form, write = ReportForm(request), resolve_name(writer)
    if not form.is_valid():
        return _page(request, form)
    with translation.override(form.cleaned_data["lang"]):
        report = form.report()
        return document(request, report.file_name(write.__name__), lambda: write(report))


@requires(Right.MANAGE)
def forecast(request: MemberRequest) -> HttpResponse:
    asked = ReportForm(request)
    if not asked.is_valid():
        raise Http404
    end: date = asked.cleaned_data["end"]
    form = BulletinForm(posted(request), initial=vars(Bulletin.standing_on(end)))
    if not form.is_valid():
        return form_page(request, form, gettext("Forecast for the next 7 days"))
    Bulletin.objects.update_or_create(form.cleaned_data, cooperative=request.cooperative, end=end)
    return redirect(f"{reverse('surveys:report', args=[request.cooperative.slug])}?{request.GET.urlencode()}")


@requires(Right.VIEW)
@require_POST
def weekly_email(request: MemberRequest) -> HttpResponse:
    if request.POST.get("wanted") != "yes":
        weekly.unsubscribe(request.member, DistrictSubscription)
        messages.success(request, gettext("You will get no more weekly reports."))
    elif request.user.email:
        weekly.subscribe(request.member, DistrictSubscription)
        messages.success(request, gettext("You will get this report every week, starting with the latest."))
    else:
        messages.error(request, gettext("Add an email address to your account first."))
    return redirect("surveys:report", request.cooperative.slug)

from datetime import timedelta
from typing import Any, cast

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django_scopes.forms import SafeModelChoiceField

from dashboard.trends.counts import survey_trend
from dashboard.trends.series import Place, trend, within
from dashboard.trends.spans import Span, this_season
from farm.access import MemberRequest, requires
from farm.forms.plots import offer_hamlets
from farm.models.land import Field, Hamlet, Plot, Season
from farm.models.people import Right


class TrendForm(forms.Form):
    field = SafeModelChoiceField(
        Field.objects.none(), label=_("Field"), required=False, empty_label=_("All fields")
    )
    hamlet = SafeModelChoiceField(
        Hamlet.objects.none(), label=_("Hamlet"), required=False, empty_label=_("All hamlets")
    )
    plot = SafeModelChoiceField(Plot.objects.none(), required=False, widget=forms.HiddenInput)
    days = forms.TypedChoiceField(
        label=_("Period"),
        choices=[
            ("", _("This season")),
            (30, _("Last 30 days")),
            (90, _("Last 90 days")),
            (365, _("Last year")),
        ],
        coerce=int,
        required=False,
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for name, model in (("field", Field), ("plot", Plot)):
            cast(SafeModelChoiceField, self.fields[name]).queryset = model.objects.all()
        offer_hamlets(self)
        for field in self.fields.values():
            field.widget.attrs |= {"data-submit-on-change": True, "aria-label": field.label}


@requires(Right.VIEW)
def trends(request: MemberRequest) -> HttpResponse:
    form = TrendForm(request.GET)
    if not form.is_valid():
        raise Http404
    place: Place = form.cleaned_data["plot"] or form.cleaned_data["field"] or form.cleaned_data.get("hamlet")
    if form.cleaned_data["field"] and "hamlet" in form.fields:
        del form.fields["hamlet"]  # one place at a time
    today = request.cooperative.today()
    seasons = Season.objects.filter(**within(place))
    if not isinstance(place, Plot):
        seasons = seasons.filter(plot__archived_at=None)
    span = this_season(seasons, today)
    if days := form.cleaned_data["days"]:
        span = Span(today - timedelta(days=days - 1), today, span.season)
    context = {"form": form, "place": place, "plot": form.cleaned_data["plot"]}
    context |= survey_trend(place, span) | trend(request.cooperative, place, span)
    return render(request, "dashboard/trends.html", context)

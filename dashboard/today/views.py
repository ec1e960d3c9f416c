from datetime import date, timedelta
from typing import Any, cast

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django_scopes.forms import SafeModelChoiceField

from alerts.fallback import gate
from alerts.overview.states import survey
from dashboard.contacts import farmers_by_plot
from dashboard.legend import UNKNOWN, counted, look_of
from dashboard.maps.setup import map_setup
from dashboard.sketches import Frame, Sketch
from dashboard.today import decisions, figures, rounds
from dashboard.today.checklist import checklist
from farm.access import MemberRequest, memberships, requires, signed_in
from farm.land.outlines import Outlines
from farm.models.land import Field, Plot, Season
from farm.models.people import Right, User
from farm.models.weather import WeatherDay
from farm.weather.chart import Chart, day_chart
from farm.weather.risk import needs_credit
from surveys.treatments import clashing

DECISIONS_SHOWN = 4
ROUND_SIZES = (10, 20, 40, 80)
USUAL_ROUND = 20


@signed_in
def home(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if members := memberships(user):
        return redirect("dashboard:today", members[0].cooperative.slug)
    return redirect("farm:new-cooperative" if user.is_superuser else "farm:account")


@requires(Right.VIEW)
def today(request: MemberRequest) -> HttpResponse:
    day = request.cooperative.today()
    plots = survey(request.cooperative, day)
    looks = [look_of(plot) for plot in plots]
    waiting = decisions.waiting()
    context = {
        "today": day,
        "checklist": checklist(request.member),
        "plot_count": len(plots),
        "hectares": sum(plot.hectares for plot in plots),
        "over": figures.over_threshold(plots, day),
        "tasks": figures.overdue_tasks(day),
        "cameras": figures.cameras_down(),
        "waiting": len(waiting),
        "held": request.member.may(Right.MANAGE) and gate.held().count(),
        "unsent": request.member.may(Right.MANAGE) and figures.unsent_warnings(),
        "clashes": len({treatment.plot_id for treatment in clashing(day)}),
        "fresh": sum(decision.since >= day - timedelta(days=1) for decision in waiting),
        "decisions": decisions.with_photos(waiting[:DECISIONS_SHOWN]),
        "more": len(waiting[DECISIONS_SHOWN:]),
        "states": counted(looks),
        "unknown": looks.count(UNKNOWN),
        "map_setup": map_setup(request.cooperative),
        "chart": _week(day),
        "weather_credit": needs_credit(request.cooperative),
        "undated": Season.objects.filter(harvested_on=None, sown_on=None, plot__archived_at=None).count(),
        "seasonless": Plot.objects.filter(archived_at=None, seasons=None).count(),
    }
    return render(request, "dashboard/today.html", context)


def _week(today: date) -> Chart | None:
    """A station has no forecast, so failing one it is the week just past."""
    has_forecast = WeatherDay.objects.filter(day__gt=today).exists()
    return day_chart(today, 0, 6) if has_forecast else day_chart(today, -6, 0)


class RoundForm(forms.Form):
    field = SafeModelChoiceField(
        Field.objects.none(), label=_("Field"), required=False, empty_label=_("All fields")
    )
    size = forms.TypedChoiceField(
        label=_("Most plots"), choices=[(size, str(size)) for size in ROUND_SIZES], coerce=int
    )

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__({"size": USUAL_ROUND, **data})
        cast(SafeModelChoiceField, self.fields["field"]).queryset = Field.objects.all()
        for field in self.fields.values():
            field.widget.attrs["data-submit-on-change"] = True


@requires(Right.VIEW)
def scouting_round(request: MemberRequest) -> HttpResponse:
    form = RoundForm(request.GET.dict())
    form.is_valid()
    plots = survey(request.cooperative, request.cooperative.today())
    due = rounds.due_for_scouting(plots, request.cooperative.today())
    if field := form.cleaned_data.get("field"):
        due = [entry for entry in due if entry.plot.field_id == field.pk]
    walk = rounds.as_a_walk(due[: form.cleaned_data.get("size", USUAL_ROUND)])
    ids = [entry.plot.id for entry in walk]
    farmers = farmers_by_plot(request.member, ids)
    context = {
        "today": request.cooperative.today(),
        "form": form,
        "walk": [(entry, farmers.get(entry.plot.id)) for entry in walk],
        "due_count": len(due),
    }
    if walk:
        outlines = Outlines.current()
        frame = Frame.around(outlines.only(ids), 900, 560, 0.92)
        in_view = set(frame.plots_in_view().values_list("pk", flat=True))
        shown = [(plot, look_of(plot)) for plot in plots if plot.id in in_view]
        sketch = Sketch(frame, outlines.only(in_view), shown)
        stops = frame.places([(entry.plot.longitude, entry.plot.latitude) for entry in walk])
        context |= {"sketch": sketch, "states": sketch.key, "stops": stops.tolist()}
    return render(request, "dashboard/round.html", context)

from collections import Counter
from datetime import timedelta
from typing import Any, cast

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django_scopes.forms import SafeModelChoiceField

from alerts.overview.states import Standing, survey
from dashboard.contacts import farmers_by_plot
from dashboard.legend import STATES, counted
from dashboard.maps.setup import map_setup
from dashboard.sketches import Frame, Shape
from dashboard.today import ranking, rounds
from devices import fleet
from devices.models.nodes import Node
from farm.access import MemberRequest, memberships, requires, signed_in
from farm.models.land import Field, Plot, Season
from farm.models.people import Right, User

CALLS_A_PAGE = 10
DUE_SHOWN = 8
ROUND_SIZES = (10, 20, 40, 80)
USUAL_ROUND = 20


@signed_in
def home(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if members := memberships(user):
        return redirect("dashboard:today", members[0].cooperative.slug)
    return redirect("farm:new-cooperative" if user.is_superuser else "farm:account")


def _work(request: MemberRequest) -> tuple[list[Standing], list[ranking.Call], list[rounds.Due]]:
    day = request.cooperative.today()
    plots = survey(request.cooperative, day)
    visited = ranking.last_visits(since=day - timedelta(days=rounds.LONGEST_DAYS))
    calls = ranking.to_visit(plots, visited, day)
    return plots, calls, rounds.due_for_scouting(plots, visited, day, but={call.plot.id for call in calls})


@requires(Right.VIEW)
def today(request: MemberRequest) -> HttpResponse:
    plots, calls, due = _work(request)
    page = Paginator(calls, CALLS_A_PAGE).get_page(request.GET.get("page"))
    shown = list(page)
    ranking.add_photos(shown, request.cooperative.today())
    farmers = farmers_by_plot(request.member, [call.plot.id for call in shown])
    for call in shown:
        call.farmers = farmers[call.plot.id]
    urgent = {call.plot.id for call in calls if call.is_urgent}
    context = {
        "today": request.cooperative.today(),
        "plot_count": len(plots),
        "states": counted(plot.state() for plot in plots),
        "unknown": sum(not plot.recent.usable and not plot.resting for plot in plots),
        "in_hand": sum(bool(plot.outbreaks) and plot.id not in urgent for plot in plots),
        "urgent": len(urgent),
        "doubtful": len(calls) - len(urgent),
        "page": page,
        "due": due[:DUE_SHOWN],
        "due_count": len(due),
        "map_setup": map_setup(request.cooperative),
        **_loose_ends(),
    }
    return render(request, "dashboard/today.html", context)


def _loose_ends() -> dict[str, int]:
    nodes = Counter(fleet.with_state(Node.objects.order_by()).values_list("state", flat=True))
    return {
        "undated": Season.objects.filter(harvested_on=None, sown_on=None, plot__archived_at=None).count(),
        "seasonless": Plot.objects.filter(archived_at=None, seasons=None).count(),
        "silent": nodes[fleet.State.SILENT],
        "blind": nodes[fleet.State.UNUSABLE],
    }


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
    plots, _calls, due = _work(request)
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
        frame = Frame.around(
            Plot.objects.filter(pk__in=ids).values_list("boundary", flat=True), 900, 560, 0.92
        )
        boundaries = dict(frame.plots_in_view().values_list("pk", "boundary"))
        shapes = [
            Shape.of(plot, boundaries[plot.id], STATES[plot.state()], frame)
            for plot in plots
            if plot.id in boundaries
        ]
        context |= {
            "frame": frame,
            "shapes": shapes,
            "states": counted(shape.look.key for shape in shapes),
            "stops": [frame.place(entry.plot.longitude, entry.plot.latitude) for entry in walk],
        }
    return render(request, "dashboard/round.html", context)

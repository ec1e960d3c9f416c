from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.utils.translation import gettext, gettext_noop

from alerts.outbreaks.forms import BroadcastForm
from alerts.sending.broadcasts import draft_broadcast
from alerts.sending.drafts import Draft
from alerts.sending.step import Refused, check_first
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Right


@requires(Right.MANAGE)
def text_a_field(request: MemberRequest) -> HttpResponse:
    """To a field, a hamlet, or to the plots in `?plot=ID&plot=ID`."""
    initial = request.GET.dict() | {
        "plots": ",".join(request.GET.getlist("plot")) or request.GET.get("plots", "")
    }
    form = BroadcastForm(request.POST if request.method == "POST" else None, initial=initial)
    if not form.is_valid():
        return render(request, "outbreaks/broadcast.html", {"form": form, "plots": form.chosen_plots()})

    def act() -> list[Draft]:
        draft = draft_broadcast(
            request.cooperative,
            form.plot_ids(),
            form.cleaned_data["message"],
            form.cleaned_data.get("hamlet"),
        )
        if not draft.addressees:
            raise Refused(gettext("No farmer is listed on these plots."))
        log(
            request.member,
            gettext_noop("Wrote to the farmers of %(count)s plots."),
            count=form.plot_ids().count(),
        )
        return [draft]

    again = f"{request.path}?{urlencode({name: request.POST.get(name, '') for name in form.fields})}"
    return check_first(request, act, title=gettext("Text farmers"), back=again)

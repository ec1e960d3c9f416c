from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_noop
from django.views.decorators.http import require_POST

from alerts.models.outbreaks import Outbreak, Visit
from alerts.outbreaks import visits
from alerts.outbreaks.forms import VisitForm
from alerts.sending.step import Refused
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.land import Plot
from farm.models.people import Right


@requires(Right.SCOUT)
def visit_plot(request: MemberRequest, plot_id: int) -> HttpResponse:
    return _visit_page(request, Visit(plot=get_object_or_404(Plot, pk=plot_id)))


@requires(Right.SCOUT)
def visit_outbreak(request: MemberRequest, outbreak_id: int) -> HttpResponse:
    outbreak = get_object_or_404(Outbreak, pk=outbreak_id)
    return _visit_page(request, Visit(plot=outbreak.plot, outbreak=outbreak))


def _visit_page(request: MemberRequest, visit: Visit) -> HttpResponse:
    about = visit.outbreak
    form = VisitForm(
        request.POST if request.method == "POST" else None,
        instance=visit,
        today=request.cooperative.today(),
        may_confirm=request.member.may(Right.MANAGE)
        and not (about and (about.closed_at or about.vouched_for)),
    )
    if form.is_valid():
        confirm = form.cleaned_data.get("confirm", False) and visit.finding == Visit.Finding.PRESENT
        try:
            visits.log_visit(request.member, visit, confirm=confirm)
        except Refused as error:
            form.add_error("confirm", str(error))
        else:
            messages.success(request, gettext("It is logged."))
            if confirm and Outbreak.objects.filter(visits=visit, confirmed_at=None).exists():
                messages.warning(request, gettext("It is not confirmed yet. Choose its name here."))
            return _back_to(visit)
    context = {
        "form": form,
        "plot": visit.plot,
        "outbreak": about,
        "open_outbreaks": visit.plot.outbreaks.filter(closed_at=None),
        "visits": visit.plot.visits.select_related("user")[:20],
    }
    return render(request, "outbreaks/visit.html", context)


@requires(Right.MANAGE)
@require_POST
def delete_visit(request: MemberRequest, visit_id: int) -> HttpResponse:
    visit = get_object_or_404(Visit, pk=visit_id)
    visit.delete()
    sentence = gettext_noop("Deleted the visit or treatment of %(day)s on plot %(plot)s.")
    log(request.member, sentence, day=visit.on, plot=visit.plot)
    return redirect("outbreaks:visit", request.cooperative.slug, visit.plot_id)


def _back_to(visit: Visit) -> HttpResponse:
    if visit.outbreak:
        return redirect(visit.outbreak)
    return redirect("outbreaks:visit", visit.cooperative.slug, visit.plot_id)

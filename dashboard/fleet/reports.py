"""Pages on which a manager judges what cameras have said about texts."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from alerts.fallback import gate
from alerts.fallback.undoing import Deeds
from alerts.models.farmers import Farmer
from alerts.sending.drafts import Draft
from alerts.sending.step import check_first
from dashboard.fleet.forms import ticked
from devices.models.nodes import Node
from devices.models.reports import Report
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Right

PAGE_SIZE = 100
USUAL_SPAN = timedelta(days=3)


class SinceForm(forms.Form):
    since = forms.DateTimeField(
        label=gettext_lazy("When was it last in safe hands?"),
        widget=forms.DateTimeInput(attrs={"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
    )


@requires(Right.MANAGE)
def held(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        _decide(request)
        return redirect("fleet:held", request.cooperative.slug)
    waiting = gate.held().select_related("node").order_by("-is_stop", "pk")
    page = Paginator(waiting, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "fleet/held.html", {"page": page, "rows": _with_names(list(page))})


@transaction.atomic
def _decide(request: MemberRequest) -> None:
    chosen = gate.held().filter(pk__in=ticked(request.POST, "report"))
    if not (count := chosen.count()):
        messages.warning(request, _("Tick at least one text first."))
    elif request.POST.get("action") == "accept":
        done = gate.release(chosen)
        log(request.member, gettext_noop("Accepted %(count)s held texts"), count=done)
        if done:
            messages.success(request, _("Accepted: %(count)s.") % {"count": done})
        if done < count:
            messages.warning(
                request, _("Some name a plot or outbreak that is not the camera's. Discard them.")
            )
    else:
        log(request.member, gettext_noop("Discarded %(count)s held texts"), count=gate.discard(chosen))
        messages.success(request, _("Discarded: %(count)s.") % {"count": count})


@requires(Right.MANAGE)
def undo(request: MemberRequest, node_id: int) -> HttpResponse:
    node = get_object_or_404(Node, pk=node_id)
    usual = {"since": f"{timezone.localtime() - USUAL_SPAN:%Y-%m-%dT%H:%M}"}
    form = SinceForm(request.POST or request.GET or usual)
    deeds = Deeds(node, form.cleaned_data["since"]) if form.is_valid() else None
    if deeds and request.method == "POST":
        return _undo(request, deeds)
    context = {"node": node, "form": form, "deeds": deeds}
    if deeds:
        counts = {name: getattr(deeds, name)().count() for name in ("texts", "outbreaks", "photos")}
        context |= {"rows": _with_names(list(deeds.incoming())), **counts}
    return render(request, "fleet/undo.html", context)


def _undo(request: MemberRequest, deeds: Deeds) -> HttpResponse:
    """Farmers whom the server warned on the camera's word are owed a correction, which is shown first."""
    overtaken = 0

    def act() -> list[Draft]:
        nonlocal overtaken
        false = deeds.incoming().filter(pk__in=ticked(request.POST, "report"))
        corrections, overtaken = deeds.undo(request.user, false)
        sentence = gettext_noop("Undid what camera %(node)s did since %(time)s")
        log(request.member, sentence, node=deeds.node, time=f"{deeds.since:%Y-%m-%d %H:%M}")
        return corrections

    response = check_first(
        request,
        act,
        title=_("Undo what it did"),
        back=reverse("fleet:node", args=[request.cooperative.slug, deeds.node.pk]),
        done=_("Undone. Its texts now count as failed: send them again from the log."),
    )
    if overtaken:
        said = _("Left as they are, because the farmer has joined or left again since: %(count)s.")
        messages.warning(request, said % {"count": overtaken})
    return response


def _with_names(reports: list[Report]) -> list[tuple[Report, Farmer | None]]:
    farmers = Farmer.objects.filter(phone__in={report.phone for report in reports} - {""})
    by_phone = {farmer.phone: farmer for farmer in farmers}
    return [(report, by_phone.get(report.phone)) for report in reports]

"""The fleet at a glance, and changes to many nodes at once."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Case, Q, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from dashboard.fleet.forms import FilterForm, SettingsForm
from dashboard.fleet.registering import code_sheet
from devices.fleet import AWAITS_TRUST, State, sim_trouble, with_state
from devices.models.nodes import Node
from devices.registration import issue_code, trust
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Right

PAGE_SIZE = 50
REPORTS_A_FAULT = Q(state=State.WORKING) & ~Q(problems=[], modem_problem="")
TROUBLE_FIRST = Case(
    When(REPORTS_A_FAULT, then=State.values.index(State.UNUSABLE)),
    *(When(state=state, then=rank) for rank, state in enumerate(State.values)),
)


@requires(Right.VIEW)
@require_GET
def nodes(request: MemberRequest) -> HttpResponse:
    found = FilterForm(request.GET).nodes(request.cooperative)
    fleet = with_state(Node.objects.all())
    counts = Counter(fleet.values_list("state", flat=True))
    context = {
        "page": Paginator(found.order_by(TROUBLE_FIRST, "name"), PAGE_SIZE).get_page(request.GET.get("page")),
        "states": [(state, counts[state]) for state in State if counts[state]],
        "in_trouble": counts[State.SILENT] + counts[State.UNUSABLE] + fleet.filter(REPORTS_A_FAULT).count(),
        "sims": Node.objects.filter(sim_trouble(request.cooperative), retired_at=None).count(),
        "untrusted": Node.objects.filter(AWAITS_TRUST).count(),
        "markers": {
            "labels": {state.value: str(state.label) for state in State},
            "nodes": list(
                found.exclude(plot_id=None).values_list("pk", "name", "state", "latitude", "longitude")
            ),
        },
    }
    return render(request, "fleet/nodes.html", context)


@requires(Right.MAINTAIN)
@require_POST
@never_cache
def change_many(request: MemberRequest) -> HttpResponse:
    chosen, action = _chosen(request), request.POST.get("action")
    count = chosen.count()
    if not count:
        messages.warning(request, _("Tick at least one node first."))
    elif action == "codes":
        return _new_codes(request, chosen)
    elif action in ("pause", "resume"):
        _change(request, chosen, {"paused": action == "pause"})
    else:
        form = SettingsForm(request.POST if action == "save" else None)
        if not form.is_valid():
            return render(request, "fleet/settings.html", {"form": form, "count": count})
        _change(request, chosen, form.changes())
    return _back(request)


@requires(Right.MANAGE)
@require_POST
@transaction.atomic
def trust_many(request: MemberRequest) -> HttpResponse:
    if count := trust(_chosen(request).filter(has_modem=True)):
        log(request.member, gettext_noop("Allowed %(count)s nodes to text farmers"), count=count)
        messages.success(request, _("Saved. Each node follows at its next check-in."))
    else:
        messages.warning(request, _("None of the ticked nodes has a modem that waits for permission."))
    return _back(request)


def _back(request: MemberRequest) -> HttpResponse:
    return redirect(reverse("fleet:nodes", args=[request.cooperative.slug], query=request.GET))


def _chosen(request: MemberRequest) -> QuerySet[Node]:
    """The ticked nodes, or all that match the filter in the address."""
    if request.POST.get("all"):
        ids = list(FilterForm(request.GET).nodes(request.cooperative).values_list("pk", flat=True))
    else:
        ids = [pk for pk in request.POST.getlist("node") if pk.isdecimal() and len(pk) < 19]
    return Node.objects.filter(pk__in=ids, retired_at=None)


@transaction.atomic
def _change(request: MemberRequest, chosen: QuerySet[Node], changes: dict[str, Any]) -> None:
    if changes:
        count = chosen.update(**changes)
        values = ", ".join(f"{name}={value}" for name, value in changes.items())
        log(request.member, gettext_noop("Changed %(count)s nodes: %(values)s"), count=count, values=values)
        messages.success(request, _("Saved. Each node follows at its next check-in."))


@transaction.atomic
def _new_codes(request: MemberRequest, chosen: QuerySet[Node]) -> HttpResponse:
    """Only for nodes that are not connected, since a code for a working node would replace its Pi."""
    waiting = with_state(chosen.filter(Q(token_digest=None) | Q(last_contact_at=None)))
    cards = [(node, node.plot_code, issue_code(node)) for node in waiting]
    log(request.member, gettext_noop("Made new enrolment codes for %(count)s nodes"), count=len(cards))
    return code_sheet(request, cards)

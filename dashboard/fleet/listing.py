"""The fleet at a glance, and changes to many nodes at once."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from alerts.fallback.gate import held
from dashboard.fleet import wording
from dashboard.fleet.forms import GROUPS, FilterForm, SettingsForm, ticked
from dashboard.fleet.registering import code_sheet
from dashboard.maps.setup import map_setup
from devices.fleet import AWAITS_TRUST, IN_TROUBLE, State, sim_trouble, with_state
from devices.models.nodes import Node
from devices.registration import issue_code, trust
from devices.troubles import TROUBLES
from farm.access import MemberRequest, requires
from farm.changes import described, log
from farm.models.people import Right

PAGE_SIZE = 50
WORST_FIRST = [*TROUBLES, *State.values]


@requires(Right.VIEW)
@require_GET
def nodes(request: MemberRequest) -> HttpResponse:
    found = FilterForm(request.GET).nodes(request.cooperative)
    # The map needs every node anyway, and sorting here spares the database working out each state again.
    columns = ("pk", "name", "trouble", "state", "latitude", "longitude")
    rows = sorted(found.values_list(*columns), key=lambda row: WORST_FIRST.index(row[2]))
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    shown = Node.objects.filter(pk__in=[row[0] for row in page])
    by_id = {node.pk: node for node in with_state(shown)}
    page.object_list = [by_id[row[0]] for row in page]
    for node in page:
        wording.label(node)

    counts = Counter(with_state(Node.objects.order_by()).values_list("state", flat=True))
    in_service = counts.total() - counts[State.RETIRED]
    counts["trouble"] = sum(counts[state] for state in IN_TROUBLE)
    counts["sim"] = Node.objects.filter(sim_trouble(request.cooperative), retired_at=None).count()
    counts["untrusted"] = Node.objects.filter(AWAITS_TRUST).count()
    context = {
        "page": page,
        "states": [
            (key, name, counts[key]) for key, name in [*State.choices, *GROUPS.items()] if counts[key]
        ],
        "in_trouble": counts["trouble"],
        "working": counts[State.WORKING],
        "in_service": in_service,
        "sims": counts["sim"],
        "untrusted": counts["untrusted"],
        "held": held().count(),
        "map_setup": map_setup(request.cooperative),
        "markers": {
            "labels": {key: str(name) for key, name in wording.LABELS.items()},
            "nodes": [row for row in rows if row[-1] is not None],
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
        messages.warning(request, _("Tick at least one camera first."))
    elif action == "codes":
        return _new_codes(request, chosen)
    elif action in ("pause", "resume"):
        _change(
            request, chosen, {"paused": action == "pause"}, _("Pause") if action == "pause" else _("Resume")
        )
    else:
        form = SettingsForm(request.POST if action == "save" else None)
        if not form.is_valid():
            return render(request, "fleet/settings.html", {"form": form, "count": count})
        _change(request, chosen, form.changes(), described(form, form.changes()))
    return _back(request)


@requires(Right.MANAGE)
@require_POST
@transaction.atomic
def trust_many(request: MemberRequest) -> HttpResponse:
    if count := trust(_chosen(request).filter(has_modem=True)):
        log(request.member, gettext_noop("Allowed %(count)s cameras to text farmers"), count=count)
        messages.success(request, _("Saved. Each camera follows at its next check-in."))
    else:
        messages.warning(request, _("None of the ticked cameras has a modem that waits for permission."))
    return _back(request)


def _back(request: MemberRequest) -> HttpResponse:
    return redirect(reverse("fleet:nodes", args=[request.cooperative.slug], query=request.GET))


def _chosen(request: MemberRequest) -> QuerySet[Node]:
    """The ticked nodes, or all that match the filter in the address."""
    if request.POST.get("all"):
        ids = list(FilterForm(request.GET).nodes(request.cooperative).values_list("pk", flat=True))
    else:
        ids = ticked(request.POST, "node")
    return Node.objects.filter(pk__in=ids, retired_at=None)


@transaction.atomic
def _change(request: MemberRequest, chosen: QuerySet[Node], changes: dict[str, Any], values: str) -> None:
    if changes:
        count = chosen.update(**changes)
        log(request.member, gettext_noop("Changed %(count)s cameras: %(values)s"), count=count, values=values)
        messages.success(request, _("Saved. Each camera follows at its next check-in."))


@transaction.atomic
def _new_codes(request: MemberRequest, chosen: QuerySet[Node]) -> HttpResponse:
    """Only for nodes that are not connected, since a code for a working node would replace its Pi."""
    waiting = with_state(chosen.filter(Q(token_digest=None) | Q(last_contact_at=None)))
    cards = [(node, node.plot_code, issue_code(node)) for node in waiting]
    log(request.member, gettext_noop("Made new enrolment codes for %(count)s cameras"), count=len(cards))
    return code_sheet(request, cards)

"""Pages that make, trust and withdraw a node's secrets. Each is shown in one response and never stored."""

from collections.abc import Sequence

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard.fleet.forms import RegisterForm, RegisterManyForm
from dashboard.fleet.node import in_service
from devices import registration
from devices.models.nodes import Node
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Right


@requires(Right.MAINTAIN)
@never_cache
def register(request: MemberRequest) -> HttpResponse:
    form = RegisterForm(request.POST or None, initial={"plot": request.GET.get("plot")})
    if not form.is_valid():
        return render(
            request, "fleet/register.html", {"form": form, "title": _("Add a camera"), "action": _("Add")}
        )
    plot = form.cleaned_data["plot"]
    with transaction.atomic():
        node, token = registration.register_node(plot, form.cleaned_data["name"])
        log(request.member, gettext_noop("Added camera %(node)s on plot %(plot)s"), node=node, plot=plot)
    return _show_token(request, node, token)


@requires(Right.MAINTAIN)
@never_cache
def register_many(request: MemberRequest) -> HttpResponse:
    form = RegisterManyForm(request.POST or None)
    if not form.is_valid():
        context = {
            "form": form,
            "title": _("Add cameras"),
            "intro": _("Each camera gets a code, which the installer uses to connect it to this site."),
            "action": _("Add and show the codes"),
        }
        return render(request, "parts/form_page.html", context)
    with transaction.atomic():
        made = registration.register_many(form.plots, form.cleaned_data["each"])
        log(request.member, gettext_noop("Added %(count)s cameras"), count=len(made))
    return code_sheet(request, [(node, plot.code, code) for node, plot, code in made])


@requires(Right.MAINTAIN)
@require_POST
@never_cache
@transaction.atomic
def replace(request: MemberRequest, node_id: int) -> HttpResponse:
    node = in_service(node_id)
    log(request.member, gettext_noop("Made an enrolment code for a new Pi at camera %(node)s"), node=node)
    return code_sheet(request, [(node, str(node.plot), registration.replace_pi(node))])


@requires(Right.MAINTAIN)
@require_POST
@never_cache
@transaction.atomic
def roll_token(request: MemberRequest, node_id: int) -> HttpResponse:
    node = in_service(node_id)
    log(request.member, gettext_noop("Gave camera %(node)s a new token"), node=node)
    return _show_token(request, node, registration.roll_token(node))


@requires(Right.MAINTAIN)
@require_POST
@transaction.atomic
def revoke_token(request: MemberRequest, node_id: int) -> HttpResponse:
    node = in_service(node_id)
    registration.revoke_token(node)
    log(request.member, gettext_noop("Revoked the token of camera %(node)s"), node=node)
    messages.success(request, _("The token no longer works."))
    if node.last_contact_at and request.member.may(Right.MANAGE):
        return redirect("fleet:undo", request.cooperative.slug, node.pk)
    return redirect("fleet:node", request.cooperative.slug, node.pk)


@requires(Right.MAINTAIN)
@require_POST
@transaction.atomic
def retire(request: MemberRequest, node_id: int) -> HttpResponse:
    node = in_service(node_id)
    registration.retire(node)
    log(request.member, gettext_noop("Retired camera %(node)s"), node=node)
    messages.success(request, _("The camera is retired. Its photos stay with their plots."))
    return redirect("fleet:node", request.cooperative.slug, node.pk)


@requires(Right.MANAGE)
@require_POST
@transaction.atomic
def trust(request: MemberRequest, node_id: int) -> HttpResponse:
    node, allowed = in_service(node_id), request.POST.get("action") == "allow"
    if registration.trust(Node.objects.filter(pk=node.pk), allowed=allowed):
        given = gettext_noop("Allowed camera %(node)s to text farmers")
        withdrawn = gettext_noop("Withdrew the permission of camera %(node)s to text farmers")
        log(request.member, given if allowed else withdrawn, node=node)
    return redirect("fleet:node", request.cooperative.slug, node.pk)


def code_sheet(request: MemberRequest, cards: Sequence[tuple[Node, str, str]]) -> HttpResponse:
    """Each card is a node, its plot's code and its enrolment code."""
    return render(request, "fleet/codes.html", {"cards": cards, "server": settings.PUBLIC_URL})


def _show_token(request: MemberRequest, node: Node, token: str) -> HttpResponse:
    return render(request, "fleet/token.html", {"node": node, "token": token, "server": settings.PUBLIC_URL})

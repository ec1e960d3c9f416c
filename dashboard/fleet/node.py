"""One node's page, and what a technician standing beside it does from a phone."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_GET, require_POST

from alerts.channels.modem.lending import queue_modem_test
from alerts.fallback.gate import held
from alerts.models.messages import Message, Purpose, State
from dashboard.fleet import wording
from dashboard.fleet.forms import NodeForm, PlotForm, TestTextForm
from detection.analysis import queue
from detection.models.photos import Photo
from detection.registry.versions import active_model, name_of
from devices import placements
from devices.fleet import SIM_WARNING, with_state
from devices.models.duties import FallbackDuty, Handout
from devices.models.nodes import Node
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Right

# The page stops asking for a test's result after this long.
TEST_WAIT = timedelta(minutes=40)


def in_service(node_id: int) -> Node:
    return get_object_or_404(Node, pk=node_id, retired_at=None)


@requires(Right.VIEW)
@require_GET
def detail(request: MemberRequest, node_id: int) -> HttpResponse:
    return _page(request, node_id, TestTextForm("", initial={"phone": request.user.phone}))


@requires(Right.MAINTAIN)
@require_GET
def tests(request: MemberRequest, node_id: int) -> HttpResponse:
    return render(request, "fleet/_tests.html", _tests(in_service(node_id)))


@requires(Right.MAINTAIN)
@require_POST
def test_shot(request: MemberRequest, node_id: int) -> HttpResponse:
    node = in_service(node_id)
    node.test_shot, node.test_shot_asked_at = uuid4(), timezone.now()
    node.save(update_fields=["test_shot", "test_shot_asked_at"])
    return _back(request, node)


@requires(Right.MAINTAIN)
@require_POST
def test_text(request: MemberRequest, node_id: int) -> HttpResponse:
    node = in_service(node_id)
    form = TestTextForm(request.cooperative.phone_region, request.POST)
    if not form.is_valid():
        return _page(request, node_id, form)
    with transaction.atomic():
        queue_modem_test(node, form.cleaned_data["phone"], user=request.user)
        log(request.member, gettext_noop("Asked camera %(node)s for a test text"), node=node)
    return _back(request, node)


@requires(Right.MAINTAIN)
def edit(request: MemberRequest, node_id: int) -> HttpResponse:
    node = in_service(node_id)
    title = _("Settings of %(node)s") % {"node": node}
    form = NodeForm(request.POST or None, instance=node)
    if not form.is_valid():
        return render(request, "parts/form_page.html", {"form": form, "title": title})
    with transaction.atomic():
        # Only these columns, since a heartbeat or a revocation may have changed the others meanwhile.
        node.save(update_fields=form.changed_data)
        log(request.member, gettext_noop("Changed the settings of camera %(node)s"), node=node)
    messages.success(request, _("Saved. Each camera follows at its next check-in."))
    return _back(request, node)


@requires(Right.MAINTAIN)
def move(request: MemberRequest, node_id: int) -> HttpResponse:
    node = in_service(node_id)
    form = PlotForm(request.POST or None, initial={"plot": node.plot})
    if not form.is_valid():
        intro = _(
            "Do this when the camera stands on its new plot. Its photos until now stay with the old one."
        )
        context = {
            "form": form,
            "title": _("Move %(node)s") % {"node": node},
            "intro": intro,
            "action": _("Move"),
        }
        return render(request, "parts/form_page.html", context)
    plot = form.cleaned_data["plot"]
    with transaction.atomic():
        placements.move(node, plot)
        log(request.member, gettext_noop("Moved camera %(node)s to plot %(plot)s"), node=node, plot=plot)
    return _back(request, node)


@requires(Right.MAINTAIN)
@require_POST
@transaction.atomic
def pause(request: MemberRequest, node_id: int) -> HttpResponse:
    node = in_service(node_id)
    node.paused = request.POST.get("action") != "resume"
    node.save(update_fields=["paused"])
    sentence = (
        gettext_noop("Paused camera %(node)s") if node.paused else gettext_noop("Resumed camera %(node)s")
    )
    log(request.member, sentence, node=node)
    return _back(request, node)


def _page(request: MemberRequest, node_id: int, form: TestTextForm) -> HttpResponse:
    node = get_object_or_404(with_state(Node.objects.all()), pk=node_id)
    photos = Photo.objects.select_related("analysis", "review")
    wording.label(node)
    on_duty = FallbackDuty.objects.filter(node=node, plot=node.plot_id, until__gt=timezone.now())
    handouts = Handout.objects.filter(node=node, plot__in=on_duty.values("plot"))
    context = {
        "form": form,
        "troubles": wording.troubles(node),
        "held": held().filter(node=node).count(),
        "model_name": node.model_sha256 and name_of(node.model_sha256),
        "photo": photos.filter(node=node).exclude(image="").order_by("-taken_at").first(),
        "placements": node.placements.select_related("plot").order_by("-started_at"),
        "handout": handouts.order_by("until").last() if node.trusted else None,
        "model_is_current": node.model_sha256 == active_model(request.cooperative).sha256,
        "sim_warning_day": request.cooperative.today() + SIM_WARNING,
    }
    return render(request, "fleet/node.html", context | _tests(node))


def _tests(node: Node) -> dict[str, Any]:
    photos = Photo.objects.select_related("analysis", "review")
    shot = photos.filter(node=node, uuid=node.test_shot).first() if node.test_shot else None
    text = Message.objects.filter(only_through=node, purpose=Purpose.TEST).order_by("-pk").first()
    lately = timezone.now() - TEST_WAIT
    awaited = queue.awaited(shot) if shot else "first"
    asked = [node.test_shot_asked_at if awaited else None]
    asked.append(text.created_at if text and text.state in (State.QUEUED, State.SENDING) else None)
    return {
        "node": node,
        "shot": shot,
        "awaited": awaited,
        "aim": wording.aim_of(shot),
        "shot_faults": wording.translated(node.problems),
        "text": text,
        "waiting": any(at and at > lately for at in asked),
    }


def _back(request: MemberRequest, node: Node) -> HttpResponse:
    return redirect("fleet:node", request.cooperative.slug, node.pk)

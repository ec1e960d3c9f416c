"""An admin's pages for the cooperative's models."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext
from django.views.decorators.http import require_POST

from detection.analysis import queue
from detection.models import Activation, Comparison, ModelVersion, Photo
from detection.registry import comparing, versions
from detection.registry.forms import ClassMapForm, PeriodForm, VersionForm
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Right
from paddyvision.modelfile import MAX_MODEL_BYTES, ModelError

FEW_PHOTOS = 50


def _back(request: MemberRequest) -> HttpResponse:
    return redirect("detection:models", request.cooperative.slug)


def _posted_number(request: MemberRequest, name: str) -> int | None:
    try:
        return forms.IntegerField(required=False).clean(request.POST.get(name))
    except forms.ValidationError as error:
        raise BadRequest from error


def _posted_version(request: MemberRequest) -> ModelVersion | None:
    """None is the shipped model."""
    if (pk := _posted_number(request, "version")) is None:
        return None
    version = get_object_or_404(ModelVersion, pk=pk)
    if not version.ready:
        raise BadRequest("Its classes are not mapped.")
    return version


@requires(Right.ADMINISTER)
def model_list(request: MemberRequest) -> HttpResponse:
    active = versions.active_model(request.cooperative)
    comparisons = {row.candidate_id: row for row in Comparison.objects.filter(baseline=active.version)}
    others = [version for version in [*ModelVersion.objects.all(), None] if version != active.version]
    context = {
        "active": active,
        "activation": Activation.objects.first(),
        "previous": versions.previous_model(),
        "others": [
            _candidate(version, comparisons.get(version.pk if version else None)) for version in others
        ],
        "reviewed": len(comparing.reviewed_photos()),
        "few": FEW_PHOTOS,
        "left": queue.reanalysis_left(),
    }
    context["busy"] = context["left"] or any(row.due_at for row in comparisons.values())
    return render(request, "detection/models.html", context)


def _candidate(version: ModelVersion | None, comparison: Comparison | None) -> dict[str, Any]:
    shown: dict[str, Any] = {"model": versions.model_for(version), "comparison": comparison}
    if comparison:
        done = len(comparison.answers)
        shown |= {
            "done": done,
            "total": done + len(comparison.waiting),
            "rows": comparing.score(comparison.answers),
        }
    return shown


@requires(Right.ADMINISTER)
def upload(request: MemberRequest) -> HttpResponse:
    form = VersionForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            version = versions.add_version(
                request.member, form.cleaned_data["name"] or file.name[:60], file.read()
            )
        except ModelError as error:
            form.add_error("file", str(error))
        else:
            messages.success(request, _("The model is uploaded. Nothing changes until you activate it."))
            return (
                _back(request)
                if version.ready
                else redirect("detection:classes", request.cooperative.slug, version.pk)
            )
    intro = _(
        "A file from “paddywatch export”, or an Ultralytics YOLOv8 detection model exported to ONNX, of up "
        "to %(limit)d MB. It is tried on a sample picture first, which takes a few seconds."
    ) % {"limit": MAX_MODEL_BYTES // 2**20}
    context = {"form": form, "title": _("Upload a model"), "intro": intro, "action": _("Upload")}
    return render(request, "parts/form_page.html", context)


@requires(Right.ADMINISTER)
def classes(request: MemberRequest, version_id: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=version_id)
    if not version.classes or version == versions.active_model(request.cooperative).version:
        return _back(request)
    form = ClassMapForm(request.POST or None, version=version)
    if form.is_valid():
        versions.map_classes(request.member, version, form.class_map())
        return _back(request)
    intro = _("Say what each class of this model means. Ignore a class that stands for healthy leaves.")
    return render(request, "parts/form_page.html", {"form": form, "title": version.name, "intro": intro})


@requires(Right.ADMINISTER)
@require_POST
def compare(request: MemberRequest) -> HttpResponse:
    comparing.start(request.cooperative, _posted_version(request))
    return _back(request)


@requires(Right.ADMINISTER)
@require_POST
def activate(request: MemberRequest) -> HttpResponse:
    versions.activate(request.member, _posted_version(request))
    messages.success(
        request, _("The model is active. Earlier photos keep their results until you re-analyse them.")
    )
    return _back(request)


@requires(Right.ADMINISTER)
@require_POST
def roll_back(request: MemberRequest) -> HttpResponse:
    versions.roll_back(request.member, _posted_number(request, "activation") or 0)
    messages.success(request, _("Rolled back. Re-analyse the days in which the other model was active."))
    return _back(request)


@requires(Right.ADMINISTER)
@require_POST
def remove(request: MemberRequest, version_id: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=version_id)
    if version == versions.active_model(request.cooperative).version:
        messages.error(request, _("The active model cannot be deleted."))
    else:
        versions.remove(request.member, version)
    return _back(request)


@requires(Right.ADMINISTER)
def reanalyse(request: MemberRequest) -> HttpResponse:
    today = request.cooperative.today()
    form = PeriodForm(request.POST or None, initial={"first": today - timedelta(days=6), "last": today})
    if form.is_valid():
        first, last = form.cleaned_data["first"], form.cleaned_data["last"]
        count = queue.analyse_again(
            Photo.objects.filter(day__range=(first, last), status=Photo.Status.ANALYSED)
        )
        log(
            request.member,
            gettext_noop("Re-analysed the photos from %(first)s to %(last)s"),
            first=first,
            last=last,
        )
        said = ngettext(
            "%(count)d photo will be re-analysed.", "%(count)d photos will be re-analysed.", count
        )
        messages.success(request, said % {"count": count})
        return _back(request)
    intro = _(
        "The active model looks again at every photo of the period that still has its file. Totals follow, "
        "reviews stand, and nobody is texted. New photos go first meanwhile."
    )
    context = {"form": form, "title": _("Re-analyse a period"), "intro": intro, "action": _("Re-analyse")}
    return render(request, "parts/form_page.html", context)

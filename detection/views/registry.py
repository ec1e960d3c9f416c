"""An admin's pages for the cooperative's models."""

from datetime import timedelta
from pathlib import Path
from shutil import copyfileobj
from tempfile import NamedTemporaryFile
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
from detection.intake import disk
from detection.models import Activation, Comparison, Learning, ModelVersion
from detection.names import CONDITION_LABELS
from detection.registry import comparing, judgements, learning, reanalysing, slices, versions
from detection.registry.forms import ClassMapForm, PeriodForm, VersionForm
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Right
from paddyvision.learning.lessons import FEWEST_REVIEWS
from paddyvision.modelfile import MAX_MODEL_BYTES, ModelError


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
    latest = Learning.objects.first()
    context = {
        "active": _shown(active.version, comparisons),
        "activation": Activation.objects.first(),
        "previous": versions.previous_model(),
        "others": [_shown(version, comparisons) for version in others],
        "reviewed": slices.reviewed().count(),
        "fewest": FEWEST_REVIEWS,
        "reanalysis": reanalysing.progress(),
        "second_opinions": queue.second_opinions().count(),
        "learning": latest,
        "learnt": latest and latest.report and judgements.of_report(latest.report),
        "read": latest and latest.total - len(latest.waiting),
    }
    is_due = any(row and row.due_at for row in [*comparisons.values(), latest])
    context["busy"] = is_due or context["reanalysis"]
    return render(request, "detection/models.html", context)


def _shown(version: ModelVersion | None, comparisons: dict[int | None, Comparison]) -> dict[str, Any]:
    comparison = comparisons.get(version.pk if version else None)
    shown: dict[str, Any] = {"model": versions.model_for(version), "comparison": comparison}
    if version and version.classes:
        shown["trusted"] = [
            CONDITION_LABELS[name] for name in CONDITION_LABELS if name in version.calibration
        ]
    if version and version.report:
        shown["judgement"] = judgements.of_report(version.report)
    elif comparison and comparison.due_at:
        shown |= {"done": len(comparison.answers), "total": len(comparison.answers) + len(comparison.waiting)}
    elif comparison and comparison.answers and comparison.baseline_id != comparison.candidate_id:
        shown["judgement"] = judgements.of_rows(comparing.score(comparison.answers))
    return shown


@requires(Right.ADMINISTER)
@require_POST
def learn(request: MemberRequest) -> HttpResponse:
    if disk.nearly_full():  # what it learnt could not be stored
        messages.error(request, _("The server's disk is nearly full."))
    else:
        learning.start(request.member)
    return _back(request)


@requires(Right.ADMINISTER)
def upload(request: MemberRequest) -> HttpResponse:
    form = VersionForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            with (
                NamedTemporaryFile() as copy
            ):  # a small upload is not on disk, and a large one is not read whole
                copyfileobj(file, copy)
                copy.flush()
                name = form.cleaned_data["name"] or file.name[:60]
                version = versions.add_version(request.member, name, Path(copy.name))
        except ModelError as error:
            form.add_error("file", error.said(_))
        else:
            said = _("“%(name)s” is uploaded. Nothing changes until you activate it.")
            messages.success(request, said % {"name": version.name})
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
        comparing.start(request.cooperative, version)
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
    versions.activate(request.member, version := _posted_version(request))
    said = _("“%(name)s” is active. Earlier photos keep their results until you re-analyse them.")
    messages.success(request, said % {"name": versions.model_for(version).name})
    return _back(request)


@requires(Right.ADMINISTER)
@require_POST
def roll_back(request: MemberRequest) -> HttpResponse:
    undone = versions.roll_back(request.member, _posted_number(request, "activation") or 0)
    said = (
        _("Rolled back to “%(name)s”. Re-analyse the days in which the other model was active.")
        if undone
        else _("Nothing changed: “%(name)s” is active.")
    )
    messages.success(request, said % {"name": versions.active_model(request.cooperative).name})
    return _back(request)


@requires(Right.ADMINISTER)
@require_POST
def remove(request: MemberRequest, version_id: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=version_id)
    if version == versions.active_model(request.cooperative).version:
        messages.error(request, _("“%(name)s” is active, and cannot be deleted.") % {"name": version.name})
    else:
        versions.remove(request.member, version)
    return _back(request)


@requires(Right.ADMINISTER)
def reanalyse(request: MemberRequest) -> HttpResponse:
    today = request.cooperative.today()
    form = PeriodForm(request.POST or None, initial={"first": today - timedelta(days=6), "last": today})
    if form.is_valid():
        first, last = form.cleaned_data["first"], form.cleaned_data["last"]
        row = reanalysing.start(request.cooperative, first, last)
        log(
            request.member,
            gettext_noop("Re-analysed the photos from %(first)s to %(last)s"),
            first=first,
            last=last,
        )
        if not row.due_at:
            said = ngettext(
                "%(count)d photo will be re-analysed.", "%(count)d photos will be re-analysed.", row.total
            )
            messages.success(request, said % {"count": row.total})
        return _back(request)
    intro = _(
        "The active model looks again at every photo of the period that still has its file. Totals follow, "
        "reviews stand, and nobody is texted. New photos go first meanwhile."
    )
    context = {"form": form, "title": _("Re-analyse a period"), "intro": intro, "action": _("Re-analyse")}
    return render(request, "parts/form_page.html", context)

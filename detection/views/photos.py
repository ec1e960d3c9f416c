"""The list of photos, a photo's page, and its files."""

from http import HTTPStatus
from pathlib import PurePath
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from detection import pictures
from detection.analysis import queue
from detection.forms import CorrectionForm, FilterForm
from detection.models import Photo
from detection.names import CONDITION_LABELS, UNUSABLE_REASONS
from detection.registry import versions
from detection.review import corrections
from farm.access import MemberRequest, requires
from farm.models.people import Right
from paddyvision.decoding import PhotoError

PAGE_SIZE = 36
# Counting further would cost more than anyone pages through; the filters reach the rest.
LISTED = PAGE_SIZE * 100
LARGE_SIDE = 1920


@requires(Right.VIEW)
def photo_list(request: MemberRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    photos = form.narrow(Photo.objects.for_display()).order_by("-taken_at")
    page = Paginator(photos[:LISTED], PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "cut_off": page.paginator.count == LISTED and not page.has_next()}
    return render(request, "detection/photos.html", context)


@requires(Right.VIEW)
def photo_page(request: MemberRequest, photo_uuid: UUID) -> HttpResponse:
    photo = get_object_or_404(Photo.objects.for_display().select_related("node", "user"), uuid=photo_uuid)
    awaited = queue.awaited(photo)
    if awaited and request.GET.get("awaited") == awaited:  # the page that asks stays as it is
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    may_correct = corrections.may_correct(photo, request.member)
    context: dict[str, object] = {"photo": photo, "awaited": awaited, "may_correct": may_correct}
    if analysis := getattr(photo, "analysis", None):
        context |= {
            "model_name": versions.name_of(analysis.model_sha256),
            "scores": [
                (name, analysis.scores[key])
                for key, name in CONDITION_LABELS.items()
                if key in analysis.scores
            ],
            "unscored": [str(name) for key, name in CONDITION_LABELS.items() if key not in analysis.scores],
            "unusable_because": UNUSABLE_REASONS.get(analysis.unusable_because),
        }
    if photo.is_repeat:
        context["counted_copy"] = Photo.objects.counted().filter(plot=photo.plot, sha256=photo.sha256).first()
    return render(request, "detection/photo.html", context)


@requires(Right.SCOUT)
def correct(request: MemberRequest, photo_uuid: UUID) -> HttpResponse:
    photo = get_object_or_404(Photo, uuid=photo_uuid)
    if not corrections.may_correct(photo, request.member):
        raise PermissionDenied
    # An impossible time is left blank, so that saving a new plot cannot pass off the arrival as the capture.
    taken_at = None if photo.impossible_time else photo.taken_at.replace(second=0, microsecond=0)
    form = CorrectionForm(request.POST or None, initial={"plot": photo.plot_id, "taken_at": taken_at})
    if form.is_valid():
        new_time = form.cleaned_data["taken_at"]
        corrections.correct(
            photo,
            request.member,
            plot=form.cleaned_data["plot"],
            taken_at=None if new_time == taken_at else new_time,
        )
        messages.success(request, _("The photo is corrected, and the totals have followed."))
        return redirect(photo)
    return render(
        request, "parts/form_page.html", {"form": form, "title": _("Correct a photo's plot or time")}
    )


@requires(Right.MANAGE)
@require_POST
def retry_failed(request: MemberRequest) -> HttpResponse:
    count = queue.analyse_again(Photo.objects.filter(status=Photo.Status.FAILED))
    said = ngettext("%(count)d photo will be tried again.", "%(count)d photos will be tried again.", count)
    messages.success(request, said % {"count": count})
    return redirect(
        reverse("detection:photos", args=[request.cooperative.slug], query={"verdict": "pending"})
    )


@requires(Right.VIEW)
def photo_file(request: MemberRequest, photo_uuid: UUID, size: str) -> HttpResponse:
    if size == "original" and not request.member.may(Right.MANAGE):  # its EXIF says where somebody stood
        raise PermissionDenied
    photo = get_object_or_404(Photo.objects.with_pixels(), uuid=photo_uuid)
    try:
        if size == "original":
            name = f"{photo.uuid}{PurePath(photo.image.name).suffix}"
            response = HttpResponse(pictures.original(photo), content_type="application/octet-stream")
            response["Content-Disposition"] = content_disposition_header(True, name) or ""
        elif size == "large":
            response = HttpResponse(pictures.as_jpeg(pictures.fitted(photo, LARGE_SIDE)), "image/jpeg")
        else:
            response = HttpResponse(pictures.thumbnail(photo), "image/jpeg")
    except PhotoError as error:
        raise Http404 from error
    patch_cache_control(response, private=True, max_age=24 * 3600)
    return response

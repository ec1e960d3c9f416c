"""The review queue, and what comes of it."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from detection.forms import PlotField, PlotForm, ReviewForm
from detection.models import Photo
from detection.models.photos import PhotoQuerySet
from detection.names import CONDITION_LABELS
from detection.review import corrections, dataset, ranking
from farm.access import MemberRequest, requires
from farm.models.people import Right
from farm.views.downloads import download
from paddyrules.catalogue import condition_colour
from paddyrules.verdicts import Verdict

GRID = 20


class PlaceForm(PlotForm):
    """Where the reviewer is in the queue. It travels in the address; what is wrong in it is ignored."""

    plot = PlotField(required=False)
    skip = forms.IntegerField(required=False, min_value=0)
    last = forms.UUIDField(required=False)

    def place(self) -> dict[str, Any]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}


class GridForm(forms.Form):
    """The photos that were ticked, among those that were shown."""

    photos: "forms.ModelMultipleChoiceField[Photo]" = forms.ModelMultipleChoiceField(
        None, to_field_name="uuid", required=False
    )
    shown = forms.IntegerField(min_value=0, max_value=GRID, required=False)

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        self.fields["photos"].queryset = Photo.objects.with_pixels().exclude(verdict="")  # type: ignore[attr-defined]

    def ticked(self) -> PhotoQuerySet:
        if len(self.data.getlist("photos")) > GRID or not self.is_valid():  # type: ignore[attr-defined]
            raise BadRequest
        return self.cleaned_data["photos"]


def _queue_url(request: MemberRequest, view: str = "detection:review", **changes: Any) -> str:
    query = {name: request.GET.get(name) for name in ("plot", "skip")} | changes
    kept = {name: value for name, value in query.items() if value}
    return reverse(view, args=[request.cooperative.slug], query=kept)


def _editor(photo: Photo) -> dict[str, Any]:
    return {
        "photo": photo,
        "conditions": list(CONDITION_LABELS.items()),
        "editor": {
            "size": [photo.width, photo.height],
            "boxes": [
                {"condition": found["condition"], "box": list(map(round, found["box"]))}
                for found in photo.boxes
            ],
            "labels": dict(CONDITION_LABELS),
            "colours": {name: condition_colour(name) for name in CONDITION_LABELS},
        },
    }


@requires(Right.MANAGE)
def review(request: MemberRequest) -> HttpResponse:
    place = PlaceForm(request.GET).place()
    entries = ranking.review_queue(place.get("plot"))
    skip = min(place.get("skip", 0), len(entries))
    context: dict[str, Any] = {
        "in_queue": True,
        "plot": place.get("plot"),
        "waiting": len(entries),
        "more": len(entries) >= ranking.LONGEST,
        "skipped": skip,
        "restart_url": _queue_url(request, skip=0),
        "back_url": _queue_url(request, skip=skip - 1) if skip else "",
        "skip_url": _queue_url(request, skip=skip + 1),
    }
    if "last" in place:
        context["last"] = Photo.objects.exclude(reviewed_at=None).filter(uuid=place["last"]).first()
    if skip < len(entries):
        photo = Photo.objects.for_display().get(pk=entries[skip].photo_id)
        context |= _editor(photo) | {"reason": entries[skip].reason}
    return render(request, "detection/review.html", context)


@requires(Right.MANAGE)
def review_photo(request: MemberRequest, photo_uuid: UUID) -> HttpResponse:
    reviewable = Photo.objects.for_display().with_pixels().exclude(verdict="")
    photo = get_object_or_404(reviewable, uuid=photo_uuid)
    in_queue = "queue" in request.GET
    form = ReviewForm(request.POST or None, photo=photo)
    if form.is_valid():
        corrections.save_review(photo, request.member, **form.cleaned_data)
        if in_queue:
            return redirect(_queue_url(request, last=photo.uuid))
        messages.success(request, _("Your review is saved."))
        return redirect(photo)
    context = _editor(photo) | {"form": form, "in_queue": in_queue, "skip_url": _queue_url(request)}
    return render(request, "detection/review.html", context)


@requires(Right.MANAGE)
@require_POST
def withdraw(request: MemberRequest, photo_uuid: UUID) -> HttpResponse:
    photo = get_object_or_404(Photo, uuid=photo_uuid)
    corrections.withdraw_review(photo, request.member)
    messages.success(request, _("The review is withdrawn, and the model's answer counts again."))
    return redirect(_queue_url(request) if "queue" in request.GET else photo)


@requires(Right.MANAGE)
def grid(request: MemberRequest) -> HttpResponse:
    """The next photos of the queue at once. Those left unticked stay in it, behind the reviewer."""
    place = PlaceForm(request.GET).place()
    skip = place.get("skip", 0)
    if request.method == "POST":
        return _undo_grid(request) if "undo" in request.POST else _clear_grid(request, skip)
    entries = ranking.review_queue(place.get("plot"))
    ids = [entry.photo_id for entry in entries[skip : skip + GRID]]
    photos = Photo.objects.for_display().in_bulk(ids)
    context = {
        "photos": [photos[pk] for pk in ids],
        "waiting": len(entries),
        "cleared": _own_clears(request, GridForm(request.GET).ticked()),
        "back": request.GET.get("back", ""),
    }
    return render(request, "detection/grid.html", context)


def _clear_grid(request: MemberRequest, skip: int) -> HttpResponse:
    form = GridForm(request.POST)
    ticked = form.ticked()
    left = max((form.cleaned_data["shown"] or 0) - len(ticked), 0)
    # What a colleague has answered meanwhile stands.
    cleared = list(ticked.filter(reviewed_at=None).order_by("plot"))
    with transaction.atomic():
        for photo in cleared:
            corrections.save_review(photo, request.member, Verdict.CLEAR)
    done = [photo.uuid for photo in cleared]
    return redirect(_queue_url(request, "detection:grid", skip=skip + left, back=skip, photos=done))


def _undo_grid(request: MemberRequest) -> HttpResponse:
    with transaction.atomic():
        for photo in _own_clears(request, GridForm(request.POST).ticked()):
            corrections.withdraw_review(photo, request.member)
    return redirect(_queue_url(request, "detection:grid"))


def _own_clears(request: MemberRequest, photos: PhotoQuerySet) -> PhotoQuerySet:
    return photos.filter(review__user=request.member.user, review__verdict=Verdict.CLEAR).order_by("plot")


@requires(Right.MANAGE)
def agreement(request: MemberRequest) -> HttpResponse:
    overall, rows = ranking.agreement()
    context = {"overall": overall, "rows": rows, "exportable": dataset.exportable().count()}
    return render(request, "detection/agreement.html", context)


@requires(Right.MANAGE)
def export(request: MemberRequest) -> HttpResponseBase:
    name = f"{request.cooperative.slug}-reviewed-{request.cooperative.today()}.zip"
    return download(request, name, dataset.archive(dataset.exportable()))

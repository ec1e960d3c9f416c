"""The upload page, and the two requests that its script makes."""

from http import HTTPStatus
from uuid import UUID

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_http_methods

from detection.analysis import queue
from detection.forms import UploadForm
from detection.intake import placing
from detection.intake.guards import Refusal, read_body, refusals
from detection.models import Photo
from farm.access import MemberRequest, requires
from farm.models.land import Plot
from farm.models.people import Right
from paddyvision.decoding import MAX_BYTES, SUFFIXES

RESULTS_AT_ONCE = 50


@requires(Right.SCOUT)
def upload_page(request: MemberRequest) -> HttpResponse:
    context = {
        "form": UploadForm(initial={"plot": request.GET.get("plot")}),
        "has_plots": Plot.objects.filter(archived_at=None).exists(),
        "max_bytes": str(MAX_BYTES),
        "suffixes": ",".join(sorted(SUFFIXES)),
    }
    return render(request, "detection/upload.html", context)


@requires(Right.SCOUT)
@require_http_methods(["PUT"])
def upload_one(request: MemberRequest) -> HttpResponse:
    """The body is the file. It is a PUT because the CSRF check would read a POST before any limit applies."""
    form = UploadForm(request.GET)
    try:
        data = read_body(request, f"user:{request.user.pk}")
        if not form.is_valid():
            problems = (f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items())
            raise Refusal(HTTPStatus.BAD_REQUEST, "invalid", " ".join(problems))
        with refusals():
            done = placing.upload(request.member, data, name=request.GET.get("name", ""), **form.cleaned_data)
    except Refusal as refusal:
        return refusal.response()
    return JsonResponse({"uuid": done.photo.uuid, "notes": done.notes})


@requires(Right.SCOUT)
def upload_results(request: MemberRequest) -> HttpResponse:
    """A card for each named photo that has news. The page already shows those named as `provisional`."""
    shown = request.GET.getlist("provisional")
    try:
        wanted: list[UUID] = list(
            map(forms.UUIDField().clean, (request.GET.getlist("photo") + shown)[:RESULTS_AT_ONCE])
        )
    except forms.ValidationError as error:
        raise BadRequest from error
    photos = Photo.objects.for_display().filter(uuid__in=wanted).exclude(status=Photo.Status.PENDING)
    answers = {}
    for photo in photos:
        awaited = queue.awaited(photo)
        if awaited and str(photo.uuid) in shown:
            continue
        card = render_to_string("detection/_card.html", {"photo": photo, "awaited": awaited}, request)
        answers[str(photo.uuid)] = {"card": card, "state": "provisional" if awaited else "analysed"}
    return JsonResponse(answers)

from django.http import Http404, HttpResponse
from django.shortcuts import render

from dashboard.guide.entries import OTHER, entries
from detection.models import Photo
from farm.access import MemberRequest, requires
from farm.models.people import Right

PHOTOS_SHOWN = 8


@requires(Right.VIEW)
def index(request: MemberRequest) -> HttpResponse:
    return render(request, "guide/index.html", {"entries": entries().values()})


@requires(Right.VIEW)
def entry(request: MemberRequest, condition: str) -> HttpResponse:
    if not (found := entries().get(condition)):
        raise Http404
    photos = Photo.objects.for_display().reviewed().with_pixels().filter(is_repeat=False).showing(condition)
    context = {"entry": found, "photos": None if condition == OTHER else photos[:PHOTOS_SHOWN]}
    return render(request, "guide/entry.html", context)

from django.http import Http404, HttpResponse
from django.shortcuts import render

from dashboard.guide.entries import entries
from farm.access import MemberRequest, requires
from farm.models.people import Right


@requires(Right.VIEW)
def index(request: MemberRequest) -> HttpResponse:
    return render(request, "guide/index.html", {"entries": entries().values()})


@requires(Right.VIEW)
def entry(request: MemberRequest, condition: str) -> HttpResponse:
    if condition not in entries():
        raise Http404
    return render(request, "guide/entry.html", {"entry": entries()[condition], "entries": entries().values()})

"""The page on which the site's operator lets a cooperative reach one address on the server's own network."""

from typing import cast

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from alerts.channels import label_of
from alerts.channels.causes import Cause
from alerts.models.routes import Route
from alerts.routes import editing
from farm.access import across_cooperatives, signed_in, working_for
from farm.models.people import User


@signed_in
def addresses(request: HttpRequest) -> HttpResponse:
    if not cast(User, request.user).is_superuser:
        raise PermissionDenied
    with across_cooperatives("the operator answers for the server's network"):
        concerned = Route.objects.filter(Q(fault=Cause.PRIVATE) | ~Q(allowed="")).select_related(
            "cooperative"
        )
        if request.method == "POST":
            chosen = request.POST.get("route", "")
            _decide(
                get_object_or_404(concerned, pk=chosen if chosen.isdecimal() and len(chosen) < 19 else 0),
                request,
            )
            return redirect("routes:addresses")
        rows = [(route, label_of(route.channel), _wanted(route)) for route in concerned.order_by("id")]
    return render(request, "routes/addresses.html", {"rows": rows})


def _wanted(route: Route) -> str:
    return route.fault_detail if route.fault == Cause.PRIVATE else ""


def _decide(route: Route, request: HttpRequest) -> None:
    address = request.POST.get("allow", "")
    if address and address != _wanted(route):
        return  # Its admin has changed it since the operator read it.
    with working_for(route.cooperative), transaction.atomic():
        Route.objects.filter(pk=route.pk).update(allowed=address)
        editing.check_now(route.channel)

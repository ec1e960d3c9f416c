from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST, require_safe
from prometheus_client import CONTENT_TYPE_LATEST

from detection.intake import disk
from farm.access import MemberRequest, public, requires
from farm.background import clock
from farm.models.people import Right
from farm.models.site import Site
from paddywatch.operations import checks, probes, timekeeping
from paddywatch.operations.metrics import exposition
from paddywatch.operations.switch import set_sending


@public
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    if disk.full():
        return JsonResponse({"status": "disk full"}, status=503)
    try:
        Site.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "database unreachable"}, status=503)
    if challenge := request.GET.get("challenge"):
        return JsonResponse({"status": "ok", "proof": probes.proof(challenge), "https": request.is_secure()})
    return JsonResponse({"status": "ok"})


@public
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(exposition(), content_type=CONTENT_TYPE_LATEST)


@requires(Right.ADMINISTER)
def health(request: MemberRequest) -> HttpResponse:
    findings = checks.findings()
    faults = sum(finding.level == "bad" for finding in findings)
    context = {"findings": findings, "faults": faults, "clock": clock.read()}
    return render(request, "operations/health.html", context)


@requires(Right.ADMINISTER)
@require_POST
def resume_sending(request: MemberRequest) -> HttpResponse:
    if not request.user.is_superuser:  # the pause covers every cooperative on the site
        raise PermissionDenied
    set_sending(paused=False)
    return redirect("health", request.cooperative.slug)


@requires(Right.ADMINISTER)
@require_POST
def confirm_clock(request: MemberRequest) -> HttpResponse:
    if not request.user.is_superuser:  # so does the clock
        raise PermissionDenied
    timekeeping.accept()
    return redirect("health", request.cooperative.slug)

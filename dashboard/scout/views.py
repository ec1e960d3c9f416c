"""The app's own files. They hold nobody's data, so they are public; the data comes from api.scouts."""

import json

from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from dashboard.scout import shell
from farm.access import MemberRequest, public, requires
from farm.models.people import Right
from paddyrules.languages import LANGUAGES


@requires(Right.SCOUT)
def open_app(request: MemberRequest) -> HttpResponse:
    return redirect(reverse("scout:app", query={"lang": get_language(), "coop": request.cooperative.slug}))


@public
@require_safe
def app(request: HttpRequest) -> HttpResponse:
    asked = request.GET.get("lang", "")
    return HttpResponse(shell.page(asked if asked in LANGUAGES else get_language()))


@public
@require_safe
def manifest(request: HttpRequest) -> HttpResponse:
    icons = [
        {"src": static(f"scout/icon-{size}.png"), "sizes": f"{size}x{size}", "purpose": "any maskable"}
        for size in (192, 512)
    ]
    description = {
        "name": "PaddyWatch",
        "description": _("Survey and photograph rice plots, with or without signal."),
        "start_url": reverse("scout:app"),
        "scope": "/",  # with the login page, which an iPhone would otherwise open outside the app
        "display": "standalone",
        "theme_color": "#0e3a27",
        "background_color": "#ffffff",
        "icons": icons,
    }
    return JsonResponse(description, content_type="application/manifest+json")


@public
@require_safe
def service_worker(request: HttpRequest) -> HttpResponse:
    """Its text changes with any of the app's files, which is what makes a phone fetch them again."""
    release = json.dumps({"release": shell.release(), "urls": shell.offline_urls()})
    return _script(f'import {{ serve }} from "{static("scout/offline.js")}";\nserve({release});\n')


@public
@require_safe
@csp_update({"script-src": ["'wasm-unsafe-eval'"]})
def inference_worker(request: HttpRequest) -> HttpResponse:
    """A worker works offline only if its own address lies under /scout/, the service worker's scope."""
    return _script(f'import "{static("scout/inference/worker.js")}";\n')


def _script(source: str) -> HttpResponse:
    return HttpResponse(source, content_type="text/javascript", headers={"Cache-Control": "no-cache"})

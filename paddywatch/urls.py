from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.urls import include, path
from django.views.defaults import page_not_found

from farm.access import public
from paddywatch.backups.views import after_restore
from paddywatch.demo.views import simulated_node, tour_step
from paddywatch.operations import views


@public
def favicon(request: HttpRequest) -> HttpResponse:
    """Browsers ask for it beside a file, or an error page that stands outside the frame."""
    return redirect(static("icon.svg"))


urlpatterns = [
    path("favicon.ico", favicon, name="favicon"),
    path("healthz", views.healthz, name="healthz"),
    path("metrics", views.metrics, name="metrics"),
    path("c/<slug:coop>/health/", views.health, name="health"),
    path("c/<slug:coop>/health/resume/", views.resume_sending, name="resume-sending"),
    path("c/<slug:coop>/health/clock/", views.confirm_clock, name="confirm-clock"),
    path("c/<slug:coop>/restored/", after_restore, name="after-restore"),
    path("c/<slug:coop>/demo/", simulated_node, name="demo-node"),
    path("c/<slug:coop>/demo/tour/", tour_step, name="demo-tour"),
    path("i18n/", include("django.conf.urls.i18n")),
    path("api/v1/", include("api.urls")),
    path("", include("dashboard.urls")),
    path("", include("dashboard.fleet.urls")),
    path("", include("dashboard.guide.urls")),
    path("", include("dashboard.sharing.urls")),
    path("", include("dashboard.scout.urls")),
    path("", include("dashboard.surveys.urls")),
    path("", include("alerts.outbreaks.urls")),
    path("", include("alerts.farmers.urls")),
    path("", include("alerts.outbox.urls")),
    path("", include("alerts.sending.urls")),
    path("", include("alerts.routes.urls")),
    path("", include("alerts.channels.urls")),
    path("", include("detection.urls")),
    path("", include("farm.urls")),
]


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such address. Is an id in it malformed?"}, status=404)
    return page_not_found(request, exception)

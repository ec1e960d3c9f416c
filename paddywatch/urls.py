from django.urls import include, path

from paddywatch.operations import views

urlpatterns = [
    path("healthz", views.healthz, name="healthz"),
    path("i18n/", include("django.conf.urls.i18n")),
    path("api/v1/", include("api.urls")),
    path("", include("dashboard.urls")),
    path("", include("dashboard.fleet.urls")),
    path("", include("dashboard.guide.urls")),
    path("", include("dashboard.scout.urls")),
    path("", include("alerts.outbreaks.urls")),
    path("", include("alerts.farmers.urls")),
    path("", include("alerts.outbox.urls")),
    path("", include("detection.urls")),
    path("", include("farm.urls")),
]

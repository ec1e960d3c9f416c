from django.urls import path

from dashboard.scout import views

app_name = "scout"
urlpatterns = [
    path("c/<slug:coop>/scout/", views.open_app, name="open"),
    path("scout/", views.app, name="app"),
    path("scout/manifest.json", views.manifest, name="manifest"),
    path("scout/service-worker.js", views.service_worker, name="service-worker"),
    path("scout/inference.js", views.inference_worker, name="inference"),
]

from django.urls import path

from alerts.farmers import public, views
from farm.imports.views import upload

app_name = "farmers"
urlpatterns = [
    path("c/<slug:coop>/farmers/", views.farmer_list, name="list"),
    path("c/<slug:coop>/farmers/add/", views.add, name="add"),
    path("c/<slug:coop>/farmers/import/", upload, {"kind": "farmers"}, name="import"),
    path("c/<slug:coop>/farmers/shared-numbers/", views.shared, name="shared"),
    path("c/<slug:coop>/farmers/nobody-to-text/", views.uncovered, name="uncovered"),
    path("c/<slug:coop>/farmers/poster/<int:plot_id>/", views.poster, name="poster"),
    path("c/<slug:coop>/farmers/<int:farmer_id>/", views.detail, name="detail"),
    path("c/<slug:coop>/farmers/<int:farmer_id>/edit/", views.edit, name="edit"),
    path(
        "c/<slug:coop>/farmers/<int:farmer_id>/agrees/", views.record_consent, {"given": True}, name="agrees"
    ),
    path(
        "c/<slug:coop>/farmers/<int:farmer_id>/leaves/", views.record_consent, {"given": False}, name="leaves"
    ),
    path("c/<slug:coop>/farmers/<int:farmer_id>/merge/", views.merge, name="merge"),
    path("c/<slug:coop>/farmers/<int:farmer_id>/erase/", views.erase, name="erase"),
    path("join/code/<uuid:request_uuid>", public.code, name="code"),
    path("join/<str:token>", public.join, name="join"),
    path("leave/<str:token>", public.leave, name="leave"),
]

from django.urls import path

from alerts.outbox import views

app_name = "outbox"
urlpatterns = [
    path("c/<slug:coop>/messages/", views.log, name="log"),
    path("c/<slug:coop>/messages/outbox/", views.waiting, name="waiting"),
    path("c/<slug:coop>/messages/received/", views.received, name="received"),
    path("c/<slug:coop>/messages/test/", views.test, name="test"),
    path("c/<slug:coop>/messages/<int:message_id>/", views.detail, name="detail"),
    path("c/<slug:coop>/notices/", views.notices, name="notices"),
    path("c/<slug:coop>/notices/read/", views.mark_read, name="notices-read"),
]

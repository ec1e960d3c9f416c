from django.urls import path

from alerts.inbox import views as inbox
from alerts.outbox import views

app_name = "outbox"
urlpatterns = [
    path("c/<slug:coop>/messages/", views.log, name="log"),
    path("c/<slug:coop>/messages/outbox/", views.waiting, name="waiting"),
    path("c/<slug:coop>/messages/received/", inbox.received, name="received"),
    path("c/<slug:coop>/messages/received/<int:incoming_id>/", inbox.report, name="report"),
    path("c/<slug:coop>/messages/test/", views.test, name="test"),
    path("c/<slug:coop>/messages/<int:message_id>/", views.detail, name="detail"),
    path("c/<slug:coop>/notices/", views.notices, name="notices"),
    path("c/<slug:coop>/notices/read/", views.mark_read, name="notices-read"),
]

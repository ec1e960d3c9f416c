from django.urls import path

from alerts.routes import doubts

app_name = "routes"
urlpatterns = [
    path("c/<slug:coop>/messages/unknown/", doubts.doubts, name="doubts"),
]

from django.urls import path

from alerts.routes import allowing, doubts, registering, views

app_name = "routes"
urlpatterns = [
    path("c/<slug:coop>/routes/", views.routes, name="list"),
    path("c/<slug:coop>/routes/<slug:channel>/", views.edit, name="edit"),
    path("c/<slug:coop>/routes/<slug:channel>/change/", views.change, name="change"),
    path("c/<slug:coop>/routes/<slug:channel>/test/", views.test, name="test"),
    path("c/<slug:coop>/routes/<slug:channel>/wording/", registering.wordings, name="wordings"),
    path("c/<slug:coop>/messages/unknown/", doubts.doubts, name="doubts"),
    path("addresses/", allowing.addresses, name="addresses"),
]

from django.urls import path

from dashboard.sharing import views

app_name = "sharing"
urlpatterns = [
    path("c/<slug:coop>/share/", views.index, name="index"),
    path("c/<slug:coop>/share/week/", views.week, name="week"),
    path("c/<slug:coop>/share/warning/<int:outbreak_id>/", views.warning, name="warning"),
    path("c/<slug:coop>/share/advice/<slug:condition>/", views.advice, name="advice"),
]

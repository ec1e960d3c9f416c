from django.urls import path

from dashboard.guide import views

app_name = "guide"
urlpatterns = [
    path("c/<slug:coop>/guide/", views.index, name="index"),
    path("c/<slug:coop>/guide/<slug:condition>/", views.entry, name="entry"),
]

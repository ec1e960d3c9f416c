from django.urls import path

from api.readers import views

app_name = "api-readers"
urlpatterns = [
    path("summary", views.Summary.as_view(), name="summary"),
    path("plots", views.Plots.as_view(), name="plots"),
    path("daily-totals", views.DailyTotals.as_view(), name="daily-totals"),
    path("findings", views.Findings.as_view(), name="findings"),
    path("outbreaks", views.Outbreaks.as_view(), name="outbreaks"),
    path("visits", views.Visits.as_view(), name="visits"),
    path("messages", views.Messages.as_view(), name="messages"),
    path("nodes", views.Nodes.as_view(), name="nodes"),
]

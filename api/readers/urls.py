from django.urls import path

from api.readers import surveys, views

app_name = "api-readers"
urlpatterns = [
    path("summary", views.Summary.as_view(), name="summary"),
    path("plots", views.Plots.as_view(), name="plots"),
    path("daily-totals", views.DailyTotals.as_view(), name="daily-totals"),
    path("findings", views.Findings.as_view(), name="findings"),
    path("outbreaks", views.Outbreaks.as_view(), name="outbreaks"),
    path("visits", views.Visits.as_view(), name="visits"),
    path("surveys", surveys.Surveys.as_view(), name="surveys"),
    path("tasks", surveys.Tasks.as_view(), name="tasks"),
    path("treatments", surveys.Treatments.as_view(), name="treatments"),
    path("hamlets", surveys.Hamlets.as_view(), name="hamlets"),
    path("problems", surveys.ProblemList.as_view(), name="problems"),
    path("infected-area", surveys.InfectedArea.as_view(), name="infected-area"),
    path("messages", views.Messages.as_view(), name="messages"),
    path("nodes", views.Nodes.as_view(), name="nodes"),
]

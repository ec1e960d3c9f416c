from django.urls import path

from dashboard.maps import views as maps
from dashboard.maps.outlines import outlines
from dashboard.plots import views as plots
from dashboard.reports import tokens
from dashboard.reports import views as reports
from dashboard.search import search
from dashboard.today import views as today
from dashboard.trends import views as trends

app_name = "dashboard"
urlpatterns = [
    path("", today.home, name="home"),
    path("c/<slug:coop>/", today.today, name="today"),
    path("c/<slug:coop>/search/", search, name="search"),
    path("c/<slug:coop>/round/", today.scouting_round, name="round"),
    path("c/<slug:coop>/map/", maps.page, name="map"),
    path("c/<slug:coop>/map/outlines", outlines, name="map-outlines"),
    path("c/<slug:coop>/map/states", maps.states, name="map-states"),
    path("c/<slug:coop>/map/nodes", maps.nodes, name="map-nodes"),
    path("c/<slug:coop>/map/plots/<int:plot_id>/", maps.panel, name="map-panel"),
    path("c/<slug:coop>/plots/<int:plot_id>/", plots.page, name="plot"),
    path("c/<slug:coop>/trends/", trends.trends, name="trends"),
    path("c/<slug:coop>/reports/", reports.page, name="reports"),
    path("c/<slug:coop>/reports/map/", reports.plot_map, name="report-map"),
    path("c/<slug:coop>/reports/report.pdf", reports.as_pdf, name="report-pdf"),
    path("c/<slug:coop>/reports/report.xlsx", reports.as_xlsx, name="report-xlsx"),
    path("c/<slug:coop>/reports/report.csv", reports.as_csv, name="report-csv"),
    path("c/<slug:coop>/reports/weekly/", reports.weekly_email, name="weekly-report"),
    path("c/<slug:coop>/tokens/", tokens.page, name="tokens"),
    path("c/<slug:coop>/tokens/<int:token_id>/revoke/", tokens.revoke, name="token-revoke"),
]

from django.urls import URLPattern, URLResolver, include, path

from dashboard.district import views as district
from dashboard.surveys import detail, hamlets

app_name = "surveys"
_pages: list[URLPattern | URLResolver] = [
    path("", include("surveys.urls")),
    path("surveys/<int:survey_id>/", detail.page, name="detail"),
    path("surveys/<int:survey_id>/decide/", detail.decide, name="decide"),
    path("hamlets/", hamlets.index, name="hamlets"),
    path("hamlets/new/", hamlets.edit, name="new-hamlet"),
    path("hamlets/<int:hamlet_id>/", hamlets.edit, name="hamlet"),
    path("district/", district.page, name="report"),
    path("district/report.pdf", district.download, {"writer": "dashboard.district.pdf:pdf"}, "report-pdf"),
    path(
        "district/report.xlsx",
        district.download,
        {"writer": "dashboard.district.workbook:xlsx"},
        "report-xlsx",
    ),
    path("district/forecast/", district.forecast, name="forecast"),
    path("district/weekly/", district.weekly_email, name="report-email"),
]
urlpatterns = [path("c/<slug:coop>/", include(_pages))]

from django.urls import path

from api.nodes import check_in, enrolment, results, texts
from farm.access import public

app_name = "api-nodes"
urlpatterns = [
    path("node", check_in.SettingsView.as_view(), name="settings"),
    path("node/enrol", public(enrolment.EnrolView.as_view()), name="enrol"),
    path("node/heartbeat", check_in.HeartbeatView.as_view(), name="heartbeat"),
    path("node/models/<slug:sha256>", check_in.ModelView.as_view(), name="model"),
    path("node/results/<uuid:photo_uuid>", results.ResultView.as_view(), name="result"),
    path("node/texts/lease", texts.LeaseView.as_view(), name="lease"),
    path("node/texts/<uuid:lease_uuid>", texts.OutcomeView.as_view(), name="outcome"),
    path("node/inbox/<uuid:text_uuid>", texts.InboxView.as_view(), name="inbox"),
    path("node/announcements", texts.AnnouncementsView.as_view(), name="announcements"),
]

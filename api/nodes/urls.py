from django.urls import path

from api.nodes import check_in, enrolment, results, texts
from farm.access import public
from paddyrules.protocol import calls

app_name = "api-nodes"
urlpatterns = [
    path(calls.GREET.route, check_in.SettingsView.as_view(), name="settings"),
    path(calls.ENROL.route, public(enrolment.EnrolView.as_view()), name="enrol"),
    path(calls.CHECK_IN.route, check_in.HeartbeatView.as_view(), name="heartbeat"),
    path(calls.MODEL.route, check_in.ModelView.as_view(), name="model"),
    path(calls.RESULT.route, results.ResultView.as_view(), name="result"),
    path(calls.LEASE.route, texts.LeaseView.as_view(), name="lease"),
    path(calls.OUTCOME.route, texts.OutcomeView.as_view(), name="outcome"),
    path(calls.INBOX.route, texts.InboxView.as_view(), name="inbox"),
    path(calls.FALLBACK.route, texts.FallbackView.as_view(), name="announcements"),
]

from django.urls import path

from api.scouts import kit, versions, work
from api.scouts.photos import ScoutPhotoView

app_name = "api-scouts"
urlpatterns = [
    path("scout/account", kit.AccountView.as_view(), name="account"),
    path("scout/<slug:coop>/plots", kit.PlotsView.as_view(), name="plots"),
    path("scout/<slug:coop>/work", work.WorkView.as_view(), name="work"),
    path("scout/<slug:coop>/surveys/<uuid:record_uuid>", work.SurveyView.as_view(), name="survey"),
    path("scout/<slug:coop>/visits/<uuid:record_uuid>", work.VisitView.as_view(), name="visit"),
    path("scout/<slug:coop>/model", versions.ModelView.as_view(), name="model"),
    path("scout/<slug:coop>/model/file", versions.ModelFileView.as_view(), name="model-file"),
    path("scout/<slug:coop>/model/gate", versions.GateFileView.as_view(), name="gate-file"),
    path("scout/<slug:coop>/photos/<uuid:photo_uuid>", ScoutPhotoView.as_view(), name="photo"),
]

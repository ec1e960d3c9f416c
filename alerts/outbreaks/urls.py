from django.urls import include, path

from alerts.outbreaks.views import advice, broadcasts, decisions, outbreaks, settings, visits, warnings

_members = [
    path("outbreaks/", outbreaks.outbreak_list, name="list"),
    path("outbreaks/<int:outbreak_id>/", outbreaks.detail, name="detail"),
    path("outbreaks/<int:outbreak_id>/decide/", decisions.decide, name="decide"),
    path("outbreaks/<int:outbreak_id>/epidemic/", outbreaks.epidemic, name="epidemic"),
    path("outbreaks/decisions/<int:decision_id>/undo/", decisions.undo, name="undo"),
    path("outbreaks/<int:outbreak_id>/visit/", visits.visit_outbreak, name="outbreak-visit"),
    path("plots/<int:plot_id>/visit/", visits.visit_plot, name="visit"),
    path("visits/<int:visit_id>/delete/", visits.delete_visit, name="visit-delete"),
    path("text-a-field/", broadcasts.text_a_field, name="broadcast"),
    path("alert-settings/", settings.alert_settings, name="settings"),
    path("alert-settings/release/", decisions.release, name="release"),
    path("alert-settings/advice/", advice.advice_list, name="advice"),
    path("alert-settings/advice/<slug:condition>/", advice.edit_advice, name="edit-advice"),
    path("alert-settings/digest/", settings.choose_digest, name="digest"),
]

app_name = "outbreaks"
urlpatterns = [
    path("c/<slug:coop>/", include(_members)),
    path("warning/<str:token>/", warnings.warning, name="warning"),
    path("warning/<str:token>/photo.jpg", warnings.warning_photo, name="warning-photo"),
]

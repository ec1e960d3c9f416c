from django.urls import include, path

from farm.imports import views as importing
from farm.views import accounts, cooperatives, people, plots, seasons, weather

app_name = "farm"

in_cooperative = [
    path("plots/", plots.plots, name="plots"),
    path("plots/new/", plots.draw, name="new-plot"),
    path("plots/<int:plot_id>/edit/", plots.draw, name="plot-edit"),
    path("plots/<int:plot_id>/archive/", plots.archive, name="plot-archive"),
    path("plots/export/", plots.export, name="export"),
    path("plots/import/", importing.upload, {"kind": "plots"}, name="import"),
    path("imports/", importing.history, name="imports"),
    path("imports/new/<slug:kind>/", importing.upload, name="new-import"),
    path("imports/<int:import_id>/", importing.detail, name="import-detail"),
    path("imports/<int:import_id>/progress/", importing.progress, name="import-progress"),
    path("imports/<int:import_id>/discard/", importing.discard, name="import-discard"),
    path("fields/new/", plots.field, name="new-field"),
    path("fields/<int:field_id>/edit/", plots.field, name="field-edit"),
    path("fields/<int:field_id>/delete/", plots.delete_field, name="field-delete"),
    path("seasons/", seasons.overview, name="seasons"),
    path("seasons/start/", seasons.start, name="season-start"),
    path("seasons/correct/", seasons.amend, name="season-amend"),
    path("seasons/harvest/", seasons.end, name="season-end"),
    path("seasons/reopen/", seasons.reopen, name="season-reopen"),
    path("seasons/remove/", seasons.remove, name="season-remove"),
    path("weather/", weather.weather, name="weather"),
    path("weather/upload/", importing.upload, {"kind": "weather"}, name="weather-upload"),
    path("weather/open-meteo/", weather.open_meteo, name="open-meteo"),
    path("people/", people.people, name="people"),
    path("people/invite/", people.invite, name="invite"),
    path("people/invitations/<int:invitation_id>/withdraw/", people.withdraw, name="withdraw"),
    path("people/<int:member_id>/", people.member, name="member"),
    path("people/<int:member_id>/remove/", people.remove, name="member-remove"),
    path("people/<int:member_id>/password/", people.password_link, name="member-password"),
    path("people/<int:member_id>/reset/", people.reset_account, name="member-reset"),
    path("people/check/", people.doubts, name="member-doubts"),
    path("settings/", cooperatives.settings, name="settings"),
    path("changes/", cooperatives.changes, name="changes"),
]

urlpatterns = [
    path("setup/", accounts.setup, name="setup"),
    path("login/", accounts.login, name="login"),
    path("logout/", accounts.logout, name="logout"),
    path("account/", accounts.account, name="account"),
    path("account/password/", accounts.change_password, name="change-password"),
    path("password/", accounts.forgotten_password, name="forgotten-password"),
    path("password/<uidb64>/<token>/", accounts.new_password, name="new-password"),
    path("invitation/<token>/", people.invitation, name="invitation"),
    path("cooperatives/new/", cooperatives.new_cooperative, name="new-cooperative"),
    path("c/<slug:coop>/", include(in_cooperative)),
]

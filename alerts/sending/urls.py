from django.urls import path

from alerts.sending import views

app_name = "sending"
urlpatterns = [
    path("c/<slug:coop>/messages/sendings/", views.sendings, name="list"),
    path("c/<slug:coop>/messages/sendings/<int:sending_id>/", views.detail, name="detail"),
    path("c/<slug:coop>/messages/sendings/<int:sending_id>/mend/", views.mend_sending, name="mend"),
    path("c/<slug:coop>/messages/repeats/<int:repeat_id>/", views.repeat, name="repeat"),
    path("c/<slug:coop>/messages/preparing/<int:errand_id>/", views.errand, name="errand"),
    path("c/<slug:coop>/messages/<int:message_id>/mend/", views.mend_message, name="mend-message"),
]

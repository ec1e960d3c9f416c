from django.urls import include, path

from alerts.channels import CHANNELS

app_name = "hooks"
urlpatterns = [path("", include(channel.webhooks)) for channel in CHANNELS.values() if channel.webhooks]

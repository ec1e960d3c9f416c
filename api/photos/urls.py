from django.urls import path

from api.photos.views import PhotoView

app_name = "api-photos"
urlpatterns = [path("photos/<uuid:photo_uuid>", PhotoView.as_view(), name="photo")]

from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from farm.access import public

urlpatterns = [
    path("schema", public(SpectacularAPIView.as_view()), name="schema"),
    path("", include("api.photos.urls")),
    path("", include("api.nodes.urls")),
    path("", include("api.readers.urls")),
    path("", include("api.scouts.urls")),
]

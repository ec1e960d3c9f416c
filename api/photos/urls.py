from django.urls import URLPattern

app_name = "api-photos"
urlpatterns: list[URLPattern] = []

from django.urls import URLPattern

app_name = "api-readers"
urlpatterns: list[URLPattern] = []

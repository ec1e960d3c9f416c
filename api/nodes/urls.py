from django.urls import URLPattern

app_name = "api-nodes"
urlpatterns: list[URLPattern] = []

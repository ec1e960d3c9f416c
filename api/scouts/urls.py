from django.urls import URLPattern

app_name = "api-scouts"
urlpatterns: list[URLPattern] = []

from django.urls import URLPattern

app_name = "scout"
urlpatterns: list[URLPattern] = []

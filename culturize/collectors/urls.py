from django.urls import URLPattern

app_name = "collectors"
urlpatterns: list[URLPattern] = []

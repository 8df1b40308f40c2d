from django.urls import URLPattern

app_name = "robot"
urlpatterns: list[URLPattern] = []

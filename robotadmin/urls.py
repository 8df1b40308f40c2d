from django.urls import URLPattern

app_name = "robots"
urlpatterns: list[URLPattern] = []

from django.urls import URLPattern

app_name = "translators"
urlpatterns: list[URLPattern] = []

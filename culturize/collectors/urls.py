from django.urls import path

from culturize.collectors import views

app_name = "collectors"
urlpatterns = [
    path("", views.index, name="index"),
    path("<int:pk>/", views.detail, name="detail"),
    path("<int:pk>/retry/", views.retry, name="retry"),
    path("curate/<int:pk>/", views.curate, name="curate"),
]

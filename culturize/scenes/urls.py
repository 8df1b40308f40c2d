from django.urls import path

from culturize.scenes import views

app_name = "scenes"
urlpatterns = [
    path("", views.index, name="index"),
    path("new/", views.new, name="new"),
    path("batches/<int:pk>/", views.batch, name="batch"),
    path("batches/<int:pk>/delete/", views.delete, name="delete"),
    path("<int:pk>/", views.room, name="room"),
    path("<int:pk>/decide/", views.decide, name="decide"),
    path("<int:pk>/<slug:version>.png", views.download, name="download"),
    path("large/<slug:sha256>.jpg", views.large, name="large"),
]

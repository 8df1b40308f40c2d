from django.urls import path

from lab.pictures import views

app_name = "pictures"
urlpatterns = [
    path("images/<slug:sha256>/<slug:size>.jpg", views.image, name="image"),
    path("", views.image, name="index"),
    path("sets/<int:pk>/", views.image, name="set"),
    path("<int:pk>/", views.image, name="picture"),
]

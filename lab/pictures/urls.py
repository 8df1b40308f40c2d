from django.urls import path

from lab.pictures import editing_views, views

app_name = "pictures"
urlpatterns = [
    path("images/<slug:sha256>/<slug:size>.jpg", views.image, name="image"),
    path("", views.index, name="index"),
    path("all/", views.browse, name="all"),
    path("all/selection/", editing_views.change_selection, name="selection"),
    path("sets/<int:pk>/", views.browse, name="set"),
    path("sets/<int:pk>/selection/", editing_views.change_selection, name="selection"),
    path("sets/<int:pk>/manifest/", editing_views.manifest, name="manifest"),
    path("sets/<int:pk>/delete/", editing_views.delete_set, name="delete_set"),
    path("<int:pk>/", views.picture, name="picture"),
]

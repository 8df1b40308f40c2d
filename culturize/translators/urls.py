from django.urls import path

from culturize.translators import review_views, views

app_name = "translators"
urlpatterns = [
    path("", views.index, name="index"),
    path("new/", views.new, name="new"),
    path("import/", views.import_model, name="import"),
    path("<int:pk>/", views.detail, name="detail"),
    path("<int:pk>/run/", views.run_so_far, name="run"),
    path("<int:pk>/steer/", views.steer, name="steer"),
    path("<int:pk>/grids/<int:step>.jpg", views.grid, name="grid"),
    path("<int:pk>/model/", views.model, name="model"),
    path("<int:pk>/export/", views.exported, name="export"),
    path("<int:pk>/review/", review_views.page, name="review"),
    path("<int:pk>/review/act/", review_views.act, name="act"),
    path("candidates/<int:pk>/verdict/", review_views.judge, name="judge"),
    path("candidates/<int:pk>/<slug:size>/", review_views.image, name="candidate"),
]

from django.urls import path

from survey.exchange import views

app_name = "exchange"
urlpatterns = [
    path("import/", views.upload, name="import"),
    path("imports/<int:pk>/", views.preview, name="preview"),
    path("imports/<int:pk>/mapping.json", views.mapping_file, name="mapping"),
    path("imports/<int:pk>/undo/", views.undo, name="undo"),
    path("imports/<int:pk>/discard/", views.discard, name="discard"),
    path("<int:pk>/", views.study_data, name="study"),
    path("<int:pk>/export/<str:name>", views.download, name="export"),
]

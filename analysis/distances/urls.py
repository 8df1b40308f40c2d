from django.urls import path

from analysis.distances import editor_views, report_views, views
from analysis.distances.models import Controller, Measurements, ScoreTable

app_name = "distances"
urlpatterns = [
    path("", views.index, name="index"),
    path("new/", editor_views.new, name="new"),
    path("preview/", editor_views.preview, name="preview"),
    path("<int:pk>/", report_views.latest, name="controller"),
    path("<int:pk>/refit/", views.upload_scores, name="refit_upload"),
    path("<int:pk>/delete/", views.delete, {"model": Controller}, name="delete_controller"),
    path("versions/<int:pk>/", report_views.report, name="report"),
    path("versions/<int:pk>/edit/", editor_views.edit, name="edit"),
    path("versions/<int:pk>/trial/", report_views.trial, name="trial"),
    path("versions/<int:pk>/tests/", report_views.tests, name="tests"),
    path("versions/<int:pk>/calibrate/", report_views.calibrate, name="calibrate"),
    path("versions/<int:pk>/countries.csv", report_views.countries_csv, name="countries"),
    path("versions/<int:pk>/measurements/", views.upload_measurements, name="upload_measurements"),
    path("tables/", views.upload_scores, name="upload_scores"),
    path("tables/<int:pk>/", views.table, name="table"),
    path("tables/<int:pk>/refit/", views.refit, name="refit"),
    path("tables/<int:pk>/delete/", views.delete, {"model": ScoreTable}, name="delete_table"),
    path("measurements/<int:pk>/", views.measurements, name="measurements"),
    path("measurements/<int:pk>/delete/", views.delete, {"model": Measurements}, name="delete_measurements"),
]

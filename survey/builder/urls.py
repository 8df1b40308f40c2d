from django.urls import path

from survey.builder import start_views, study_views

app_name = "studies"
urlpatterns = [
    path("", start_views.index, name="index"),
    path("new/", start_views.new, name="new"),
    path("new/blank/", start_views.new_blank, name="new_blank"),
    path("<int:pk>/", study_views.detail, name="detail"),
    path("<int:pk>/publish/", study_views.publish, name="publish"),
]

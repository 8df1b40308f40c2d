from django.urls import path

from survey.builder import (
    build_views,
    monitor_views,
    picker_views,
    recruitment_views,
    start_views,
    study_views,
    version_views,
)

app_name = "studies"
urlpatterns = [
    path("", start_views.index, name="index"),
    path("new/", start_views.new, name="new"),
    path("new/blank/", start_views.new_blank, name="new_blank"),
    path("new/file/", start_views.new_from_file, name="new_from_file"),
    path("<int:pk>/", study_views.detail, name="detail"),
    path("<int:pk>/build/", build_views.build, name="build"),
    path("<int:pk>/build/<slug:part>/", build_views.build, name="part"),
    path("<int:pk>/build/sections/<slug:key>/", build_views.build, name="section"),
    path("<int:pk>/build/sections/<slug:key>/pictures/", picker_views.picker, name="picker"),
    path("<int:pk>/edit/", build_views.edit, name="edit"),
    path("<int:pk>/preview/", build_views.preview, name="preview"),
    path("<int:pk>/recruit/", recruitment_views.recruit, name="recruit"),
    path("<int:pk>/qr-code.<slug:kind>", recruitment_views.qr_code, name="qr_code"),
    path("<int:pk>/recruits.csv", recruitment_views.recruits, name="recruits"),
    path("<int:pk>/monitor/", monitor_views.monitor, name="monitor"),
    path("<int:pk>/people/", monitor_views.people, name="people"),
    path("<int:pk>/exclude/", monitor_views.exclude, name="exclude"),
    path("<int:pk>/versions/", version_views.versions, name="versions"),
    path("<int:pk>/versions/<int:version_pk>/restore/", version_views.restore, name="restore"),
    path("<int:pk>/versions/<int:version_pk>/file/", version_views.download, name="version_file"),
    path("<int:pk>/file/", version_views.download, name="file"),
    path("<int:pk>/schedule/", study_views.schedule, name="schedule"),
    path("<int:pk>/duplicate/", study_views.duplicate, name="duplicate"),
    path("<int:pk>/share/", study_views.share, name="share"),
    path("<int:pk>/delete/", study_views.delete, name="delete"),
    path("<int:pk>/<slug:name>/", study_views.step, name="step"),
]

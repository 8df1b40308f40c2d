from django.urls import path

from analysis.gaps import views

app_name = "gaps"
urlpatterns = [
    path("", views.index, name="index"),
    path("new/", views.new, name="new"),
    path("tables/<int:pk>/delete/", views.delete_table, name="delete_table"),
    path("<int:pk>/", views.report, name="report"),
    path("<int:pk>/report.<slug:form>", views.download, name="download"),
    path("<int:pk>/rerun/", views.rerun, name="rerun"),
    path("<int:pk>/delete/", views.delete, name="delete"),
]

from django.urls import path

from analysis.results import views

app_name = "results"
urlpatterns = [
    path("<int:pk>/", views.results, {"tab": "study"}, name="study"),
    *(path(f"<int:pk>/{tab}/", views.results, {"tab": tab}, name=tab) for tab in ("tables", "explore", "comments")),
    path("<int:pk>/planner/", views.planner, name="planner"),
    path("<int:pk>/publish/", views.publish, name="publish"),
    path("<int:pk>/report/", views.report, name="report"),
    path("<int:pk>/links/<int:link>/revoke/", views.revoke, name="revoke"),
    path("changes/<str:token>/", views.changes, name="changes"),
    path("shared/<str:key>/", views.shared, name="shared"),
]

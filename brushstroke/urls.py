from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.permissions import IsAuthenticated

from brushstroke import views
from lab.api import unknown_endpoint

API_MODULES = (
    "lab.pictures.api",
    "lab.jobs.api",
    "survey.api",
    "survey.builder.api",
    "survey.exchange.api",
    "analysis.results.api",
    "analysis.distances.api",
    "analysis.gaps.api",
    "culturize.translators.api",
    "culturize.collectors.api",
    "culturize.scenes.api",
    "robotadmin.api",
)

urlpatterns = [
    # The busiest routes come first, since patterns are tried in order.
    path("s/", include("survey.urls")),
    path("robot/", include("robotadmin.robot_urls")),
    path("healthz", views.health, name="health"),
    path("", views.home, name="home"),
    path("results/", include("analysis.results.urls")),
    path("pictures/", include("lab.pictures.urls")),
    path("jobs/", include("lab.jobs.urls")),
    path("members/", include("lab.members.urls")),
    path("studies/", include("survey.builder.urls")),
    path("data/", include("survey.exchange.urls")),
    path("distances/", include("analysis.distances.urls")),
    path("classifiers/", include("analysis.gaps.urls")),
    path("translators/", include("culturize.translators.urls")),
    path("collect/", include("culturize.collectors.urls")),
    path("rooms/", include("culturize.scenes.urls")),
    path("robots/", include("robotadmin.urls")),
    path("guide/", include("brushstroke.guide.urls")),
    path("api/docs/", views.api_docs, name="api_docs"),
    path("api/v1/schema/", SpectacularJSONAPIView.as_view(permission_classes=[IsAuthenticated]), name="api_schema"),
    *(path("api/v1/", include(module)) for module in API_MODULES),
    re_path(r"^api/v1/", unknown_endpoint),
]

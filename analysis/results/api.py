"""The results of the pages, as JSON. docs/results.md describes the documents."""

from typing import TYPE_CHECKING, Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.results import live
from analysis.results.forms import CohortQuery, ExploreQuery, PlanQuery, Query, ResultsQuery
from analysis.results.links import create_link, revoke_link
from analysis.results.models import SharedLink
from lab.api import validated
from lab.members.access import signed_in
from survey.builder.access import find_study
from survey.models import Origin, Study

if TYPE_CHECKING:
    from analysis.results.collected import Collected


def _parameters(form: type[Query]) -> list[OpenApiParameter]:
    types: dict[type[forms.Field], type] = {forms.IntegerField: int, forms.FloatField: float}
    return [
        OpenApiParameter(
            name,
            types.get(type(field), str),
            description=". ".join(str(text) for text in (field.label, field.help_text) if text),
            enum=[value for value, _ in getattr(field, "choices", [])] or None,
            default=field.initial,
        )
        for name, field in form.base_fields.items()
    ]


def _collect(study: Study, request: Request) -> "Collected":
    from analysis.results.collected import collect

    return collect(study, **CohortQuery(request.query_params).checked())


def _about(collected: "Collected") -> dict[str, Any]:
    return {
        "format": 1,
        "origin": collected.origin.value,
        "versions": [version.number for version in collected.versions],
        "notes": collected.notes,
    }


class Results(APIView):
    @extend_schema(parameters=_parameters(ResultsQuery), responses={200: OpenApiTypes.OBJECT, 304: None})
    def get(self, request: Request, pk: int) -> Response:
        """The paper's tables, the crossed models and the hypotheses' three answers. Send If-None-Match to poll."""
        study, parts = find_study(request, pk), ResultsQuery(request.query_params).checked()["parts"].split(",")
        headers = {"ETag": live.stamp_of(study), "Cache-Control": "private, no-store"}
        if live.holds(request, headers["ETag"]):
            return Response(status=304, headers=headers)
        collected = _collect(study, request)
        document = collected.inquiry.document(parts)
        document["participants"] |= {"excluded": collected.excluded, "planned": collected.planned_n}
        return Response(_about(collected) | document, headers=headers)


class Explore(APIView):
    @extend_schema(parameters=_parameters(ExploreQuery), responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """Everything on the Explore page for one question. `choices` lists the values that each filter takes."""
        from analysis.results.exploring import Filters
        from analysis.stats.outcomes import to_json

        collected = _collect(find_study(request, pk), request)
        filters = Filters(collected.inquiry, ExploreQuery(request.query_params).checked())
        about = {"question": filters.question_key, "choices": {menu.name: menu.options for menu in filters.menus()}}
        return Response(_about(collected) | about | to_json(filters.apply()[1]))


class Report(APIView):
    @extend_schema(parameters=_parameters(CohortQuery), responses={(200, "text/html"): OpenApiTypes.STR})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The self-contained HTML report."""
        from analysis.results.report import download_report

        return download_report(_collect(find_study(request, pk), request), by=signed_in(request))


class WrittenSerializer(serializers.Serializer[Any]):
    participant = serializers.IntegerField()
    question = serializers.CharField()
    prompt = serializers.CharField()
    text = serializers.CharField()


@extend_schema(parameters=_parameters(CohortQuery))
class CommentList(generics.ListAPIView[Any]):
    """Free-text answers, newest first."""

    serializer_class = WrittenSerializer
    queryset = SharedLink.objects.none()  # For the schema alone.

    def get_queryset(self) -> Any:
        from analysis.results.comments import Comments

        return Comments(_collect(find_study(self.request, self.kwargs["pk"]), self.request).records)


class Planner(APIView):
    @extend_schema(parameters=_parameters(PlanQuery), responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """How many people and pictures an effect needs."""
        from analysis.results.planner import make_plan
        from analysis.stats.outcomes import to_json

        return Response(to_json(make_plan(PlanQuery(request.query_params).checked())))


class ResultsLinkSerializer(serializers.ModelSerializer[SharedLink]):
    origin = serializers.ChoiceField(Origin.choices, default=Origin.REAL)
    address = serializers.CharField(read_only=True, allow_null=True, help_text="Given once, when the link is made.")

    class Meta:
        model = SharedLink
        fields = ["id", "label", "origin", "created_at", "address"]
        read_only_fields = ["created_at"]


class LinkList(generics.ListAPIView[SharedLink]):
    """Read-only links that show aggregates to people outside the lab."""

    serializer_class = ResultsLinkSerializer
    queryset = SharedLink.objects.none()

    def get_queryset(self) -> QuerySet[SharedLink]:
        return find_study(self.request, self.kwargs["pk"]).shared_links.all()

    @extend_schema(responses={201: ResultsLinkSerializer})
    def post(self, request: Request, pk: int) -> Response:
        study, fields = (
            find_study(request, pk, edit=True),
            {"label": ""} | validated(ResultsLinkSerializer, request.data),
        )
        link, address = create_link(study, by=signed_in(request), request=request, **fields)
        return Response(ResultsLinkSerializer(link).data | {"address": address}, status=201)


class LinkDetail(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int, link: int) -> Response:
        """Revokes a link."""
        links = find_study(request, pk, edit=True).shared_links
        revoke_link(generics.get_object_or_404(links.all(), pk=link), by=signed_in(request))
        return Response(status=204)


urlpatterns = [
    path("studies/<int:pk>/results/", Results.as_view(), name="api-results"),
    path("studies/<int:pk>/results/explore/", Explore.as_view(), name="api-results-explore"),
    path("studies/<int:pk>/results/comments/", CommentList.as_view(), name="api-results-comments"),
    path("studies/<int:pk>/results/report/", Report.as_view(), name="api-results-report"),
    path("studies/<int:pk>/results/links/", LinkList.as_view(), name="api-results-links"),
    path("studies/<int:pk>/results/links/<int:link>/", LinkDetail.as_view(), name="api-results-link"),
    path("planner/", Planner.as_view(), name="api-planner"),
]

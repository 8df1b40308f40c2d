"""A study's columns and its people's answers as JSON, and simulated people to try an analysis on."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lab.api import validated
from lab.errors import InputError
from lab.members import audit
from lab.members.access import signed_in
from survey import studies
from survey.builder.access import find_study
from survey.layout import MAX_NUMBER, Column
from survey.models import Origin, Participation, Study
from survey.reading import read_respondents
from survey.records import FLAGS, flag_names
from survey.responses import delete_participations, participations_of, store_respondents
from survey.simulation import Effects, simulate

MAX_SIMULATED_VALUES = 1_000_000  # People times columns, in one request.


class CohortQuerySerializer(serializers.Serializer[Any]):
    origin = serializers.ChoiceField(Origin.choices, default=Origin.REAL.value)
    version = serializers.IntegerField(min_value=1, max_value=1_000_000, required=False, help_text="Its number.")


class ColumnSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    kind = serializers.CharField()
    section = serializers.CharField()
    question = serializers.CharField()
    prompt = serializers.CharField()
    object_class = serializers.CharField()
    stimuli = serializers.ListField(child=serializers.CharField())
    groups = serializers.ListField(child=serializers.CharField(allow_null=True))
    levels = serializers.ListField(child=serializers.CharField(), help_text="The possible values, if they are keys.")
    minimum = serializers.FloatField(allow_null=True)
    maximum = serializers.FloatField(allow_null=True)
    reverse = serializers.BooleanField()

    def to_representation(self, column: Column) -> dict[str, Any]:
        named = ("key", "kind", "section", "question", "prompt", "object_class", "levels", "reverse")
        return {name: getattr(column, name) for name in named} | {
            "stimuli": [stimulus.key for stimulus in column.stimuli],
            "groups": [stimulus.group for stimulus in column.stimuli],
            "minimum": column.low if column.low > -MAX_NUMBER else None,
            "maximum": column.high if column.high < MAX_NUMBER and column.kind != "text" else None,
        }


class ScreenTimeSerializer(serializers.Serializer[Any]):
    screen = serializers.CharField()
    ms = serializers.IntegerField(allow_null=True)


class ParticipationSerializer(serializers.ModelSerializer[Participation]):
    version = serializers.IntegerField(source="version.number")
    flags = serializers.SerializerMethodField()
    answers = serializers.SerializerMethodField(help_text="By column key. What is missing is left out.")
    screens = serializers.SerializerMethodField(help_text="In the order shown.")

    class Meta:
        model = Participation
        fields = [
            "id", "version", "origin", "state", "condition", "language", "consented_at", "started_at", "finished_at",
            "flags", "excluded", "exclusion_reason", "answers", "screens",
        ]  # fmt: skip

    @extend_schema_field(serializers.ListField(child=serializers.ChoiceField(FLAGS)))
    def get_flags(self, person: Participation) -> list[Any]:
        return flag_names(person.flags)

    @extend_schema_field(OpenApiTypes.OBJECT)
    def get_answers(self, person: Participation) -> Any:
        return self.context["given"][person.pk].values

    @extend_schema_field(ScreenTimeSerializer(many=True))
    def get_screens(self, person: Participation) -> Any:
        return [{"screen": screen, "ms": ms} for screen, ms in self.context["given"][person.pk].times]


def _describe(people: list[Participation]) -> Any:
    given = {person.pk: answers for person, answers in zip(people, read_respondents(people), strict=True)}
    return ParticipationSerializer(people, many=True, context={"given": given}).data


def _people(study: Study) -> QuerySet[Participation]:
    return participations_of(study).defer("plan").prefetch_related("version").order_by("pk")


class Columns(APIView):
    @extend_schema(parameters=[CohortQuerySerializer], responses=ColumnSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """What each key of a response's `answers` means. By default, in the newest version."""
        query = validated(CohortQuerySerializer, request.query_params)
        versions = find_study(request, pk).versions.filter(is_pilot=query["origin"] == Origin.PILOT)
        version = (versions.filter(number=query["version"]) if "version" in query else versions).last()
        if version is None:
            raise NotFound("The study has no such version. Publish it first, or ask for the pilot's with origin=pilot.")
        return Response(ColumnSerializer(version.layout.columns, many=True).data)


@extend_schema(parameters=[CohortQuerySerializer])
class Responses(generics.ListAPIView[Participation]):
    """Everyone of one origin who started, whether or not they completed or are excluded."""

    serializer_class = ParticipationSerializer
    queryset = Participation.objects.none()

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        query = validated(CohortQuerySerializer, request.query_params)
        people = _people(find_study(request, kwargs["pk"])).filter(origin=query["origin"])
        if "version" in query:
            people = people.filter(version__number=query["version"])
        return self.get_paginated_response(_describe([*(self.paginate_queryset(people) or ())]))


class OneResponse(APIView):
    @extend_schema(responses=ParticipationSerializer)
    def get(self, request: Request, pk: int, person: int) -> Response:
        return Response(_describe([get_object_or_404(_people(find_study(request, pk)), pk=person)])[0])

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int, person: int) -> Response:
        """Delete a person for good, as when they ask you to. To leave them out of the results, exclude them."""
        study = find_study(request, pk, edit=True)
        if not delete_participations(study, Participation.objects.filter(pk=person)):
            raise NotFound("The study has no such participant.")
        audit.record(signed_in(request), "deleted", f"{study.name}: participant {person}")
        return Response(status=204)


class GroupEffectSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    group = serializers.CharField()
    points = serializers.FloatField(min_value=-4, max_value=4, help_text="From the middle of a five-point scale.")


class SimulationSerializer(serializers.Serializer[Any]):
    people = serializers.IntegerField(min_value=1, max_value=10_000)
    seed = serializers.IntegerField(min_value=0, max_value=2**53, default=0)
    effects = GroupEffectSerializer(many=True, required=False, help_text="With none, no group differs.")


class SimulatedSerializer(serializers.Serializer[Any]):
    people = serializers.IntegerField()


class Simulations(APIView):
    @extend_schema(request=SimulationSerializer, responses={201: SimulatedSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add simulated people to the published version, or to a pilot of the draft. They never mix with real ones."""
        study, asked = find_study(request, pk, edit=True), validated(SimulationSerializer, request.data)
        version = study.current or studies.pilot(study, by=signed_in(request))
        if asked["people"] > (most := MAX_SIMULATED_VALUES // len(version.layout.columns)):
            raise InputError(f"This study is long, so simulate at most {most:,} people at a time.")
        means = {(effect["question"], effect["group"]): effect["points"] for effect in asked.get("effects", ())}
        shown = {(column.question, s.group) for column in version.layout.columns for s in column.stimuli}
        for question, group in sorted(means.keys() - shown):
            raise InputError(f"The study asks no question “{question}” about pictures of a group “{group}”.")
        people = simulate(version.layout, asked["people"], seed=asked["seed"], effects=Effects(means=means))
        store_respondents(version, people, origin=Origin.SIMULATED)
        return Response({"people": len(people)}, status=201)

    @extend_schema(responses={200: SimulatedSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete all the study's simulated people."""
        study = find_study(request, pk, edit=True)
        return Response({"people": delete_participations(study, Participation.objects.filter(origin=Origin.SIMULATED))})


urlpatterns = [
    path("studies/<int:pk>/columns/", Columns.as_view(), name="api-study-columns"),
    path("studies/<int:pk>/responses/", Responses.as_view(), name="api-study-responses"),
    path("studies/<int:pk>/responses/<int:person>/", OneResponse.as_view(), name="api-study-response"),
    path("studies/<int:pk>/simulations/", Simulations.as_view(), name="api-study-simulations"),
]

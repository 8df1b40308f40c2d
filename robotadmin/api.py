"""The admins' API: robots, people, sequences, the distance policy and the log."""

from typing import Any

from django.db import transaction
from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, mixins, routers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from lab.api import validated
from lab.members.access import AdminsOnly, signed_in
from robotadmin import credentials, log, people, robots, sequences
from robotadmin import serializers as shapes
from robotadmin.generation import generate_variant
from robotadmin.manners import current_policy, set_policy
from robotadmin.models import Event, Person, Policy, Robot, Sequence, Step, Variant
from robotadmin.robot_api import describe_state
from robotadmin.robot_schema import DirectionSerializer, StateSerializer
from robotadmin.state import state_of


class ForAdmins(generics.GenericAPIView[Any]):
    permission_classes = [AdminsOnly]
    parser_classes = [JSONParser]
    lookup_value_regex = "[0-9]+"
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]


class Editable(
    mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ViewSetMixin, ForAdmins
):
    pass


class RobotViewSet(mixins.ListModelMixin, Editable):
    """Registered robots. What they themselves call is under /robot/."""

    queryset = Robot.objects.prefetch_related("people")
    serializer_class = shapes.RobotSerializer

    @extend_schema(responses={201: shapes.RobotKeySerializer})
    def create(self, request: Request) -> Response:
        given = validated(shapes.RobotSerializer, request.data)
        with transaction.atomic():
            robot, key = robots.register_robot(given["name"], by=signed_in(request))
            self.get_serializer().update(robot, given)
        return Response({"id": robot.pk, "key": key}, status=201)

    def perform_destroy(self, instance: Robot) -> None:
        robots.delete_robot(instance, by=signed_in(self.request))

    @extend_schema(request=None, responses=shapes.RobotKeySerializer)
    @action(detail=True, methods=["post"])
    def key(self, request: Request, pk: str) -> Response:
        """Replaces the robot's key."""
        robot = self.get_object()
        return Response({"id": robot.pk, "key": credentials.issue_key(robot, by=signed_in(request))})

    @extend_schema(responses={204: None})
    @key.mapping.delete
    def revoke(self, request: Request, pk: str) -> Response:
        credentials.revoke_key(self.get_object(), by=signed_in(request))
        return Response(status=204)

    @extend_schema(responses=StateSerializer)
    @action(detail=True)
    def state(self, request: Request, pk: str) -> Response:
        """What it should be showing. The addresses in the reply are the simulator's."""
        robot = self.get_object()
        return Response(describe_state(state_of(robot), credentials.simulator_token(robot)))

    @extend_schema(request=DirectionSerializer, responses=StateSerializer)
    @state.mapping.post
    def direct(self, request: Request, pk: str) -> Response:
        """Has it serve one of its people, and start a sequence."""
        robots.direct_robot(self.get_object(), **validated(DirectionSerializer, request.data))
        return self.state(request, pk)


class PersonViewSet(mixins.ListModelMixin, mixins.CreateModelMixin, Editable):
    """The people whom robots serve."""

    queryset = Person.objects.prefetch_related("robots")
    serializer_class = shapes.PersonSerializer

    def perform_destroy(self, instance: Person) -> None:
        people.delete_person(instance, by=signed_in(self.request))


class SequenceViewSet(mixins.ListModelMixin, mixins.CreateModelMixin, Editable):
    """Picture sequences."""

    queryset = Sequence.objects.prefetch_related("steps__variants")
    serializer_class = shapes.SequenceSerializer

    def perform_destroy(self, instance: Sequence) -> None:
        sequences.delete_sequence(instance, by=signed_in(self.request))

    @extend_schema(request=shapes.StepSerializer, responses={201: shapes.StepSerializer})
    @action(detail=True, methods=["post"])
    def steps(self, request: Request, pk: str) -> Response:
        given = {"sequence": self.get_object(), **validated(shapes.StepSerializer, request.data)}
        return Response(shapes.StepSerializer(shapes.StepSerializer().create(given)).data, status=201)


class StepViewSet(Editable):
    queryset = Step.objects.all()
    serializer_class = shapes.StepSerializer

    def perform_destroy(self, instance: Step) -> None:
        sequences.delete_step(instance)

    @extend_schema(request=shapes.NewVariantSerializer, responses={201: shapes.VariantSerializer})
    @action(detail=True, methods=["post"])
    def variants(self, request: Request, pk: str) -> Response:
        step, given = self.get_object(), validated(shapes.NewVariantSerializer, request.data)
        if "picture" in given:
            variant = sequences.set_variant(step, given["culture"], given["picture"])
        else:
            variant = generate_variant(step, given["culture"], by=signed_in(request))
        return Response(shapes.VariantSerializer(variant).data, status=201)


class VariantViewSet(Editable):
    """A step's picture for one culture. Robots show it once `approved` is true."""

    queryset = Variant.objects.all()
    serializer_class = shapes.VariantSerializer

    def perform_destroy(self, instance: Variant) -> None:
        sequences.remove_variant(instance)


@extend_schema_view(list=extend_schema(parameters=[shapes.LogQuerySerializer]))
class LogViewSet(mixins.ListModelMixin, viewsets.ViewSetMixin, ForAdmins):
    """What robots were sent, showed and did, newest first."""

    queryset = Event.objects.none()
    serializer_class = shapes.RobotEventSerializer

    def get_queryset(self) -> Any:
        chosen = validated(shapes.LogQuerySerializer, self.request.query_params)
        return log.select_events(**chosen).select_related("person")

    @extend_schema(parameters=[shapes.LogQuerySerializer], responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(detail=False)
    def export(self, request: Request) -> HttpResponseBase:
        return log.export(self.get_queryset(), by=signed_in(request))


class PolicyView(ForAdmins, generics.RetrieveUpdateAPIView[Policy]):
    """The constant distance, and the controller version that robots use, if any."""

    serializer_class = shapes.RobotPolicySerializer

    def get_object(self) -> Policy:
        return current_policy()

    def perform_update(self, serializer: Any) -> None:
        before = {"constant_cm": serializer.instance.constant_cm, "version": serializer.instance.version}
        serializer.instance = set_policy(**before | serializer.validated_data, by=signed_in(self.request))


router = routers.SimpleRouter()
router.register("robots", RobotViewSet, basename="api-robot")
router.register("robot-people", PersonViewSet, basename="api-robot-person")
router.register("robot-sequences", SequenceViewSet, basename="api-robot-sequence")
router.register("robot-steps", StepViewSet, basename="api-robot-step")
router.register("robot-variants", VariantViewSet, basename="api-robot-variant")
router.register("robot-log", LogViewSet, basename="api-robot-log")
urlpatterns = [path("robot-policy/", PolicyView.as_view(), name="api-robot-policy"), *router.urls]

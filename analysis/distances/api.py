"""Scores, measurements, controllers and their reports, for notebooks."""

from dataclasses import asdict
from typing import Any

from django.db.models import Prefetch
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, permissions, routers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.distances import controllers, uploads
from analysis.distances import serializers as shapes
from analysis.distances.models import Controller, Measurements, Owned, ScoreTable, Version
from lab.api import validated
from lab.members.access import signed_in


class OwnersChange(permissions.IsAuthenticated):
    message = "Only its owner or an admin can change this."

    def has_object_permission(self, request: Request, view: Any, obj: Owned) -> bool:
        return request.method in permissions.SAFE_METHODS or obj.editable_by(signed_in(request))


class OwnedViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Any]):
    permission_classes = [OwnersChange]
    lookup_value_regex = "[0-9]+"

    def perform_destroy(self, instance: Owned) -> None:
        controllers.delete(instance, by=signed_in(self.request))


class ScoreTableViewSet(OwnedViewSet):
    """Tables of cultural scores."""

    queryset = ScoreTable.objects.defer("document")
    serializer_class = shapes.ScoreTableSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=shapes.ScoresUploadSerializer)
    def create(self, request: Request) -> Response:
        given = validated(shapes.ScoresUploadSerializer, request.data)
        return Response(self.get_serializer(uploads.upload_scores(**given, by=signed_in(request))[0]).data, 201)


class MeasurementsViewSet(OwnedViewSet):
    """Tables of measured distances, against which every controller is tested."""

    queryset = Measurements.objects.defer("countries", "columns")
    serializer_class = shapes.MeasurementsSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=shapes.MeasurementsUploadSerializer)
    def create(self, request: Request) -> Response:
        given = validated(shapes.MeasurementsUploadSerializer, request.data)
        return Response(self.get_serializer(uploads.upload_measurements(**given, by=signed_in(request))[0]).data, 201)


class ControllerViewSet(OwnedViewSet):
    """Fuzzy controllers. The paper's is always among them."""

    queryset = Controller.objects.none()
    serializer_class = shapes.ControllerSerializer
    parser_classes = [JSONParser]

    def get_queryset(self) -> Any:
        controllers.shipped_controller()
        return Controller.objects.prefetch_related(Prefetch("versions", Version.objects.only("controller")))

    @extend_schema(request=shapes.NewControllerSerializer, responses={201: shapes.ControllerVersionSerializer})
    def create(self, request: Request) -> Response:
        """Fits a new controller, and gives its first version."""
        recipe = validated(shapes.NewControllerSerializer, request.data)
        return self._add(Controller(name=recipe.pop("name"), owner=signed_in(request)), recipe)

    @extend_schema(request=shapes.FitRecipeSerializer, responses={201: shapes.ControllerVersionSerializer})
    @action(detail=True, methods=["post"])
    def versions(self, request: Request, pk: str) -> Response:
        """Fits a new version. What is not given is as in the latest one, so `table` alone refits it to new data."""
        controller = self.get_object()
        latest = controller.latest()
        given = validated(shapes.FitRecipeSerializer, request.data)
        return self._add(controller, {"rules": latest.rules, "table": latest.table, "radius": latest.radius, **given})

    def _add(self, controller: Controller, recipe: dict[str, Any]) -> Response:
        version = controllers.add_version(controller, **recipe, by=signed_in(self.request))
        return Response(shapes.ControllerVersionSerializer(version).data, status=201)


class VersionViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet[Version]):
    """One fit of a controller, with its report."""

    queryset = Version.objects.light()
    serializer_class = shapes.ControllerVersionSerializer
    parser_classes = [JSONParser]
    pagination_class = None
    lookup_value_regex = "[0-9]+"

    @extend_schema(request=shapes.ControllerInputSerializer, responses=shapes.ControllerAnswerSerializer(many=True))
    @action(detail=True, methods=["post"])
    def evaluate(self, request: Request, pk: str) -> Response:
        """Each behaviour's value with the steps that led to it, or the reason why there is none."""
        from analysis.distances.answers import answer, scores_for

        version = self.get_object()
        scores = scores_for(version, **validated(shapes.ControllerInputSerializer, request.data))
        return Response([asdict(each) for each in answer(version.fitted, scores)])

    @extend_schema(responses=shapes.CountryAnswerSerializer(many=True))
    @action(detail=True)
    def countries(self, request: Request, pk: str) -> Response:
        from analysis.distances.answers import country_answers

        return Response([vars(row) for row in country_answers(self.get_object())])

    @extend_schema(responses=shapes.DistanceTestSerializer(many=True))
    @action(detail=True)
    def tests(self, request: Request, pk: str) -> Response:
        """The mapping beside a constant distance, on each table of measurements and each study that you may see."""
        from analysis.distances.evidence import tests_of

        return Response(shapes.DistanceTestSerializer(tests_of(self.get_object(), signed_in(request)), many=True).data)

    @extend_schema(request=shapes.CalibrateSerializer, responses={201: shapes.ControllerVersionSerializer})
    @action(detail=True, methods=["post"])
    def calibrate(self, request: Request, pk: str) -> Response:
        """Makes a new version, whose distance is calibrated to one test's measurements."""
        from analysis.distances.evidence import find_test

        version, who = self.get_object(), signed_in(request)
        if not version.controller.editable_by(who):
            self.permission_denied(request, OwnersChange.message)
        test = find_test(version, who, validated(shapes.CalibrateSerializer, request.data)["test"])
        return Response(self.get_serializer(controllers.calibrate(version, test, by=who)).data, status=201)


router = routers.SimpleRouter()
router.register("score-tables", ScoreTableViewSet, basename="api-score-table")
router.register("distance-measurements", MeasurementsViewSet, basename="api-distance-measurements")
router.register("controllers", ControllerViewSet, basename="api-controller")
router.register("controller-versions", VersionViewSet, basename="api-controller-version")
urlpatterns = router.urls

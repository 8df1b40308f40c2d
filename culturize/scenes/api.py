from django.db.models import Prefetch
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, routers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from culturize.scenes import batches, editing
from culturize.scenes.models import Batch, Piece, Room, Rule
from culturize.scenes.serializers import (
    NewRoomBatchSerializer,
    RoomBatchSerializer,
    RoomPieceSerializer,
    RoomSerializer,
)
from lab.api import validated
from lab.jobs.api import JobSerializer
from lab.members.access import AdminsWrite, signed_in

PIECES = Piece.objects.select_related("job", "real_picture")
NO_PUT = ["get", "post", "patch", "head", "options"]


class BatchViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Batch]):
    """Rooms culturized by the same rules, as one job. Both versions of each go into the set `results`."""

    queryset = Batch.objects.select_related("job").prefetch_related("rules", "rooms")
    serializer_class = RoomBatchSerializer
    permission_classes = [AdminsWrite]

    @extend_schema(request=NewRoomBatchSerializer, responses={201: RoomBatchSerializer})
    def create(self, request: Request) -> Response:
        wanted = validated(NewRoomBatchSerializer, request.data)
        rules = [Rule(**rule) for rule in wanted.pop("rules")]
        batch = batches.start_batch(owner=signed_in(request), rules=rules, **wanted)
        return Response(RoomBatchSerializer(batch).data, status=201)

    def perform_destroy(self, instance: Batch) -> None:
        batches.delete_batch(instance, by=signed_in(self.request))


class RoomViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Room]):
    """A room with its objects. `left_out` takes its pair out of the results."""

    queryset = Room.objects.prefetch_related(Prefetch("pieces", PIECES))
    serializer_class = RoomSerializer
    permission_classes = [AdminsWrite]
    http_method_names = NO_PUT

    def perform_update(self, serializer: BaseSerializer[Room]) -> None:
        if serializer.instance and "left_out" in serializer.validated_data:
            batches.leave_out(serializer.instance, serializer.validated_data["left_out"])

    @extend_schema(request=RoomPieceSerializer, responses={201: RoomPieceSerializer})
    @action(detail=True, methods=["post"], url_path="objects")
    def add_object(self, request: Request, pk: str) -> Response:
        """Outlines an object from a box or a click. Poll it until `tracing` is false."""
        piece, changes = Piece(room=self.get_object()), validated(RoomPieceSerializer, request.data)
        return Response(RoomPieceSerializer(editing.save_piece(piece, changes, by=signed_in(request))).data, status=201)

    @extend_schema(request=None, responses=JobSerializer)
    @action(detail=True, methods=["post"])
    def draw(self, request: Request, pk: str) -> Response:
        """Draws both versions again from the objects that are kept."""
        return Response(JobSerializer(editing.redraw(self.get_object(), by=signed_in(request))).data)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"], url_path="warm-up")
    def warm_up(self, request: Request, pk: str) -> Response:
        """Loads the room into the worker ahead of the first click."""
        editing.warm_up(self.get_object(), by=signed_in(request))
        return Response(status=204)


class PieceViewSet(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, viewsets.GenericViewSet[Piece]):
    """An object in a room. With an empty `object_class` it stays as it is, in front of the others."""

    queryset = PIECES
    serializer_class = RoomPieceSerializer
    permission_classes = [AdminsWrite]
    http_method_names = NO_PUT

    def perform_update(self, serializer: BaseSerializer[Piece]) -> None:
        if serializer.instance:
            editing.save_piece(serializer.instance, serializer.validated_data, by=signed_in(self.request))


router = routers.SimpleRouter()
router.register("room-batches", BatchViewSet, basename="api-room-batch")
router.register("rooms", RoomViewSet, basename="api-room")
router.register("room-objects", PieceViewSet, basename="api-room-object")
urlpatterns = router.urls

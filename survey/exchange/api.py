from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, parsers, routers, status, views, viewsets
from rest_framework.decorators import action
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response

from lab.api import validated
from lab.members.access import signed_in
from survey.exchange import serializers
from survey.exchange.exports.formats import FORMATS, export
from survey.exchange.housekeeping import discard_preview, undo_import
from survey.exchange.models import Import
from survey.models import Study

if TYPE_CHECKING:
    from survey.exchange.mapping.assignments import Mapping
    from survey.exchange.previews import Preview

DETAIL = serializers.ImportDetailSerializer


def _study(request: Request, pk: int) -> Study:
    return get_object_or_404(Study.objects.visible_to(signed_in(request)), pk=pk)


class ImportViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Import]):
    """Files of responses from other tools. Upload one, correct its mapping if need be, then commit it."""

    queryset = Import.objects.none()
    serializer_class = serializers.ImportSerializer
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Import]:
        return Import.objects.visible_to(signed_in(self.request)).defer("mapping")

    def get_parsers(self) -> list[parsers.BaseParser]:
        is_upload = getattr(self, "action_map", {}).get("post") == "create"
        return [parsers.MultiPartParser() if is_upload else parsers.JSONParser()]

    def _earlier(self, sent: dict[str, Any]) -> "Mapping | None":
        from survey.exchange.mapping.assignments import Mapping

        if "mapping_of" not in sent:
            return None
        return Mapping.parse(
            get_object_or_404(self.get_queryset(), pk=sent.pop("mapping_of"), mapping__isnull=False).mapping
        )

    def _reply(self, upload: Import, preview: "Preview | None" = None, code: int = status.HTTP_200_OK) -> Response:
        from survey.exchange.imports import preview_of

        if preview is None and upload.state == Import.State.PREVIEW:
            preview = preview_of(upload)
        details = {
            "mapping": preview.mapping.model_dump() if preview else upload.mapping or {"columns": []},
            "preview": preview and serializers.ImportPreviewSerializer(preview.summary()).data,
        }
        return Response({**serializers.ImportSerializer(upload).data, **details}, code)

    @extend_schema(request={"multipart/form-data": serializers.ImportUploadSerializer}, responses={201: DETAIL})
    def create(self, request: Request) -> Response:
        """Reads the file and proposes a mapping. Nothing is imported yet."""
        from survey.exchange.imports import upload_file

        sent = validated(serializers.ImportUploadSerializer, request.data)
        study, earlier = _study(request, sent.pop("study")) if "study" in sent else None, self._earlier(sent)
        upload, preview = upload_file(sent.pop("file"), owner=signed_in(request), study=study, earlier=earlier, **sent)
        return self._reply(upload, preview, status.HTTP_201_CREATED)

    @extend_schema(responses=DETAIL)
    def retrieve(self, request: Request, pk: int) -> Response:
        return self._reply(self.get_object())

    @extend_schema(request=serializers.ImportRevisionSerializer, responses=DETAIL)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Corrects the mapping, or how the file is read, and checks every cell again."""
        from survey.exchange.imports import revise_import
        from survey.exchange.mapping.assignments import Mapping

        upload, sent = self.get_object(), validated(serializers.ImportRevisionSerializer, request.data)
        mapping = Mapping.parse(sent.pop("mapping")) if "mapping" in sent else None
        earlier = self._earlier(sent)
        return self._reply(upload, revise_import(upload, mapping=mapping, earlier=earlier, **sent))

    @extend_schema(request=None, responses=DETAIL)
    @action(detail=True, methods=["post"])
    def commit(self, request: Request, pk: int) -> Response:
        """Stores the file's new people, all or none, and deletes the file."""
        from survey.exchange.imports import commit_import

        commit_import(upload := self.get_object())
        return self._reply(upload)

    @extend_schema(request=None, responses=DETAIL)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: int) -> Response:
        """Deletes the people that it added."""
        undo_import(upload := self.get_object(), by=signed_in(request))
        return self._reply(upload)

    def destroy(self, request: Request, pk: int) -> Response:
        """Deletes a file that has not been imported."""
        discard_preview(self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)


class AnyAccept(DefaultContentNegotiation):
    """A file's name decides its type, and errors are JSON, whatever the client says that it accepts."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class ExportFile(views.APIView):
    content_negotiation_class = AnyAccept

    @extend_schema(
        parameters=[serializers.SampleQuerySerializer, OpenApiParameter("name", str, "path", enum=list(FORMATS))],
        responses={(200, form.content_type.partition(";")[0]): OpenApiTypes.BINARY for form in FORMATS.values()},
    )
    def get(self, request: Request, pk: int, name: str) -> StreamingHttpResponse:
        """The study's responses as a file, streamed."""
        study, wanted = _study(request, pk), validated(serializers.SampleQuerySerializer, request.query_params)
        if name not in FORMATS:
            raise Http404(f"The exports are {', '.join(FORMATS)}.")
        counted_only = wanted.get("people") == "counted"
        return export(study, name, by=signed_in(request), origin=wanted.get("origin", ""), counted_only=counted_only)


router = routers.SimpleRouter(use_regex_path=False)
router.register("imports", ImportViewSet, "api-import")
urlpatterns = [
    *router.urls,
    path("studies/<int:pk>/exports/<str:name>", ExportFile.as_view(), name="api-export"),
]

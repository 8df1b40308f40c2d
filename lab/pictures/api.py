from django.db.models import Count, QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, parsers, routers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from lab.api import validated
from lab.errors import InputError
from lab.members.access import AdminsWrite, signed_in
from lab.pictures import library, serializers
from lab.pictures.forms import FilterForm
from lab.pictures.models import Picture, PictureSet
from lab.pictures.renditions import VIEW, respond, store_rendition
from lab.pictures.uploads import receive_uploads


@extend_schema_view(list=extend_schema(parameters=[serializers.PictureFilterSerializer]))
class PictureViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Picture]):
    """Pictures and their labels. Upload new ones into a set."""

    queryset = Picture.objects.all()
    serializer_class = serializers.PictureSerializer
    permission_classes = [AdminsWrite]

    def get_queryset(self) -> QuerySet[Picture]:
        wanted = validated(serializers.PictureFilterSerializer, self.request.query_params)
        pictures = Picture.objects.filter(sets=wanted["set"]) if "set" in wanted else Picture.objects.all()
        return FilterForm(wanted).narrow(pictures)

    def perform_destroy(self, instance: Picture) -> None:
        library.delete_pictures(Picture.objects.filter(pk=instance.pk), by=signed_in(self.request))

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    @action(detail=True)
    def image(self, request: Request, pk: str) -> HttpResponse:
        """The picture as a JPEG of up to 1600 px."""
        return respond(store_rendition(self.get_object(), VIEW))


class PictureSetViewSet(viewsets.ModelViewSet[PictureSet]):
    """Named sets of pictures. Deleting a set leaves its pictures in the library."""

    queryset = PictureSet.objects.annotate(size=Count("pictures")).order_by("name")
    serializer_class = serializers.PictureSetSerializer
    permission_classes = [AdminsWrite]

    def perform_destroy(self, instance: PictureSet) -> None:
        library.delete_set(instance, by=signed_in(self.request))

    @extend_schema(request=serializers.PictureUploadSerializer, responses=serializers.PictureUploadReportSerializer)
    @action(detail=True, methods=["post"], parser_classes=[parsers.MultiPartParser])
    def upload(self, request: Request, pk: str) -> Response:
        """Adds pictures and ZIPs. A file that is refused is named, and the rest go in."""
        into, sent = self.get_object(), validated(serializers.PictureUploadSerializer, request.data)
        uploads = list(zip(sent.pop("paths"), sent.pop("files"), strict=True))
        report, jobs = receive_uploads(uploads, into=into, labels=sent, by=signed_in(request))
        return Response(serializers.PictureUploadReportSerializer({**vars(report), "jobs": jobs}).data)

    @extend_schema(request=serializers.ManifestUploadSerializer, responses=serializers.ManifestReportSerializer)
    @action(detail=True, methods=["post"], parser_classes=[parsers.MultiPartParser])
    def manifest(self, request: Request, pk: str) -> Response:
        """Labels the set from a table with one row a picture."""
        from lab.pictures.manifest import apply_manifest, read_manifest

        picture_set, sent = self.get_object(), validated(serializers.ManifestUploadSerializer, request.data)
        report = apply_manifest(
            picture_set, read_manifest(sent["table"].read(), name=sent["table"].name, encoding=sent.get("encoding"))
        )
        return Response(serializers.ManifestReportSerializer(report).data)

    @extend_schema(request=serializers.PictureIdsSerializer)
    @action(detail=True, methods=["post"])
    def add(self, request: Request, pk: str) -> Response:
        """Adds pictures that are in the library already."""
        self.get_object().pictures.add(*_named_pictures(request))
        return self.retrieve(request)

    @extend_schema(request=serializers.PictureIdsSerializer)
    @action(detail=True, methods=["post"])
    def remove(self, request: Request, pk: str) -> Response:
        """Takes pictures out of the set. They stay in the library."""
        library.remove_from_set(self.get_object(), _named_pictures(request))
        return self.retrieve(request)


def _named_pictures(request: Request) -> QuerySet[Picture]:
    ids = validated(serializers.PictureIdsSerializer, request.data)["pictures"]
    pictures = Picture.objects.filter(pk__in=ids)
    if missing := set(ids) - {picture.pk for picture in pictures}:
        raise InputError(f"No picture has the id {min(missing)}.")
    return pictures


router = routers.SimpleRouter()
router.register("pictures", PictureViewSet, basename="api-picture")
router.register("picture-sets", PictureSetViewSet, basename="api-picture-set")
urlpatterns = router.urls

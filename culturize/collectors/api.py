from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import routers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from culturize.collectors import curation
from culturize.collectors.collecting import harvests_of, retry_collection, start_collection
from culturize.collectors.forms import MOST_COLLECTED, CollectForm
from culturize.collectors.models import Collection
from culturize.collectors.sources import SOURCES
from lab.api import errors_of, validated
from lab.jobs.api import JobSerializer
from lab.members.access import AdminsWrite, signed_in
from lab.pictures.models import PictureSet


class CollectionWishSerializer(serializers.Serializer[Any]):
    object_class = serializers.CharField(max_length=80)
    culture = serializers.CharField(max_length=80)
    count = serializers.IntegerField(min_value=1, max_value=MOST_COLLECTED)
    sources = serializers.ListField(child=serializers.ChoiceField(list(SOURCES)), default=list(SOURCES), min_length=1)
    contact = serializers.CharField(
        default="", allow_blank=True, help_text="An e-mail or web address. Wikimedia Commons requires it."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        form = CollectForm(attrs)
        if not form.is_valid():
            raise serializers.ValidationError(errors_of(form))
        return form.cleaned_data


class HarvestSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    state = serializers.CharField(help_text="open, exhausted or failed")
    problem = serializers.CharField()
    added = serializers.IntegerField()
    skipped = serializers.DictField(child=serializers.IntegerField(), help_text="How many, by reason.")


class CollectionSerializer(serializers.ModelSerializer[Collection]):
    job = JobSerializer(allow_null=True)
    sources = serializers.SerializerMethodField()

    class Meta:
        model = Collection
        fields = ["id", "object_class", "culture", "count", "added", "picture_set", "job", "sources"]

    @extend_schema_field(HarvestSerializer(many=True))
    def get_sources(self, collection: Collection) -> Any:
        return HarvestSerializer(harvests_of(collection), many=True).data


class CollectionViewSet(viewsets.ReadOnlyModelViewSet[Collection]):
    """Searches of the open collections, each filling a new set."""

    queryset = Collection.objects.select_related("job")
    serializer_class = CollectionSerializer
    permission_classes = [AdminsWrite]

    @extend_schema(request=CollectionWishSerializer, responses={201: CollectionSerializer})
    def create(self, request: Request) -> Response:
        collection = start_collection(owner=signed_in(request), **validated(CollectionWishSerializer, request.data))
        return Response(CollectionSerializer(collection).data, status=201)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Asks the sources that failed again."""
        collection = self.get_object()
        retry_collection(collection, owner=signed_in(request))
        return Response(CollectionSerializer(collection).data)


class CurationSerializer(serializers.Serializer[Any]):
    pictures = serializers.JSONField(help_text="Oddest first, each with id, sha256, name, title, width and height.")
    duplicates = serializers.JSONField(help_text="Lists of the ids of near-duplicates, largest picture first.")
    unranked = serializers.IntegerField()
    undoable = serializers.IntegerField()
    job = JobSerializer(allow_null=True)


class CuratedIdsSerializer(serializers.Serializer[Any]):
    pictures = serializers.ListField(child=serializers.IntegerField(), max_length=100_000)


class CurationViewSet(viewsets.GenericViewSet[PictureSet]):
    """Weeding a picture set, named by its id."""

    queryset = PictureSet.objects.all()
    serializer_class = CuratedIdsSerializer
    permission_classes = [AdminsWrite]

    @extend_schema(responses=CurationSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(CurationSerializer(curation.overview(self.get_object())).data)

    @extend_schema(request=None, responses=JobSerializer)
    @action(detail=True, methods=["post"])
    def rank(self, request: Request, pk: str) -> Response:
        """Starts the job that finds outliers and near-duplicates."""
        return Response(JobSerializer(curation.start_ranking(self.get_object(), owner=signed_in(request))).data)

    @action(detail=True, url_path=r"like/(?P<picture>[0-9]{1,18})")
    def like(self, request: Request, pk: str, picture: str) -> Response:
        """The set's pictures, by likeness to one of them."""
        picture_set = self.get_object()
        model = get_object_or_404(picture_set.pictures, pk=picture)
        return Response({"pictures": curation.most_like(picture_set, model)})

    @action(detail=True, methods=["post"])
    def remove(self, request: Request, pk: str) -> Response:
        """Takes pictures out of the set. They stay in the library."""
        picture_set, wanted = self.get_object(), validated(CuratedIdsSerializer, request.data)
        return Response({"pictures": curation.remove_pictures(picture_set, wanted["pictures"])})

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Puts back the pictures of the last removal."""
        return Response({"pictures": curation.undo_removal(self.get_object())})


router = routers.SimpleRouter()
router.register("collections", CollectionViewSet, basename="api-collection")
router.register("curation", CurationViewSet, basename="api-curation")
urlpatterns = router.urls

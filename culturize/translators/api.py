from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, parsers, routers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from culturize.translators import files, review, serializers, stimuli, training
from culturize.translators.forms import training_arguments
from culturize.translators.models import Candidate, Translator
from culturize.translators.review_views import send_image
from culturize.translators.serializers import TranslatorSerializer
from culturize.translators.views import send_export, send_model
from lab.api import validated
from lab.errors import InputError
from lab.jobs.api import JobSerializer
from lab.jobs.models import Job
from lab.members.access import AdminsWrite, signed_in
from lab.pictures.models import Picture


class TranslatorViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Translator]):
    """Translators, with their runs and scores."""

    queryset = Translator.objects.select_related("job")
    serializer_class = TranslatorSerializer
    permission_classes = [AdminsWrite]

    @extend_schema(request=serializers.TrainingRequestSerializer, responses={201: TranslatorSerializer})
    def create(self, request: Request) -> Response:
        """Starts training. When its job is done, the held-out pictures are translated into candidates."""
        arguments = training_arguments(validated(serializers.TrainingRequestSerializer, request.data))
        return _created(training.start_training(owner=signed_in(request), **arguments))

    def perform_destroy(self, instance: Translator) -> None:
        files.delete_translator(instance, by=signed_in(self.request))

    @extend_schema(request=serializers.TranslatorImportSerializer, responses={201: TranslatorSerializer})
    @action(detail=False, methods=["post"], url_path="import", parser_classes=[parsers.MultiPartParser])
    def import_model(self, request: Request) -> Response:
        sent = validated(serializers.TranslatorImportSerializer, request.data)
        return _created(files.import_translator(owner=signed_in(request), **sent))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: str) -> Response:
        """Ends training, and keeps the best checkpoint so far."""
        training.stop_and_keep(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=serializers.TrainingBudgetSerializer)
    @action(detail=True, methods=["post"], url_path="train-further")
    def train_further(self, request: Request, pk: str) -> Response:
        budget = validated(serializers.TrainingBudgetSerializer, request.data)
        training.train_further(self.get_object(), owner=signed_in(request), **budget)
        return self.retrieve(request)

    @extend_schema(responses=serializers.RunPictureSerializer(many=True))
    @action(detail=True)
    def pictures(self, request: Request, pk: str) -> Response:
        """Those that the run was given, and which of them were held out."""
        given: Any = self.get_object().run_pictures.all()
        page: Any = self.paginate_queryset(given)
        return self.get_paginated_response(serializers.RunPictureSerializer(page, many=True).data)

    @extend_schema(request=serializers.TranslationRequestSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def translate(self, request: Request, pk: str) -> Response:
        """Translates library pictures into candidates."""
        translator, sent = self.get_object(), validated(serializers.TranslationRequestSerializer, request.data)
        if missing := set(sent["pictures"]) - Picture.objects.in_bulk(sent["pictures"]).keys():
            raise InputError(f"No picture has the id {min(missing)}.")
        orders = review.orders_for(sent.pop("pictures"), **sent)
        return _started(review.start_translating(translator, orders, owner=signed_in(request)))

    @extend_schema(request=serializers.StimulusSetRequestSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"], url_path="stimulus-set")
    def stimulus_set(self, request: Request, pk: str) -> Response:
        """Files the accepted candidates and their sources in a set, whose id is in the job's result."""
        sent = validated(serializers.StimulusSetRequestSerializer, request.data)
        return _started(stimuli.start_filing(self.get_object(), owner=signed_in(request), **sent))

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(detail=True)
    def model(self, request: Request, pk: str) -> FileResponse:
        return send_model(self.get_object())

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True)
    def export(self, request: Request, pk: str) -> FileResponse:
        """The ZIP for the CycleGAN authors' code, once a POST to this address has made it."""
        return send_export(self.get_object())

    @extend_schema(request=None, responses={202: JobSerializer})
    @export.mapping.post
    def start_export(self, request: Request, pk: str) -> Response:
        return _started(files.start_export(self.get_object(), owner=signed_in(request)))


@extend_schema_view(list=extend_schema(parameters=[serializers.CandidateFilterSerializer]))
class CandidateViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Candidate]):
    """Translations that wait for review. Set each one's verdict."""

    queryset = Candidate.objects.none()
    serializer_class = serializers.CandidateSerializer
    permission_classes = [AdminsWrite]

    def get_queryset(self) -> QuerySet[Candidate]:
        wanted = validated(serializers.CandidateFilterSerializer, self.request.query_params)
        return Candidate.objects.filter(**wanted).order_by("pk")

    def perform_destroy(self, instance: Candidate) -> None:
        review.discard(Candidate.objects.filter(pk=instance.pk))

    @extend_schema(responses={(200, "image/png"): OpenApiTypes.BINARY})
    @action(detail=True)
    def image(self, request: Request, pk: str) -> FileResponse:
        return send_image(self.get_object(), "full")


def _created(translator: Translator) -> Response:
    return Response(TranslatorSerializer(translator).data, status.HTTP_201_CREATED)


def _started(job: Job) -> Response:
    return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


router = routers.SimpleRouter()
router.register("translators", TranslatorViewSet, basename="api-translator")
router.register("candidates", CandidateViewSet, basename="api-candidate")
urlpatterns = router.urls

from typing import Any, get_args

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, parsers, routers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.classifiers.files import FORMATS
from analysis.classifiers.question import MAX_TRAIN_ROWS, MAX_TREES, MIN_TRAIN_ROWS, Question, Settings, Tuning
from analysis.gaps import actions
from analysis.gaps.downloads import download_report
from analysis.gaps.forms import LARGEST_ID
from analysis.gaps.models import GapReport, Upload
from lab.api import validated
from lab.jobs.api import JobSerializer
from lab.members.access import signed_in
from survey.models import Origin


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text)


def _texts(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, help_text=help_text)


def _id() -> serializers.IntegerField:
    return serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)


class ClassifierTableSerializer(serializers.ModelSerializer[Upload]):
    file = serializers.FileField(write_only=True)

    class Meta:
        model = Upload
        fields = ["id", "file", "name", "encoding", "sheet", "rows", "columns", "created_at"]
        read_only_fields = ["name", "rows", "columns", "created_at"]

    def create(self, validated_data: dict[str, Any]) -> Upload:
        return actions.add_upload(owner=signed_in(self.context["request"]), **validated_data)


class ClassifierQuestionSerializer(serializers.Serializer[Any]):
    """Give one of `table`, `study` and `sets`, and either `target`, or `items` with `contains`."""

    table = _id()
    study = _id()
    origin = serializers.ChoiceField(
        Origin.choices, required=False, help_text="Of the study's people; real by default."
    )
    sets = serializers.ListField(child=_id(), required=False, max_length=500)
    culture = serializers.CharField(help_text="The column that names each row's culture.")
    cultures = serializers.ListField(child=serializers.CharField(), min_length=2, max_length=2)
    target = _text("The yes/no column to predict.")
    yes = _texts("The target's values that count as yes.")
    items = _text("A list column, such as ingredients.")
    contains = _text("The word whose presence among the items is predicted.")
    features = _texts("By default, every column that suits.")
    group = _text("Rows that share this column's value stay on one side of every split.")
    seed = serializers.IntegerField(required=False, min_value=0)
    train_rows = serializers.IntegerField(required=False, min_value=MIN_TRAIN_ROWS, max_value=MAX_TRAIN_ROWS)
    trees = serializers.IntegerField(required=False, min_value=10, max_value=MAX_TREES)
    forest_tuning = serializers.ChoiceField(get_args(Tuning), required=False)
    keep_giveaways = serializers.BooleanField(required=False)
    follow = serializers.BooleanField(default=True, help_text="Run again as the study grows.")


class ClassifierReportEntrySerializer(serializers.ModelSerializer[GapReport]):
    table = serializers.IntegerField(source="upload_id", read_only=True, allow_null=True)
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = GapReport
        fields = read_only_fields = [
            "id", "title", "target", "headline", "table", "study", "origin", "sets", "question", "settings", "follow",
            "job", "created_at", "updated_at",
        ]  # fmt: skip


class ClassifierReportSerializer(ClassifierReportEntrySerializer):
    result = serializers.JSONField(read_only=True, allow_null=True, help_text="What `classify --json` prints.")

    class Meta(ClassifierReportEntrySerializer.Meta):
        fields = [*ClassifierReportEntrySerializer.Meta.fields, "result"]


class ClassifierTableViewSet(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Upload]):
    """Your tables for classifier reports. Deleting one deletes its reports."""

    queryset = Upload.objects.none()
    serializer_class = ClassifierTableSerializer
    parser_classes = [parsers.MultiPartParser]

    def get_queryset(self) -> QuerySet[Upload]:
        return Upload.objects.filter(owner=signed_in(self.request))


class ClassifierReportViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[GapReport]):
    """Does culture change what a classifier learns? Poll a report: its result fills in until its job is done."""

    queryset = GapReport.objects.none()

    def get_queryset(self) -> QuerySet[GapReport]:
        reports = actions.reports_for(signed_in(self.request)).prefetch_related("sets")
        return reports.defer("result") if self.action == "list" else reports

    def get_serializer_class(self) -> type[ClassifierReportEntrySerializer]:
        return ClassifierReportEntrySerializer if self.action == "list" else ClassifierReportSerializer

    @extend_schema(request=ClassifierQuestionSerializer, responses={201: ClassifierReportSerializer})
    def create(self, request: Request) -> Response:
        me, data = signed_in(request), validated(ClassifierQuestionSerializer, request.data)
        source = actions.find_source(
            me, **{key: data[key] for key in ("table", "study", "origin", "sets") if key in data}
        )
        report = actions.create_report(
            source, Question.pick(data), Settings.pick(data), owner=me, follow=data["follow"]
        )
        return Response(ClassifierReportSerializer(report).data, status=201)

    def perform_destroy(self, instance: GapReport) -> None:
        instance.require_control(signed_in(self.request))
        instance.delete()

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def rerun(self, request: Request, pk: str) -> Response:
        """Runs the report again on the study or the pictures as they are now."""
        report = self.get_object()
        report.require_control(signed_in(request))
        actions.run_report(report)
        return Response(ClassifierReportSerializer(report).data)

    @extend_schema(
        parameters=[OpenApiParameter("form", enum=FORMATS, location=OpenApiParameter.PATH)],
        responses={(200, "application/json"): OpenApiTypes.OBJECT, (200, "*/*"): OpenApiTypes.BINARY},
    )
    @action(detail=True, url_path="download/(?P<form>[a-z]+)")
    def download(self, request: Request, pk: str, form: str) -> FileResponse:
        """The workbook and the JSON hold the whole report, and the CSV its scores."""
        return download_report(self.get_object(), form)


router = routers.SimpleRouter()
router.register("classifier-tables", ClassifierTableViewSet, basename="api-classifier-table")
router.register("classifier-reports", ClassifierReportViewSet, basename="api-classifier-report")
urlpatterns = router.urls

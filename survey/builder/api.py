from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, parsers, routers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from lab.api import errors_of, validated
from lab.errors import InputError
from lab.members.access import signed_in
from survey import studies
from survey.builder import serializers as shapes
from survey.builder.access import find_study
from survey.builder.checks import check_draft
from survey.builder.documents import Conflict
from survey.builder.editing import edit_draft, read_operation, replace_draft
from survey.builder.exclusion import decide, select_people
from survey.builder.forms import PaperForm
from survey.builder.lifecycle import close_at, take_step
from survey.builder.monitoring import measure_progress, versions_for
from survey.builder.operations import Set
from survey.builder.study_file import download_study, import_study
from survey.builder.summary import summarize
from survey.definition import Definition
from survey.models import Share, Study, Version


class Changed(exceptions.APIException):
    status_code = 409
    default_code = "conflict"


def _step(name: str, summary: str) -> Any:
    def view(self: "StudyViewSet", request: Request, pk: str) -> Response:
        study, sent = self.find(edit=True), validated(shapes.StudyStepSerializer, request.data)
        take_step(study, name, by=signed_in(request), based_on=sent.get("revision"))
        return self.show(study)

    view.__name__, view.__doc__ = name, summary
    return extend_schema(request=shapes.StudyStepSerializer)(action(detail=True, methods=["post"])(view))


class StudyViewSet(viewsets.ReadOnlyModelViewSet[Study]):
    """Your studies, and those that are shared with you."""

    queryset = Study.objects.all()
    serializer_class = shapes.StudySerializer
    lookup_value_regex = "[0-9]{1,18}"

    def get_queryset(self) -> QuerySet[Study]:
        visible = Study.objects.visible_to(signed_in(self.request))
        return visible.select_related("owner", "current").defer("draft_document", "current__document")

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(Changed(str(exc)) if isinstance(exc, Conflict) else exc)

    def find(self, *, edit: bool = False, own: bool = False) -> Study:
        return find_study(self.request, int(self.kwargs["pk"]), edit=edit, own=own)

    def show(self, study: Study, status: int = 200, **more: Any) -> Response:
        return Response({**shapes.StudySerializer(study, context={"request": self.request}).data, **more}, status)

    def page(self, rows: QuerySet[Any], serializer: Any) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)

    @extend_schema(request=shapes.NewStudySerializer, responses={201: shapes.CreatedStudySerializer})
    def create(self, request: Request) -> Response:
        """A draft: blank, from a definition, or from the paper's template. `missing` is what the sets lack of that."""
        sent, missing = validated(shapes.NewStudySerializer, request.data), []
        definition = Definition.parse(sent["definition"]) if "definition" in sent else None
        if "paper" in sent:
            if definition:
                raise InputError("Give either a definition or the paper's template, not both.")
            form = PaperForm({"name": sent["name"], **sent["paper"]})
            if not form.is_valid() or not form.paper:
                raise exceptions.ValidationError({"paper": errors_of(form)})
            definition, missing = form.paper.definition, form.paper.missing
        study = studies.create_study(owner=signed_in(request), name=sent["name"], definition=definition)
        return self.show(study, 201, missing=missing)

    @extend_schema(request=shapes.StudyChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Renames the study, or sets its closing date."""
        study, sent = self.find(edit=True), validated(shapes.StudyChangeSerializer, request.data)
        if "closes_at" in sent:
            close_at(study, sent["closes_at"])
        if "name" in sent:
            edit_draft(study, Set(op="set", path=["name"], value=sent["name"]), by=signed_in(request))
        return self.show(study)

    def destroy(self, request: Request, pk: str) -> Response:
        """Deletes the study with all its answers. Only its owner can."""
        studies.delete_study(self.find(own=True), by=signed_in(request))
        return Response(status=204)

    @extend_schema(responses=shapes.StudyDraftSerializer)
    @action(detail=True)
    def draft(self, request: Request, pk: str) -> Response:
        """The whole draft."""
        study = self.find()
        return Response({"revision": study.draft_revision, "definition": study.draft.dump()})

    @extend_schema(request=shapes.StudyDraftSerializer, responses=shapes.StudyDraftSerializer)
    @draft.mapping.put
    def put_draft(self, request: Request, pk: str) -> Response:
        """Replaces the whole draft."""
        study, sent = self.find(edit=True), validated(shapes.StudyDraftSerializer, request.data)
        replace_draft(study, Definition.parse(sent["definition"]), by=signed_in(request), based_on=sent["revision"])
        return self.draft(request, pk)

    @extend_schema(request=OpenApiTypes.OBJECT, responses=shapes.StudyEditSerializer)
    @action(detail=True, methods=["post"], parser_classes=[parsers.JSONParser])
    def edits(self, request: Request, pk: str) -> Response:
        """One edit, as the builder makes them, such as {"op": "set", "path": ["planned_n"], "value": 200}."""
        study = self.find(edit=True)
        made = edit_draft(study, read_operation(request.data), by=signed_in(request))
        return Response({"revision": study.draft_revision, "made": made})

    @extend_schema(responses=shapes.StudyCheckSerializer)
    @action(detail=True)
    def check(self, request: Request, pk: str) -> Response:
        """The draft's problems, and how long it should take."""
        study = self.find()
        summary = summarize(study.draft)
        report = {"revision": study.draft_revision, "screens": summary.screens, "estimated_seconds": summary.seconds}
        return Response(shapes.StudyCheckSerializer(report | {"findings": check_draft(study, summary.definition)}).data)

    pilot = _step("pilot", "Freezes the draft behind the pilot link.")
    publish = _step("publish", "Freezes the draft as the version that new people answer.")
    pause = _step("pause", "Lets nobody new start.")
    reopen = _step("reopen", "Opens a paused or closed study again.")
    close = _step("close", "Ends collection.")

    @extend_schema(request=None, responses={201: shapes.StudySerializer})
    @action(detail=True, methods=["post"])
    def duplicate(self, request: Request, pk: str) -> Response:
        """A draft of your own with the same definition."""
        return self.show(studies.duplicate(self.find(), by=signed_in(request)), 201)

    @extend_schema(responses=shapes.StudyVersionSerializer(many=True))
    @action(detail=True)
    def versions(self, request: Request, pk: str) -> Response:
        """Pilots and published versions, oldest first."""
        return self.page(self.find().versions.all(), shapes.StudyVersionSerializer)

    @extend_schema(responses=shapes.StudyShareSerializer(many=True))
    @action(detail=True)
    def shares(self, request: Request, pk: str) -> Response:
        """Whom the study is shared with."""
        return self.page(self.find().shares.select_related("member").order_by("pk"), shapes.StudyShareSerializer)

    @extend_schema(request=shapes.StudyShareSerializer, responses={204: None})
    @shares.mapping.post
    def share(self, request: Request, pk: str) -> Response:
        """Only the owner can share."""
        study, sent = self.find(own=True), validated(shapes.StudyShareSerializer, request.data)
        studies.share(study, sent["member"], sent["role"] and Share.Role(sent["role"]), by=signed_in(request))
        return Response(status=204)

    @extend_schema(
        parameters=[shapes.StudyVersionChoiceSerializer], responses={(200, "application/zip"): OpenApiTypes.BINARY}
    )
    @action(detail=True)
    def file(self, request: Request, pk: str) -> FileResponse:
        """The draft, or a version, as a study file with its pictures."""
        study, sent = self.find(), validated(shapes.StudyVersionChoiceSerializer, request.query_params)
        version = (
            get_object_or_404(study.versions, is_pilot=False, number=sent["version"]) if "version" in sent else None
        )
        return download_study(study, version, by=signed_in(request))

    @extend_schema(request=shapes.StudyFileSerializer, responses={201: shapes.StudySerializer})
    @action(detail=False, methods=["post"], url_path="from-file", parser_classes=[parsers.MultiPartParser])
    def from_file(self, request: Request) -> Response:
        """A draft from a study file."""
        sent = validated(shapes.StudyFileSerializer, request.data)
        study = import_study(sent["file"], file_name=sent["file"].name, owner=signed_in(request), name=sent["name"])
        return self.show(study, 201)

    @extend_schema(parameters=[shapes.StudyScopeSerializer], responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def progress(self, request: Request, pk: str) -> Response:
        """The monitor's figures: counts, drop-out by screen, durations, balance and flags."""
        study, sent = self.find(), validated(shapes.StudyScopeSerializer, request.query_params)
        if not (versions := _versions(study, sent)):
            raise InputError("There is no version to monitor. Pilot or publish the study first.")
        return Response(asdict(measure_progress(study, versions, sent["origin"])))

    @extend_schema(parameters=[shapes.StudyPeopleFilterSerializer], responses=shapes.StudyPersonSerializer(many=True))
    @action(detail=True)
    def people(self, request: Request, pk: str) -> Response:
        """Those who completed, with their flags."""
        study, sent = self.find(), validated(shapes.StudyPeopleFilterSerializer, request.query_params)
        people = select_people(study, sent["show"]).filter(origin=sent["origin"], version__in=_versions(study, sent))
        return self.page(people.prefetch_related("version"), shapes.StudyPersonSerializer)

    @extend_schema(responses=shapes.StudyDecisionSerializer(many=True))
    @action(detail=True)
    def exclusions(self, request: Request, pk: str) -> Response:
        """The log of researchers' choices, newest first."""
        return self.page(self.find().decisions.select_related("member"), shapes.StudyDecisionSerializer)

    @extend_schema(request=shapes.StudyDecisionSerializer, responses=shapes.StudyDecisionOutcomeSerializer)
    @exclusions.mapping.post
    def exclude(self, request: Request, pk: str) -> Response:
        """Leaves people out of the results, or with "excluded": false brings them back."""
        study, sent = self.find(edit=True), validated(shapes.StudyDecisionSerializer, request.data)
        ids, reason = sent["participations"], sent.get("reason", "")
        return Response(
            {"changed": decide(study, ids, excluded=sent["excluded"], reason=reason, by=signed_in(request))}
        )


def _versions(study: Study, sent: dict[str, Any]) -> list[Version]:
    return [version for version in versions_for(study, sent["origin"]) if sent.get("version") in (None, version.number)]


router = routers.SimpleRouter()
router.register("studies", StudyViewSet, basename="api-study")
urlpatterns = router.urls

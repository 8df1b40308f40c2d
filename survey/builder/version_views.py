"""A study's frozen versions: what changed between them, going back to one, and their study files."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from lab.errors import InputError
from lab.members.access import member, signed_in
from lab.pages import action
from survey.builder.access import find_study
from survey.builder.documents import differences
from survey.builder.editing import replace_draft
from survey.builder.study_file import download_study
from survey.builder.wording import Told, tell
from survey.definition import Definition
from survey.reading import list_cohorts


@member
def versions(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_study(request, pk)
    cohorts, rows = list_cohorts(study), []
    previous: dict[bool, Any] = {}
    for version in study.versions.defer(None):
        definition = Definition.parse(version.document)
        changes = _changes(previous[version.is_pilot], definition) if version.is_pilot in previous else None
        rows.append((version, [cohort for cohort in cohorts if cohort.version == version], changes))
        previous[version.is_pilot] = definition
    unpublished = _changes(previous[False], study.draft) if False in previous else []
    context = {"study": study, "rows": rows[::-1], "unpublished": unpublished}
    return render(request, "builder/versions.html", context | {"can_edit": study.can_edit(signed_in(request))})


@member
@action
def restore(request: HttpRequest, pk: int, version_pk: int) -> HttpResponse:
    study = find_study(request, pk, edit=True)
    version = get_object_or_404(study.versions, pk=version_pk)
    replace_draft(study, version.definition, by=signed_in(request))
    messages.success(request, f"The draft is now as {str(version).lower()} was. The builder's history can undo this.")
    return redirect("studies:detail", pk)


@member
def download(request: HttpRequest, pk: int, version_pk: int | None = None) -> HttpResponseBase:
    study = find_study(request, pk)
    version = None if version_pk is None else get_object_or_404(study.versions, pk=version_pk)
    try:
        return download_study(study, version, by=signed_in(request))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("studies:detail", pk)


def _changes(old: Definition, new: Definition) -> list[Told]:
    return [tell(change) for change in differences(old.dump(), new.dump())]

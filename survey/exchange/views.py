"""A study's Data tab, and the pages of an import."""

import json
from typing import TYPE_CHECKING

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from lab.errors import InputError
from lab.members.access import member, signed_in
from survey.builder.access import find_study
from survey.exchange.exports.formats import FORMATS, export
from survey.exchange.forms import PreviewForm, ReuseForm, UploadForm
from survey.exchange.housekeeping import discard_preview, undo_import
from survey.exchange.models import Import

if TYPE_CHECKING:
    from survey.exchange.mapping.assignments import Mapping


@member
@require_safe
def study_data(request: HttpRequest, pk: int) -> HttpResponse:
    from survey.exchange.exports.selection import count_people

    study, me = find_study(request, pk), signed_in(request)
    samples, can_edit = count_people(study), study.can_edit(me)
    context = {
        "study": study,
        "can_edit": can_edit,
        "samples": [(origin, f"{origin.label} ({count:,})") for origin, count in samples.items()],
        "formats": {name: form for name, form in FORMATS.items() if can_edit or not form.editors_only},
        "imports": Import.objects.visible_to(me).filter(study=study).select_related("owner").defer("mapping"),
    }
    return render(request, "exchange/study.html", context)


@member
@require_safe
def download(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    study = find_study(request, pk)
    if name not in FORMATS:
        raise Http404
    sample, counted_only = request.GET.get("sample", ""), request.GET.get("people") == "counted"
    try:
        return export(study, name, by=signed_in(request), origin=sample, counted_only=counted_only)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("exchange:study", pk)


@member
def upload(request: HttpRequest) -> HttpResponse:
    me = signed_in(request)
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(*sent, member=me, initial={"study": request.GET.get("study")})
    if form.is_valid():
        from survey.exchange.imports import upload_file

        settings = {name: form.cleaned_data[name] for name in ("study", "encoding", "sheet")}
        try:
            return redirect(upload_file(form.cleaned_data["file"], owner=me, earlier=_earlier(form), **settings)[0])
        except InputError as error:
            form.add_error("file", str(error))
    recent = me.imports.select_related("study", "owner").defer("mapping", "study__draft_document")[:20]
    return render(request, "exchange/upload.html", {"form": form, "imports": recent, "with_study": True})


def _earlier(form: ReuseForm) -> "Mapping | None":
    from survey.exchange.mapping.assignments import Mapping

    if file := form.cleaned_data["mapping_file"]:
        return Mapping.parse(file.read(20_000_000))
    return Mapping.parse(form.cleaned_data["earlier"].mapping) if form.cleaned_data["earlier"] else None


def _find(request: HttpRequest, pk: int) -> Import:
    return get_object_or_404(Import.objects.visible_to(signed_in(request)), pk=pk)


@member
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    from survey.exchange.imports import commit_import, preview_of, revise_import
    from survey.exchange.mapping.assignments import Mapping
    from survey.exchange.sheet import sheet_context

    row = _find(request, pk)
    if row.state != Import.State.PREVIEW:
        return redirect("exchange:study", row.study_id) if row.study_id else redirect("exchange:import")
    form = PreviewForm(*((request.POST, request.FILES) if request.method == "POST" else ()), member=row.owner)
    try:
        if form.is_valid():
            sent = form.cleaned_data
            mapping = Mapping.parse(sent["mapping"].encode()) if sent["mapping"] else None
            settings = {name: sent[name] for name in ("study_name", "encoding", "sheet")}
            found = revise_import(row, mapping=mapping, earlier=_earlier(form), **settings)
            if "import" not in request.POST or found.problems:
                return redirect(row)
            commit_import(row, found)
            there = row.respondents - row.added
            others = f" {there:,} {pluralize(there, 'was,were')} there already." if there else ""
            messages.success(
                request, f"Imported {row.added:,} {pluralize(row.added, 'person,people')} from {row}.{others}"
            )
            return redirect("exchange:study", row.study_id)
        found = preview_of(row)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(row) if request.method == "POST" else redirect("exchange:import")
    return render(request, "exchange/preview.html", {"upload": row, "form": form, **sheet_context(found)})


@member
@require_safe
def mapping_file(request: HttpRequest, pk: int) -> HttpResponse:
    from survey.exchange.imports import preview_of

    row = _find(request, pk)
    mapping = row.mapping or preview_of(row).mapping.model_dump()
    headers = {"Content-Disposition": f'attachment; filename="mapping-{row.pk}.json"'}
    return HttpResponse(json.dumps(mapping, indent=1, ensure_ascii=False), "application/json", headers=headers)


@member
@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    row = _find(request, pk)
    undo_import(row, by=signed_in(request))
    messages.success(request, f"The import of {row} is undone. Its mapping can be used again.")
    return redirect(row)


@member
@require_POST
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    row = _find(request, pk)
    discard_preview(row)
    messages.success(request, f"{row} was deleted without being imported.")
    return redirect("exchange:import")

"""The list of controllers, and the tables that they are fitted to and tested against."""

from typing import Any, TypeVar

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analysis.distances import controllers, uploads
from analysis.distances.forms import UploadForm
from analysis.distances.models import Controller, Measurements, Owned, ScoreTable, Version
from lab.errors import InputError
from lab.members.access import member, signed_in
from lab.pages import action

Thing = TypeVar("Thing", bound=Owned)


def editable(request: HttpRequest, model: type[Thing], pk: int) -> Thing:
    thing = get_object_or_404(model, pk=pk)
    if not thing.editable_by(signed_in(request)):
        raise PermissionDenied(f"Only its owner or an admin can change {thing}.")
    return thing


def _upload(request: HttpRequest) -> dict[str, Any]:
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        raise InputError("Choose a CSV or Excel file that is not empty.")
    return {**form.cleaned_data, "by": signed_in(request)}


@member
def index(request: HttpRequest) -> HttpResponse:
    controllers.shipped_controller()
    context = {
        "versions": Version.objects.newest(),
        "tables": ScoreTable.objects.defer("document"),
        "measured": Measurements.objects.defer("countries", "columns"),
    }
    return render(request, "distances/index.html", context)


@member
@action
def upload_scores(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    controller = editable(request, Controller, pk) if pk else None
    table, version, notes = uploads.upload_scores(controller=controller, **_upload(request))
    done = f"Read {table.row_count} rows of {table}." + (f" This is {version.controller}, refitted." if version else "")
    messages.success(request, " ".join([done, *notes]))
    return redirect(version or table)


@member
def table(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(ScoreTable.objects.defer("document"), pk=pk)
    scores, who = found.scores, signed_in(request)
    variables = []
    for name, cells in scores.columns.items():
        values = scores.levels(name) if name in scores.text_columns else sorted(scores.numbers(name))
        count = sum(cell is not None for cell in cells)
        variables.append({"name": name, "count": count, "values": values, "named": name in scores.text_columns})
    context = {
        "table": found,
        "variables": variables,
        "regions": scores.regions,
        "countries": len(scores.place_names) - len(scores.regions),
        "controllers": [each for each in Controller.objects.all() if each.editable_by(who)],
        "editable": found.editable_by(who),
    }
    return render(request, "distances/table.html", context)


@member
@action
def refit(request: HttpRequest, pk: int) -> HttpResponse:
    chosen = request.POST.get("controller", "")
    controller = editable(request, Controller, int(chosen) if chosen.isdecimal() else 0)
    return redirect(controllers.refit(controller, get_object_or_404(ScoreTable, pk=pk), by=signed_in(request)))


@member
@action
def upload_measurements(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(Version.objects.light(), pk=pk)
    measurements, notes = uploads.upload_measurements(**_upload(request))
    messages.success(request, " ".join([f"Read {len(measurements.countries)} rows of {measurements}.", *notes]))
    if measurements.column:
        return redirect(f"{version.get_absolute_url()}#tests")
    return redirect(f"{measurements.get_absolute_url()}?version={version.pk}")


@member
def measurements(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Measurements, pk=pk)
    if request.method == "POST":
        return _choose_column(request, editable(request, Measurements, pk))
    columns = [
        {"title": title, "count": len(given := [cm for cm in cells if cm is not None]), "mean": sum(given) / len(given)}
        for title, cells in found.columns
    ]
    context = {"measurements": found, "columns": columns, "editable": found.editable_by(signed_in(request))}
    return render(request, "distances/measurements.html", context)


@action
def _choose_column(request: HttpRequest, measurements: Measurements) -> HttpResponse:
    uploads.choose_column(measurements, request.POST.get("column", ""))
    version = request.GET.get("version", "")
    return redirect("distances:report", int(version)) if version.isdecimal() else redirect("distances:index")


@member
@action
def delete(request: HttpRequest, pk: int, model: type[Owned]) -> HttpResponse:
    thing = editable(request, model, pk)
    controllers.delete(thing, by=signed_in(request))
    messages.success(request, f"Deleted {thing}.")
    return redirect("distances:index")

"""The rule editor, which redraws the mapping as you type."""

from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.distances import controllers
from analysis.distances.forms import NewControllerForm, NewVersionForm, RulesForm
from analysis.distances.models import Controller, ScoreTable, Version
from lab.errors import InputError
from lab.members.access import member, signed_in


@member
def new(request: HttpRequest) -> HttpResponse:
    from analysis.fuzzy.fitting import rising_rules
    from analysis.fuzzy.names import in_sentence

    chosen, name = request.GET.get("table", ""), request.GET.get("variable", "individualism")
    table = get_object_or_404(ScoreTable.objects.defer("document"), pk=chosen) if chosen.isdecimal() else None
    rules = f"If {in_sentence(name)} is low then distance is near\nIf {in_sentence(name)} is high then distance is far"
    if table:
        with suppress(InputError):  # The preview then says why these two rules do not fit.
            rules = rising_rules(table.scores, name)
    return _editor(request, None, {"rules": rules, "table": table, "name": f"Distance by {name}"})


@member
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    """Saves a new version, or a copy of a controller that is the paper's or another member's."""
    version = get_object_or_404(Version.objects.light(), pk=pk)
    initial = {"rules": version.rules, "table": version.table, "radius": version.radius}
    mine = version.controller.editable_by(signed_in(request)) and not version.controller.shipped
    return _editor(request, version if mine else None, {**initial, "name": f"Copy of {version.controller}"[:200]})


def _editor(request: HttpRequest, version: Version | None, initial: dict[str, Any]) -> HttpResponse:
    form = (NewVersionForm if version else NewControllerForm)(request.POST or None, initial=initial)
    if form.is_valid():
        recipe, who = dict(form.cleaned_data), signed_in(request)
        controller = version.controller if version else Controller(name=recipe.pop("name"), owner=who)
        try:
            return redirect(controllers.add_version(controller, **recipe, by=who))
        except InputError as error:
            form.add_error(None, f"Not saved. {error}")
    return render(request, "distances/editor.html", {"form": form, "version": version})


@member
@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    from analysis.distances import plots
    from analysis.distances.answers import sample_scores
    from analysis.fuzzy.coverage import check_coverage

    form = RulesForm(request.POST)
    try:
        if not form.is_valid():
            raise InputError(" ".join(f"{form[name].label}: {form.errors[name][0]}" for name in form.errors))
        fitted = controllers.fit(**form.cleaned_data)
    except InputError as error:
        # Only the message is replaced, so the last good curve stays while a sentence is half typed.
        response = render(request, "distances/checks.html", {"problem": error})
        response["HX-Retarget"] = "#checks"
        return response
    table, axes = form.cleaned_data["table"], request.POST.getlist("axis")
    used = {variable.name for variable in fitted.variables}
    context = {
        "coverage": check_coverage(fitted),
        "fitted": fitted,
        "axes": axes,
        "mappings": plots.mappings(fitted, sample_scores(fitted), axes),
        "unused": [name for name in table.variables if name not in used] if table else [],
    }
    return render(request, "distances/preview.html", context)

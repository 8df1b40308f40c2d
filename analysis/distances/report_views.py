"""A version's report, and the parts of it that update by themselves."""

from itertools import islice
from typing import Any

from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analysis.distances import controllers
from analysis.distances.models import Controller, Measurements, Version
from analysis.distances.views import editable
from lab.errors import InputError
from lab.members.access import member, signed_in
from lab.pages import action
from survey.models import Study

COUNTRIES_SHOWN = 300
_SCORE = "score:"


def _version(pk: int) -> Version:
    return get_object_or_404(Version.objects.light(), pk=pk)


@member
def latest(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(get_object_or_404(Controller, pk=pk).latest())


@member
def report(request: HttpRequest, pk: int) -> HttpResponse:
    from analysis.distances import plots
    from analysis.distances.answers import country_answers
    from analysis.fuzzy.coverage import check_coverage
    from analysis.fuzzy.variables import Numeric

    version = _version(pk)
    fitted, table = version.fitted, version.scores
    variables = [
        {
            "variable": variable,
            "centres": list(zip(variable.terms, variable.centres, strict=True)),
            "count": sum(cell is not None for cell in table.columns.get(variable.name, ())) if table else 0,
            "figure": plots.memberships(variable, table),
        }
        if isinstance(variable, Numeric)
        else {"variable": variable}
        for variable in fitted.variables
    ]
    rows = list(islice(country_answers(version), COUNTRIES_SHOWN))
    answered = [row for row in rows if any(value is not None for value in row.values.values())]
    context = {
        **_trial(request, version),
        **_tests(request, version),
        "coverage": check_coverage(fitted),
        "variables": variables,
        "countries": answered,
        "unanswered": [row for row in rows if all(value is None for value in row.values.values())],
        "more_countries": bool(table) and len(rows) == COUNTRIES_SHOWN,
        "versions": version.controller.versions.light(),
    }
    return render(request, "distances/report.html", context)


@member
def trial(request: HttpRequest, pk: int) -> HttpResponse:
    context = {**_trial(request, _version(pk)), "by_country": "country" in request.GET}
    return render(request, "distances/answers.html", context)


def _trial(request: HttpRequest, version: Version) -> dict[str, Any]:
    from analysis.distances import answers, plots

    fitted, country, problem = version.fitted, request.GET.get("country", "").strip(), ""
    typed = {name.removeprefix(_SCORE): request.GET.get(name, "") for name in request.GET if name.startswith(_SCORE)}
    scores = answers.sample_scores(fitted)
    if country:  # What the table cannot say, such as a person's hearing, keeps its sample.
        tabled = version.scores.columns if version.scores else list(scores)
        scores = {name: score for name, score in scores.items() if name not in tabled}
    try:
        scores |= answers.scores_for(version, country=country, scores=typed)
    except InputError as error:
        problem = str(error)
    axes = request.GET.getlist("axis")
    results = [
        {
            "answer": answer,
            "mapping": mapping,
            "area": answer.explanation and plots.area(behaviour, answer.explanation),
        }
        for answer, mapping, behaviour in zip(
            answers.answer(fitted, scores), plots.mappings(fitted, scores, axes), fitted.behaviours, strict=True
        )
    ]
    return {
        "version": version,
        "fitted": fitted,
        "country": version.scores.name_of(country) if country and version.scores else country,
        "problem": problem,
        "places": version.scores.place_names[:COUNTRIES_SHOWN] if version.scores else [],
        "inputs": [(variable, scores.get(variable.name, "")) for variable in fitted.variables],
        "results": results,
    }


def _stamp(request: HttpRequest) -> str:
    """Changes whenever a test may have."""
    studies = Study.objects.visible_to(signed_in(request)).aggregate(Count("pk"), Sum("pk"), Sum("revision"))
    tables = Measurements.objects.exclude(column="").aggregate(Count("pk"), Sum("pk"))
    return "-".join(str(number or 0) for number in (*studies.values(), *tables.values()))


def _tests(request: HttpRequest, version: Version) -> dict[str, Any]:
    from analysis.distances import plots
    from analysis.distances.evidence import tests_of

    stamp = _stamp(request)  # Taken first, so that an answer which arrives meanwhile is fetched next time.
    tests = tests_of(version, signed_in(request))
    return {
        "version": version,
        "stamp": stamp,
        "tests": tests,
        "cards": [(test, test.result.comparison and plots.agreement(test.result)) for test in tests],
        "editable": version.controller.editable_by(signed_in(request)),
    }


@member
def tests(request: HttpRequest, pk: int) -> HttpResponse:
    if request.GET.get("stamp") == _stamp(request):
        return HttpResponse(status=204)
    return render(request, "distances/tests.html", {**_tests(request, _version(pk)), "polled": True})


@member
@action
def calibrate(request: HttpRequest, pk: int) -> HttpResponse:
    from analysis.distances.evidence import find_test

    version, who = _version(pk), signed_in(request)
    editable(request, Controller, version.controller_id)
    calibrated = controllers.calibrate(version, find_test(version, who, request.POST.get("test", "")), by=who)
    messages.success(request, "Saved as a new version. Robots use it only once an admin activates it.")
    return redirect(calibrated)


@member
def countries_csv(request: HttpRequest, pk: int) -> HttpResponseBase:
    from analysis.distances.answers import country_answers
    from lab.tables.writing import Cell, csv_chunks

    version = _version(pk)
    outputs = (f"{behaviour.name} ({behaviour.unit})" for behaviour in version.fitted.behaviours)
    rows: list[list[Cell]] = [["country", *(variable.name for variable in version.fitted.variables), *outputs, "note"]]
    rows += [[row.country, *row.scores.values(), *row.values.values(), row.reason] for row in country_answers(version)]
    headers = {"Content-Disposition": f'attachment; filename="distances-version-{version.number}.csv"'}
    return StreamingHttpResponse(csv_chunks(rows), content_type="text/csv; charset=utf-8", headers=headers)

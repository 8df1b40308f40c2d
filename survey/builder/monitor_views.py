"""The live page of a study's collection, and its list of people."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from lab.errors import InputError
from lab.members.access import member, signed_in
from lab.pages import action
from survey.builder.access import find_study
from survey.builder.exclusion import SELECTIONS, decide, select_people
from survey.builder.monitoring import measure_progress, origins_of, versions_for
from survey.models import Origin, Participation, Record, Study, Version
from survey.records import flag_names
from survey.responses import FLAG_LABELS

PEOPLE_A_PAGE = 50
DECISIONS_SHOWN = 50
SELECTION_LABELS = {"flagged": "Flagged", **FLAG_LABELS, "excluded": "Excluded", "all": "Everyone who completed"}


@dataclass(frozen=True)
class Scope:
    """The people that the address asks for."""

    origins: list[Origin]
    origin: Origin
    versions: list[Version]
    chosen: list[Version]
    selection: str

    @classmethod
    def of(cls, request: HttpRequest, study: Study) -> "Scope":
        origins = origins_of(study) or [Origin.PILOT if study.piloted_id and not study.current_id else Origin.REAL]
        origin = next((origin for origin in origins if origin == request.GET.get("origin")), origins[0])
        versions = versions_for(study, origin)
        chosen = [version for version in versions if str(version.pk) == request.GET.get("version")] or versions
        selection = request.GET.get("show", "")
        return cls(origins, origin, versions, chosen, selection if selection in SELECTIONS else SELECTIONS[0])

    def people(self, study: Study) -> QuerySet[Participation]:
        return select_people(study, self.selection).filter(origin=self.origin, version__in=self.chosen)


@member
def monitor(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_study(request, pk)
    scope = Scope.of(request, study)
    context: dict[str, Any] = {"study": study, "scope": scope}
    if scope.chosen:
        progress = context["progress"] = measure_progress(study, scope.chosen, scope.origin)
        context["idle_minutes"] = scope.chosen[-1].definition.active_minutes
        context["most"] = {
            "left": max((row.left for row in progress.sections), default=0),
            "duration": max((row.people for row in progress.durations), default=0),
            "condition": max((row.quota or row.included + row.answering for row in progress.conditions), default=0),
        }
    return render(request, "builder/monitor.html", context)


@member
def people(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_study(request, pk)
    scope = Scope.of(request, study)
    page = Paginator(scope.people(study), PEOPLE_A_PAGE).get_page(request.GET.get("page"))
    versions = {version.pk: version for version in scope.chosen}
    conditions = {c.key: c.label for version in scope.chosen for c in version.definition.conditions}
    rows = [
        {
            "person": person,
            "version": versions[person.version_id],
            "condition": conditions.get(person.condition) or person.condition,
            "seconds": person.finished_at
            and person.started_at
            and (person.finished_at - person.started_at).total_seconds(),
            "flags": [FLAG_LABELS[flag] for flag in flag_names(person.flags)],
        }
        for person in page
    ]
    context = {
        "study": study,
        "scope": scope,
        "page": page,
        "rows": rows,
        "latest": Record.objects.aggregate(latest=Max("pk"))["latest"] or 0,
        "has_conditions": bool(conditions),
        "selections": SELECTION_LABELS.items(),
        "can_edit": study.can_edit(signed_in(request)),
        "decisions": study.decisions.select_related("member")[:DECISIONS_SHOWN],
    }
    return render(request, "builder/people.html", context)


@member
@action
def exclude(request: HttpRequest, pk: int) -> HttpResponse:
    """The ticked people; or with `up_to`, all that the list held when it was drawn."""
    study, sent = find_study(request, pk, edit=True), request.POST
    number = forms.IntegerField(min_value=0, max_value=2**62)
    try:
        ids = [number.clean(value) for value in sent.getlist("people")]
        if "up_to" in sent:
            listed = Scope.of(request, study).people(study).filter(record__pk__lte=number.clean(sent["up_to"]))
            ids = list(listed.values_list("pk", flat=True))
    except forms.ValidationError:
        raise InputError("That is not a list of participants. Reload the page.") from None
    excluded = sent.get("choice") == "exclude"
    changed = decide(study, ids, excluded=excluded, reason=sent.get("reason", "").strip(), by=signed_in(request))
    people = "1 person is" if changed == 1 else f"{changed:,} people are"
    messages.success(request, f"{people} now {'left out of' if excluded else 'back in'} the results.")
    return redirect(reverse("studies:people", args=[pk], query=request.GET))

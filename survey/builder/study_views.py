"""A study's overview, and the buttons that move it through its life."""

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from lab.errors import InputError
from lab.members.access import member, signed_in
from lab.members.models import Member
from lab.pages import action
from survey import studies
from survey.builder.access import find_study
from survey.builder.checks import check_draft
from survey.builder.forms import ClosingForm, ShareForm
from survey.builder.lifecycle import STEPS, close_at, take_step
from survey.builder.monitoring import measure_progress, versions_for
from survey.builder.summary import summarize
from survey.models import Origin, Participation, Share
from survey.recruitment import entry_link
from survey.responses import participations_of


@member
@never_cache
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_study(request, pk)
    draft = study.draft
    findings = check_draft(study, draft)
    complete = participations_of(study).filter(state=Participation.State.COMPLETE, excluded=False)
    people = dict(complete.values_list("origin").annotate(Count("pk")))
    shares = list(study.shares.select_related("member").order_by("member__username"))
    context = {
        "study": study,
        "can_edit": study.can_edit(signed_in(request)),
        "summary": summarize(draft),
        "findings": findings,
        "blocked": any(finding.blocking for finding in findings),
        "changed": not study.current or study.current.definition != draft,
        "people": people,
        "link": entry_link(study, request),
        "shares": shares,
        "colleagues": Member.objects.filter(is_active=True).exclude(
            pk__in=[study.owner_id, *(s.member_id for s in shares)]
        ),
    }
    if study.piloted:
        context["pilot_link"] = entry_link(study, request, pilot=True)
        context["pilot_is_old"] = study.piloted.definition != draft
        context["pilot"] = measure_progress(study, versions_for(study, Origin.PILOT), Origin.PILOT)
    return render(request, "builder/detail.html", context)


@member
@action
def step(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    if name not in STEPS:
        raise Http404
    study, seen = find_study(request, pk, edit=True), request.POST.get("revision")
    based_on = None if seen is None else study.draft_revision if seen == str(study.draft_revision) else -1
    take_step(study, name, by=signed_in(request), based_on=based_on)
    told = {
        "pilot": "The pilot link now opens this draft.",
        "publish": f"{study.current} is published.",
        "pause": "The study is paused. Those who are answering can finish.",
        "reopen": "The study is open again.",
        "close": "The study is closed. Those who are answering can finish.",
    }
    messages.success(request, told[name])
    return redirect("studies:detail", pk)


@member
@action
def schedule(request: HttpRequest, pk: int) -> HttpResponse:
    study, form = find_study(request, pk, edit=True), ClosingForm(request.POST)
    if not form.is_valid():
        raise InputError("Give the closing date with a time of day, or leave it empty.")
    close_at(study, form.cleaned_data["closes_at"])
    messages.success(request, "The closing date is set." if study.closes_at else "The study has no closing date.")
    return redirect("studies:detail", pk)


@member
@action
def duplicate(request: HttpRequest, pk: int) -> HttpResponse:
    copy = studies.duplicate(find_study(request, pk), by=signed_in(request))
    messages.success(request, "This is your copy: a draft with the same questions and pictures, and no answers.")
    return redirect("studies:detail", copy.pk)


@member
@action
def share(request: HttpRequest, pk: int) -> HttpResponse:
    study, form = find_study(request, pk, own=True), ShareForm(request.POST)
    if not form.is_valid():
        raise InputError("Choose a member of the lab, and whether they may edit or view.")
    colleague, role = form.cleaned_data["member"], form.cleaned_data["role"]
    studies.share(study, colleague, Share.Role(role) if role else None, by=signed_in(request))
    messages.success(request, f"{colleague} can {role or 'no longer see'} this study.")
    return redirect("studies:detail", pk)


@member
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_study(request, pk, own=True)
    people = participations_of(study).exclude(origin=Origin.SIMULATED).count()
    confirmed = not people or request.POST.get("name", "").split() == study.name.split()
    if request.method == "POST" and confirmed:
        studies.delete_study(study, by=signed_in(request))
        messages.success(request, f"“{study.name}” is deleted.")
        return redirect("studies:index")
    return render(request, "builder/delete.html", {"study": study, "people": people})

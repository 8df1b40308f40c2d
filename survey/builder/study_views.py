"""A study's overview, and the buttons that move it through its life."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import NoReverseMatch

from lab.members.access import member, signed_in
from lab.pages import action
from survey import studies
from survey.builder.access import find_study
from survey.builder.summary import summarize


@member
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_study(request, pk)
    try:
        link = studies.study_link(study, request)
    except NoReverseMatch:
        link = ""
    context = {"study": study, "summary": summarize(study.draft), "link": link}
    return render(request, "builder/detail.html", context)


@member
@action
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    version = studies.publish(find_study(request, pk, edit=True), by=signed_in(request))
    messages.success(request, f"{version} is published.")
    return redirect("studies:detail", pk)

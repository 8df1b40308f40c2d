"""Admins' pages for the people whom robots serve."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from lab.members.access import admin, signed_in
from lab.pages import action
from robotadmin.manners import Guide
from robotadmin.models import ORIGINAL, Person, Variant
from robotadmin.pages.forms import PersonForm
from robotadmin.people import delete_person, save_person
from survey.models import Study
from survey.studies import study_link


@admin
def index(request: HttpRequest) -> HttpResponse:
    page, guide = Paginator(Person.objects.prefetch_related("robots"), 100).get_page(request.GET.get("page")), Guide()
    context = {"page": page, "people": [(person, guide.manners(person)) for person in page]}
    return render(request, "robotadmin/people.html", context)


@admin
def person(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    saved = get_object_or_404(Person, pk=pk) if pk is not None else None
    manners = Guide().manners(saved)  # Before the form writes what was typed onto the row.
    form = PersonForm(request.POST or None, instance=saved)
    if form.is_valid():
        messages.success(request, "Saved.")
        return redirect(save_person(form.instance, robots=form.cleaned_data["robots"]))
    studies = Study.objects.visible_to(signed_in(request)).filter(state=Study.State.OPEN).select_related("current")
    studies = studies.defer("draft_document", "current__document")
    context = {
        "form": form,
        "person": saved,
        "manners": manners,
        "cultures": [*Variant.objects.order_by("culture").values_list("culture", flat=True).distinct(), ORIGINAL],
        "links": [
            (study, f"{study_link(study, request)}?code={saved.code}")
            for study in studies[:20]
            if saved and study.current and study.current.definition.recruitment.platform == "link"
        ],
    }
    return render(request, "robotadmin/person.html", context)


@admin
@action
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    delete_person(get_object_or_404(Person, pk=pk), by=signed_in(request))
    return redirect("robots:people")

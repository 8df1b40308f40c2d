"""Admins' pages for picture sequences."""

from django.core.paginator import Paginator
from django.db.models import Case, Q, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from lab.errors import InputError
from lab.members.access import admin, signed_in
from lab.pages import action
from lab.pictures.models import Picture
from robotadmin import sequences
from robotadmin.generation import generate_variant, reachable_cultures
from robotadmin.models import ORIGINAL, Person, Sequence, Step, Variant, culture_key
from robotadmin.pages.forms import SequenceForm, StepForm


def _back(step: Step) -> HttpResponse:
    return redirect(f"{step.sequence.get_absolute_url()}#step-{step.pk}")


@admin
def index(request: HttpRequest) -> HttpResponse:
    form = SequenceForm(request.POST or None)
    if form.is_valid():
        return redirect(form.save())
    listed = Sequence.objects.prefetch_related("steps__picture")
    return render(request, "robotadmin/sequences.html", {"sequences": listed, "form": form})


@admin
@action
def mopping(request: HttpRequest) -> HttpResponse:
    from robotadmin.mopping import create_mopping

    return redirect(create_mopping())


@admin
def sequence(request: HttpRequest, pk: int) -> HttpResponse:
    form = SequenceForm(request.POST or None, instance=get_object_or_404(Sequence, pk=pk))
    if form.is_valid():
        form.instance.save(update_fields=form.Meta.fields)
        return redirect(form.instance)
    steps = form.instance.steps.select_related("picture").prefetch_related("variants__picture", "variants__job")
    wanted = {person.wanted_culture for person in Person.objects.only("culture", "preferred_pictures")}
    present = {variant.culture for step in steps for variant in step.variants.all()}
    cultures = sorted((wanted | present | {culture_key(request.GET.get("culture", ""))}) - {ORIGINAL, ""})
    rows = []
    for step in steps:
        variants = {variant.culture: variant for variant in step.variants.all()}
        rows.append((step, [(culture, variants.get(culture)) for culture in cultures]))
    context = {"sequence": form.instance, "form": form, "rows": rows, "cultures": cultures}
    return render(request, "robotadmin/sequence.html", context | {"reachable": reachable_cultures()})


@admin
@action
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    sequences.delete_sequence(get_object_or_404(Sequence, pk=pk), by=signed_in(request))
    return redirect("robots:sequences")


@admin
@action
def add_step(request: HttpRequest, pk: int) -> HttpResponse:
    form = StepForm(request.POST)
    if not form.is_valid():
        raise InputError("A step needs a caption of up to 300 characters.")
    step = sequences.add_step(get_object_or_404(Sequence, pk=pk), **form.cleaned_data)
    return redirect("robots:pick", step.pk)


@admin
def step(request: HttpRequest, pk: int) -> HttpResponse:
    form = StepForm(request.POST or None, instance=get_object_or_404(Step, pk=pk))
    if form.is_valid():
        form.instance.save(update_fields=form.Meta.fields)
        return _back(form.instance)
    return render(request, "robotadmin/step.html", {"form": form, "step": form.instance})


@admin
@action
def change_step(request: HttpRequest, pk: int) -> HttpResponse:
    step = get_object_or_404(Step, pk=pk)
    if "generate" in request.POST:
        generate_variant(step, request.POST["generate"], by=signed_in(request))
    elif "delete" in request.POST:
        sequences.delete_step(step)
    else:
        sequences.move_step(step, step.number + (-1 if "up" in request.POST else 1))
    return _back(step)


@admin
@action
def change_variant(request: HttpRequest, pk: int) -> HttpResponse:
    variant = get_object_or_404(Variant, pk=pk)
    if "approve" in request.POST:
        sequences.approve_variant(variant)
    else:
        sequences.remove_variant(variant)
    return _back(variant.step)


@admin
def pick(request: HttpRequest, pk: int) -> HttpResponse:
    """Chooses a step's original or, with `culture`, a variant. Pictures made from the original come first."""
    step, culture = get_object_or_404(Step, pk=pk), request.GET.get("culture", "")
    if request.method == "POST":
        return _picked(request, step, culture)
    pictures = Picture.objects.order_by(Case(When(made_from=step.picture_id or 0, then=0), default=1), "-pk")
    for word in request.GET.get("q", "").replace("\0", "").split()[:8]:
        pictures = pictures.filter(Q(name__icontains=word) | Q(object_class__iexact=word) | Q(culture__iexact=word))
    page = Paginator(pictures, 48).get_page(request.GET.get("page"))
    return render(request, "robotadmin/pick.html", {"step": step, "culture": culture, "page": page})


@action
def _picked(request: HttpRequest, step: Step, culture: str) -> HttpResponse:
    from lab.pictures.decoding import MAX_BYTES
    from lab.pictures.library import add_picture, find_or_create_set

    if file := request.FILES.get("file"):
        into = find_or_create_set("Robots' pictures")
        picture = add_picture(file.read(MAX_BYTES + 1), name=file.name or "picture", into=into, culture=culture[:100])
    else:
        picture = get_object_or_404(Picture, sha256=request.POST.get("picture", "").replace("\0", ""))
    if culture:
        sequences.set_variant(step, culture, picture)
    else:
        sequences.set_original(step, picture)
    return _back(step)

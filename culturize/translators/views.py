"""The pages of translators and their runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.db.models import Count
from django.forms import Form
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify

from culturize.engine.settings import USUAL_SIZES
from culturize.translators import files, report, training
from culturize.translators.forms import BudgetForm, ImportForm, TrainingForm, TranslateForm
from culturize.translators.jobs import EXPORT
from culturize.translators.models import Translator
from lab.errors import InputError
from lab.jobs.models import Job
from lab.members.access import admin, member, signed_in
from lab.pages import action
from lab.pictures.models import PictureSet


@member
def index(request: HttpRequest) -> HttpResponse:
    translators = Translator.objects.select_related("job").annotate(waiting=Count("candidates")).order_by("-pk")
    return render(request, "translators/index.html", {"translators": translators})


@admin
def new(request: HttpRequest) -> HttpResponse:
    form = TrainingForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with _shown_on(form):
            return redirect(training.start_training(owner=signed_in(request), **form.arguments()))
    return render(request, "translators/new.html", {"form": form, "has_sets": PictureSet.objects.exists()})


@admin
def import_model(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with _shown_on(form):
            return redirect(files.import_translator(owner=signed_in(request), **form.cleaned_data))
    return render(request, "translators/import.html", {"form": form})


@member
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    translator = get_object_or_404(Translator.objects.select_related("job"), pk=pk)
    counts = translator.run_pictures.exclude(role="").values_list("side", "role").annotate(count=Count("pk"))
    used = {(side, role): count for side, role, count in counts.order_by()}
    context = {
        "translator": translator,
        "run": report.run_so_far(translator),
        "directions": report.directions(translator),
        "sets": [
            {"culture": culture, "trained": used.get((side, "train")), "held_out": used.get((side, "held out"))}
            for side, culture in enumerate(translator.cultures(reverse=False))
            if used
        ],
        "usual_size": USUAL_SIZES.get(translator.engine),
        "waiting": translator.candidates.count(),
        "export": translator.jobs().filter(kind=EXPORT.name).first(),
        "budget_form": BudgetForm(),
        "translate_form": TranslateForm(translator),
    }
    return render(request, "translators/detail.html", context)


@member
def run_so_far(request: HttpRequest, pk: int) -> HttpResponse:
    return JsonResponse(report.run_so_far(get_object_or_404(Translator.objects.select_related("job"), pk=pk)))


@member
def grid(request: HttpRequest, pk: int, step: int) -> FileResponse:
    file = _job_file(get_object_or_404(Translator, pk=pk).job, f"grid-{step}.jpg")
    return FileResponse(file, content_type="image/jpeg", headers={"Cache-Control": "max-age=3600"})


@member
def model(request: HttpRequest, pk: int) -> FileResponse:
    return send_model(get_object_or_404(Translator.objects.ready(), pk=pk))


def send_model(translator: Translator) -> FileResponse:
    name = f"{slugify(translator.name) or 'translator'}.safetensors"
    return FileResponse(files.open_model(translator), as_attachment=True, filename=name)


@member
def exported(request: HttpRequest, pk: int) -> FileResponse:
    return send_export(get_object_or_404(Translator, pk=pk))


def send_export(translator: Translator) -> FileResponse:
    file = _job_file(translator.jobs().filter(kind=EXPORT.name).first(), "export")
    return FileResponse(file, as_attachment=True, filename=f"{slugify(translator.name) or 'translator'}-cyclegan.zip")


@admin
@action
def steer(request: HttpRequest, pk: int) -> HttpResponse:
    translator, owner = get_object_or_404(Translator, pk=pk), signed_in(request)
    match request.POST.get("action"):
        case "stop":
            training.stop_and_keep(translator)
        case "further":
            training.train_further(translator, owner=owner, **cleaned(BudgetForm(request.POST)))
        case "export":
            files.start_export(translator, owner=owner)
        case "delete":
            files.delete_translator(translator, by=owner)
            return redirect("translators:index")
    return redirect("translators:detail", pk)


def cleaned(form: Form) -> dict[str, Any]:
    """For small forms that are not shown again with their errors."""
    for field, errors in form.errors.items():
        raise InputError(f"{form[field].label}: {errors[0]}")
    return form.cleaned_data


@contextmanager
def _shown_on(form: Form) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        form.add_error(None, str(error))


def _job_file(job: Job | None, name: str) -> IO[bytes]:
    if job is None or name not in job.files:
        raise Http404
    return job.open_file(name)

"""The list of studies, and the pages that start a new one."""

from collections import Counter

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from lab.errors import InputError
from lab.members.access import member, signed_in
from survey.builder.forms import BlankForm, FileForm, PaperForm
from survey.builder.study_file import import_study
from survey.builder.summary import covers_of, summarize
from survey.definition import Consent, Definition
from survey.models import Origin, Record, Study
from survey.paper_words import CONSENT, translate
from survey.studies import create_study

STUDIES_A_PAGE = 24


@member
def index(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()
    studies = Study.objects.visible_to(signed_in(request)).filter(name__icontains=query).select_related("owner")
    page = Paginator(studies, STUDIES_A_PAGE).get_page(request.GET.get("page"))
    records = Record.objects.filter(version__study__in=[study.pk for study in page])
    people = Counter({(pk, o): n for pk, o, n in records.values_list("version__study", "origin").annotate(Count("pk"))})
    cards = [
        {
            "study": study,
            "covers": covers_of(study.draft_document),
            "people": [(origin, n) for origin in Origin if (n := people[study.pk, origin])],
        }
        for study in page
    ]
    return render(request, "builder/index.html", {"page": page, "cards": cards, "query": query})


@member
def new(request: HttpRequest) -> HttpResponse:
    """From the paper's template. While the form is filled in, it shows the study that it would make."""
    form = PaperForm(request.POST or None, initial={"sets": request.GET.getlist("set")})
    trying = "HX-Request" in request.headers
    if form.is_valid() and form.paper and not trying:
        study = create_study(owner=signed_in(request), name=form.cleaned_data["name"], definition=form.paper.definition)
        if form.paper.missing:
            messages.warning(request, f"The study has less than the paper's. {' '.join(form.paper.missing)}")
        return redirect("studies:detail", study.pk)
    summary = summarize(form.paper.definition) if form.paper else None
    context = {"form": form, "summary": summary, "trying": trying}
    # The boxes are redrawn only if they have to be, so that none is replaced under the pointer.
    context["sets_changed"] = trying and request.POST.get("offered") != "|".join(form.cultures)
    return render(request, "builder/new_paper.html", context)


@member
def new_blank(request: HttpRequest) -> HttpResponse:
    form = BlankForm(request.POST or None)
    if form.is_valid():
        name, language = form.cleaned_data["name"], form.cleaned_data["language"]
        # The template's consent, without its first paragraph, which is about that study's pictures.
        promise = translate(CONSENT, "European", [language]).get(language, "").partition("\n\n")[2]
        consent = Consent(text={language: promise} if promise else {}, minimum_age=18)
        definition = Definition(languages=[language], title={language: name}, consent=consent)
        study = create_study(owner=signed_in(request), name=name, definition=definition)
        return redirect("studies:part", study.pk, "add")
    return render(request, "builder/new_blank.html", {"form": form})


@member
def new_from_file(request: HttpRequest) -> HttpResponse:
    form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            study = import_study(file, file_name=file.name, owner=signed_in(request), name=form.cleaned_data["name"])
        except InputError as error:
            form.add_error("file", str(error))
        else:
            messages.success(request, "The study is imported as a draft. Check that its consent text fits your lab.")
            return redirect("studies:detail", study.pk)
    return render(request, "builder/new_from_file.html", {"form": form})

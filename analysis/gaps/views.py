from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from analysis.classifiers.question import Question, Settings
from analysis.gaps import actions
from analysis.gaps.display import arrange_report
from analysis.gaps.downloads import download_report
from analysis.gaps.forms import QuestionForm, SourceForm, UploadForm
from analysis.gaps.models import GapReport, Source, Upload
from lab.errors import InputError
from lab.members.access import member, signed_in
from lab.pictures.models import PictureSet
from survey.models import Origin, Record, Study


@member
def index(request: HttpRequest) -> HttpResponse:
    me = signed_in(request)
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            return redirect(Source(upload=actions.add_upload(owner=me, **form.cleaned_data)).form_url)
        except InputError as error:
            form.add_error("file", str(error))
    reports = actions.reports_for(me).defer("result", "question").prefetch_related("sets")
    records = Record.objects.filter(version__study__in=Study.objects.visible_to(me).values("pk"))
    cohorts = records.values_list("version__study", "version__study__name", "origin").annotate(Count("pk"))
    context = {
        "form": form,
        "page": Paginator(reports, 25).get_page(request.GET.get("page")),
        "uploads": Upload.objects.filter(owner=me).defer("columns").annotate(Count("reports")).order_by("-pk"),
        "cohorts": [
            (f"{pk}-{origin}", f"{name}: {people:,} {Origin(origin).label.lower()}")
            for pk, name, origin, people in sorted(cohorts, reverse=True)
        ],
        "sets": PictureSet.objects.annotate(size=Count("pictures")).filter(size__gt=0).order_by("name"),
    }
    return render(request, "gaps/index.html", context)


@member
def new(request: HttpRequest) -> HttpResponse:
    from analysis.gaps.sources import describe_columns

    me, query = signed_in(request), SourceForm(request.GET)
    if not query.is_valid():
        raise Http404
    try:
        source = actions.find_source(me, **query.choice())
        columns = describe_columns(source)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("gaps:index")
    initial = {}
    if (like := request.GET.get("like", "")[:18]).isdecimal():
        model = _visible(request, int(like))
        initial = QuestionForm.initial_from(Question.pick(model.question), Settings.pick(model.settings))
    form = QuestionForm(request.POST if request.method == "POST" else None, columns=columns, initial=initial)
    if form.is_valid():
        try:
            settings, follow = Settings.pick(form.cleaned_data), form.cleaned_data["follow"]
            return redirect(actions.create_report(source, form.question(), settings, owner=me, follow=follow))
        except InputError as error:
            form.add_error(None, str(error))
    chosen = {name: form[name].value() for name in ("culture_a", "culture_b", "yes")}
    context = {"source": source, "form": form, "choices": {"columns": columns, "chosen": chosen}}
    return render(request, "gaps/new.html", context)


@member
@require_safe
@never_cache
def report(request: HttpRequest, pk: int) -> HttpResponse:
    """The page, or for its own polling the part that changes, and then only if it has."""
    me, stored = signed_in(request), _visible(request, pk)
    waiting = actions.follow_study(stored)
    stamp = f"{stored.updated_at.timestamp()}-{waiting}-{stored.job and stored.job.is_active}"
    if request.GET.get("since") == stamp:
        return HttpResponse(status=204)
    wanted = request.GET.get("learner", "")
    context: dict[str, Any] = {
        "report": stored,
        "source": stored.source,
        "waiting": waiting,
        "stamp": stamp,
        "wanted": wanted,
        "in_control": stored.controllable_by(me),
        "sees_job": me.is_admin or stored.owner_id == me.pk,
        **arrange_report(stored, wanted),
    }
    return render(request, "gaps/body.html" if "HX-Request" in request.headers else "gaps/report.html", context)


@member
@require_safe
@never_cache
def download(request: HttpRequest, pk: int, form: str) -> HttpResponseBase:
    stored = _visible(request, pk)
    try:
        return download_report(stored, form)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(stored)


@member
@require_POST
def rerun(request: HttpRequest, pk: int) -> HttpResponse:
    stored = _controlled(request, pk)
    actions.run_report(stored)
    return redirect(stored)


@member
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    _controlled(request, pk).delete()
    messages.success(request, "The report was deleted.")
    return redirect("gaps:index")


@member
@require_POST
def delete_table(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Upload, pk=pk, owner=signed_in(request)).delete()
    messages.success(request, "The table was deleted, with its reports.")
    return redirect("gaps:index")


def _visible(request: HttpRequest, pk: int) -> GapReport:
    return get_object_or_404(actions.reports_for(signed_in(request)), pk=pk)


def _controlled(request: HttpRequest, pk: int) -> GapReport:
    stored = _visible(request, pk)
    stored.require_control(signed_in(request))
    return stored

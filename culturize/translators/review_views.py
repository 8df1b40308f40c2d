"""The review page."""

from typing import Any

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from culturize.translators import review, stimuli
from culturize.translators.forms import TranslateForm
from culturize.translators.jobs import FILE, TRANSLATE, TRANSLATE_FEW
from culturize.translators.models import Candidate, Translator
from culturize.translators.views import cleaned
from lab.jobs.models import Job
from lab.members.access import admin, member, signed_in
from lab.pages import action
from lab.pictures.models import PictureSet

Verdict = Candidate.Verdict


@member
def page(request: HttpRequest, pk: int) -> HttpResponse:
    translator = get_object_or_404(Translator.objects.defer("record"), pk=pk)
    latest = translator.jobs().filter(kind__in=[TRANSLATE.name, TRANSLATE_FEW.name, FILE.name]).defer("params").first()
    context = {
        "translator": translator,
        "slides": [_slide(candidate) for candidate in translator.candidates.select_related("source")],
        "job": latest if latest and latest.state != Job.State.DONE else None,
        "filed_in": latest and PictureSet.objects.filter(pk=latest.result.get("set", 0)).first(),
        "has_held_out": translator.run_pictures.filter(role="held out").exists(),
        "translate_form": TranslateForm(translator),
    }
    return render(request, "translators/review.html", context)


@admin
@action
def act(request: HttpRequest, pk: int) -> HttpResponse:
    translator, owner = get_object_or_404(Translator, pk=pk), signed_in(request)
    rejected = translator.candidates.filter(verdict=Verdict.REJECTED)
    match request.POST.get("action"):
        case "translate":
            chosen = cleaned(TranslateForm(translator, request.POST))
            pictures = chosen["picture_set"].pictures.values_list("pk", flat=True)
            review.start_translating(translator, review.orders_for(pictures, reverse=chosen["reverse"]), owner=owner)
        case "held out":
            review.start_translating(translator, review.held_out_orders(translator), owner=owner)
        case "retry":
            review.start_translating(translator, review.retry_orders(rejected), owner=owner)
        case "accept rest":
            count = review.judge(translator.candidates.filter(verdict=Verdict.UNDECIDED), Verdict.ACCEPTED)
            messages.success(request, f"Accepted {count} more.")
        case "clear":
            review.discard(rejected)
        case "file":
            stimuli.start_filing(translator, owner=owner, name=request.POST.get("name", ""))
    return redirect("translators:review", pk)


@admin
@require_POST
def judge(request: HttpRequest, pk: int) -> HttpResponse:
    if (verdict := request.POST.get("verdict", "")) not in Verdict.values:
        return HttpResponse(status=400)
    return HttpResponse(status=204 if review.judge(Candidate.objects.filter(pk=pk), verdict) else 404)


@member
def image(request: HttpRequest, pk: int, size: str) -> FileResponse:
    return send_image(get_object_or_404(Candidate, pk=pk), size)


def send_image(candidate: Candidate, size: str) -> FileResponse:
    if size not in candidate.files:
        raise Http404
    kind = "image/png" if size == "full" else "image/jpeg"
    return FileResponse(
        default_storage.open(candidate.files[size]), content_type=kind, headers={"Cache-Control": "max-age=3600"}
    )


def _slide(candidate: Candidate) -> dict[str, Any]:
    return {
        "name": candidate.source.name,
        "direction": " → ".join(candidate.translator.cultures(candidate.reverse)),
        "before": candidate.source.view_url,
        "verdict": candidate.verdict,
        "credit": candidate.credit,
        "judge": reverse("translators:judge", args=[candidate.pk]),
        **{size: reverse("translators:candidate", args=[candidate.pk, size]) for size in candidate.files},
    }

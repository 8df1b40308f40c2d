"""Pages that belong to no one app."""

from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from culturize.translators.models import Translator
from lab.jobs.kinds import Queue
from lab.jobs.models import Job
from lab.members.access import member, public, signed_in
from lab.pictures.models import Picture
from survey.models import Study

PAIRS_SHOWN = 4


@member
def home(request: HttpRequest) -> HttpResponse:
    me = signed_in(request)
    studies = Study.objects.visible_to(me).defer("draft_document")
    featured = studies.exclude(current=None).order_by("pk").first() if settings.IS_DEMO else None
    context = {
        "studies": studies[:6],
        "featured": featured,
        "pairs": _recent_pairs(),
        "picture_count": Picture.objects.count(),
        "translator_count": Translator.objects.ready().count(),
        "study_count": studies.count(),
        "jobs": Job.objects.visible_to(me).active().exclude(queue=Queue.INTERACTIVE)[:5],
    }
    return render(request, "home.html", context)


def _recent_pairs() -> list[Picture]:
    """The newest translations, of as many classes as there are."""
    translated = Picture.objects.filter(kind=Picture.Kind.OBJECT, made_from__isnull=False).select_related("made_from")
    newest = list(translated.order_by("-pk")[:48])
    one_a_class = {picture.object_class: picture for picture in newest}
    return list(dict.fromkeys([*reversed(one_a_class.values()), *newest]))[:PAIRS_SHOWN]


@member
def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api_docs.html")


@public
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})

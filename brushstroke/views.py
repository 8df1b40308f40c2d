"""Pages that belong to no one app."""

from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from lab.members.access import member, public


@member
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "home.html")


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

"""Admins' page for the robots' log."""

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from lab.members.access import admin, signed_in
from robotadmin import log
from robotadmin.models import Event
from robotadmin.pages.forms import LogFilter


def _filtered(request: HttpRequest) -> tuple[LogFilter, QuerySet[Event]]:
    form = LogFilter(request.GET)
    if not form.is_valid():
        raise Http404
    return form, log.select_events(**form.cleaned_data)


@admin
def index(request: HttpRequest) -> HttpResponse:
    form, events = _filtered(request)
    page = Paginator(events.select_related("person"), 100).get_page(request.GET.get("page"))
    return render(request, "robotadmin/log.html", {"form": form, "page": page})


@admin
def export(request: HttpRequest) -> HttpResponseBase:
    return log.export(_filtered(request)[1], by=signed_in(request))

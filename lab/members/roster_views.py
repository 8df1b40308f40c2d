"""Admins' pages about members."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from lab.errors import InputError
from lab.members import audit, links, roster
from lab.members.access import admin, signed_in
from lab.members.forms import InviteForm
from lab.members.models import AuditEntry, Link, Member


@admin
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        path = roster.invite(by=signed_in(request), **form.cleaned_data)
        return _roster(request, new_link=request.build_absolute_uri(path), link_for=form.cleaned_data["note"])
    return _roster(request, form=form)


@admin
@never_cache
@require_POST
def change(request: HttpRequest, pk: int) -> HttpResponse:
    person, me = get_object_or_404(Member, pk=pk), signed_in(request)
    action = request.POST.get("action", "")
    try:
        if action == "reset":
            path = roster.start_reset(person, by=me)
            return _roster(request, new_link=request.build_absolute_uri(path), link_for=person.username)
        is_active = {"enable": True, "disable": False}.get(action, person.is_active)
        is_admin = {"promote": True, "demote": False}.get(action, person.is_admin)
        roster.change_access(person, by=me, is_active=is_active, is_admin=is_admin)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("home" if person == me and not person.is_admin else "members:index")


@admin
@require_POST
def withdraw_invitation(request: HttpRequest, pk: int) -> HttpResponse:
    link = get_object_or_404(Link, pk=pk, member=None)
    link.delete()
    audit.record(signed_in(request), "withdrew the invitation for", link.note)
    return redirect("members:index")


@admin
def audit_log(request: HttpRequest) -> HttpResponse:
    page = Paginator(AuditEntry.objects.select_related("member"), 100).get_page(request.GET.get("page"))
    return render(request, "members/audit.html", {"page": page})


def _roster(request: HttpRequest, **context: Any) -> HttpResponse:
    invitations = links.open_links().filter(member=None, made_by__isnull=False)
    common = {"form": InviteForm(), "members": Member.objects.all(), "invitations": invitations}
    return render(request, "members/index.html", common | context)

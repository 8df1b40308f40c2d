"""Who may do what with a study. To anyone it isn't shared with, it doesn't exist."""

from typing import TYPE_CHECKING

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from lab.members.access import signed_in
from survey.models import Study

if TYPE_CHECKING:
    from rest_framework.request import Request


def find_study(request: "HttpRequest | Request", pk: int, *, edit: bool = False, own: bool = False) -> Study:
    """`edit` is for changes to the study or its people, and `own` for sharing and deleting it."""
    member = signed_in(request)
    study = get_object_or_404(Study.objects.visible_to(member).select_related("owner"), pk=pk)
    if own and study.owner != member:
        raise PermissionDenied(f"Only the study's owner, {study.owner}, can do this.")
    if edit and not study.can_edit(member):
        raise PermissionDenied(f"This study is shared with you to view. Ask {study.owner} to let you edit it.")
    return study

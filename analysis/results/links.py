"""Read-only links to a study's results."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from analysis.results.models import SharedLink
from lab.errors import InputError
from lab.members import audit, keys
from lab.members.models import Member
from survey.models import Study

SMALLEST_CELL = 5
MAX_LINKS = 100


def create_link(study: Study, *, by: Member, origin: str, label: str, request: HttpRequest) -> tuple[SharedLink, str]:
    """Gives the link with its address, which is not stored and cannot be shown again."""
    if study.shared_links.count() >= MAX_LINKS:
        raise InputError(f"A study can have {MAX_LINKS} links to its results. Revoke one first.")
    key = keys.new_key()
    link = study.shared_links.create(key_digest=keys.digest(key), label=label, origin=origin, created_by=by)
    audit.record(by, "made a link to the results of", study.name)
    path = reverse("results:shared", args=[key])
    return link, settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def revoke_link(link: SharedLink, *, by: Member) -> None:
    link.delete()
    # Pages that are open on it find out at their next poll.
    Study.objects.filter(pk=link.study_id).touch()
    audit.record(by, "revoked a link to the results of", link.study.name)

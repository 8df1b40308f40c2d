"""Links that work once: the first admin, invitations, password resets and the demo's sign-in."""

from datetime import timedelta

from axes.utils import reset as unlock_sign_in
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from lab.errors import InputError
from lab.members import audit, keys
from lab.members.models import Link, Member

LIFETIME = timedelta(days=7)


def make_link(
    purpose: Link.Purpose, *, member: Member | None = None, made_by: Member | None = None, note: str = ""
) -> str:
    """Returns the link's path. It replaces an earlier link for the same member, or for the first admin."""
    key = keys.new_key()
    with transaction.atomic():
        if member is not None or purpose == Link.Purpose.FIRST_ADMIN:
            Link.objects.filter(purpose=purpose, member=member).delete()
        Link.objects.create(
            digest=keys.digest(key),
            purpose=purpose,
            member=member,
            made_by=made_by,
            note=note,
            expires_at=timezone.now() + LIFETIME,
        )
    return reverse("members:link", args=[key])


def first_admin_link() -> str | None:
    """None once the site has an admin."""
    if Member.objects.filter(is_admin=True, is_active=True).exists():
        return None
    return make_link(Link.Purpose.FIRST_ADMIN)


def open_links() -> QuerySet[Link]:
    return Link.objects.filter(expires_at__gt=timezone.now()).exclude(member__is_active=False)


def find_link(key: str) -> Link | None:
    return open_links().filter(digest=keys.digest(key)).first()


def use_link(link: Link, member: Member) -> None:
    """Spends the link and saves the member, who is new or has a new password."""
    with transaction.atomic():
        # Of two requests with one link, only one deletes a row.
        if not Link.objects.filter(pk=link.pk).delete()[0]:
            raise InputError("This link has just been used.")
        if link.member is None:
            member.is_admin = link.purpose != Link.Purpose.INVITE_RESEARCHER
            member.save()
            audit.record(member, "joined", "as an admin" if member.is_admin else "as a researcher")
        elif link.purpose == Link.Purpose.RESET:
            member.save()
            unlock_sign_in(username=member.username.upper().lower())
            audit.record(member, "set a new password", "through a reset link")

"""What admins do to the list of members."""

from django.db import transaction

from lab.errors import InputError
from lab.members import audit
from lab.members.links import make_link
from lab.members.models import Link, Member


def invite(*, by: Member, note: str, as_admin: bool) -> str:
    purpose = Link.Purpose.INVITE_ADMIN if as_admin else Link.Purpose.INVITE_RESEARCHER
    audit.record(by, "invited an admin" if as_admin else "invited a researcher", note)
    return make_link(purpose, made_by=by, note=note)


def start_reset(member: Member, *, by: Member | None) -> str:
    if not member.is_active:
        raise InputError(f"{member} is disabled. An admin has to enable them first.")
    audit.record(by, "made a password reset link for", member)
    return make_link(Link.Purpose.RESET, member=member, made_by=by)


def change_access(member: Member, *, by: Member, is_active: bool, is_admin: bool) -> None:
    with transaction.atomic():
        admins = set(Member.objects.select_for_update().filter(is_admin=True, is_active=True))
        if not (is_active and is_admin):
            if not admins - {member}:
                raise InputError(f"{member} is the only admin. Make someone else an admin first.")
            # Or they could come back through an invitation of their own.
            member.links_made.all().delete()
        member.is_active, member.is_admin = is_active, is_admin
        member.save(update_fields=["is_active", "is_admin"])
        role = "disabled" if not is_active else "an admin" if is_admin else "a researcher"
        audit.record(by, "changed the access of", f"{member}, who is now {role}")

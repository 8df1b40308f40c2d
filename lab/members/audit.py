"""The record of publishing, exclusion, export, deletion and changes of access."""

from lab.members.models import AuditEntry, Member


def record(member: Member | None, action: str, subject: object) -> None:
    """`action` is a verb in the past tense, such as "published". No member means the command line or the site."""
    AuditEntry.objects.create(member=member, action=action, subject=str(subject))

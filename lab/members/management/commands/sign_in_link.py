from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from lab.commands import LabCommand
from lab.errors import InputError
from lab.members.models import Member
from lab.members.roster import start_reset


class Command(LabCommand):
    help = "Print a link that lets a member set a new password."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the member's name")

    def run(self, **options: Any) -> str:
        member = Member.objects.filter(username__iexact=options["name"]).first()
        if member is None:
            admins = ", ".join(Member.objects.filter(is_admin=True).values_list("username", flat=True))
            hint = f"The admins are: {admins}." if admins else "`brushstroke serve` prints a link for the first admin."
            raise InputError(f"No member is named {options['name']}. {hint}")
        return (settings.PUBLIC_URL or "http://127.0.0.1:8000") + start_reset(member, by=None)

    def describe(self, report: str) -> str:
        return report

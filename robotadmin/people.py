"""Saving and deleting the people whom robots serve."""

from collections.abc import Iterable

from django.db import transaction

from lab.members import audit
from lab.members.models import Member
from robotadmin.models import Person, Robot


def save_person(person: Person, *, robots: Iterable[Robot] | None = None) -> Person:
    """A robot from which they are withdrawn stops serving them at once."""
    with transaction.atomic():
        person.save()
        if robots is not None:
            person.robots.set(robots)
            Robot.objects.filter(person=person).exclude(people=person).update(person=None, choosing=None)
    return person


def delete_person(person: Person, *, by: Member) -> None:
    """Their lines go from the log too. The audit keeps only their code."""
    with transaction.atomic():
        Robot.objects.filter(person=person).update(choosing=None, step=None)
        audit.record(by, "deleted the person with the code", person.code)
        person.delete()

"""Generating a step's missing variant with a translator."""

from lab.errors import InputError
from lab.members.models import Member
from robotadmin.models import Step, Variant


def reachable_cultures() -> list[str]:
    return []


def generate_variant(step: Step, culture: str, *, by: Member) -> Variant:
    raise InputError(f"No translator leads to “{culture}”. Train one first.")

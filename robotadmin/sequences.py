"""Editing picture sequences: their steps, and each step's variants by culture."""

from django.db import transaction
from django.db.models import F

from lab.errors import InputError
from lab.jobs.actions import cancel_job
from lab.members import audit
from lab.members.models import Member
from lab.pictures.models import Picture
from robotadmin.models import ORIGINAL, Sequence, Step, Variant, culture_key

MAX_STEPS = 200


def _locked(sequence_id: int) -> Sequence:
    return Sequence.objects.select_for_update().get(pk=sequence_id)


def add_step(
    sequence: Sequence, *, caption: str, translations: dict[str, str] | None = None, picture: Picture | None = None
) -> Step:
    with transaction.atomic():
        number = _locked(sequence.pk).length + 1
        if number > MAX_STEPS:
            raise InputError(f"A sequence may have {MAX_STEPS} steps. Start another.")
        Sequence.objects.filter(pk=sequence.pk).update(length=number)
        return sequence.steps.create(number=number, caption=caption, translations=translations or {}, picture=picture)


def move_step(step: Step, number: int) -> None:
    with transaction.atomic():
        sequence = _locked(step.sequence_id)
        step.refresh_from_db(fields=["number"])
        number = min(max(number, 1), sequence.length)
        passed = sequence.steps.filter(number__range=sorted([step.number, number]))
        passed.update(number=F("number") + (1 if number < step.number else -1))
        step.number = number
        step.save(update_fields=["number"])


def delete_step(step: Step) -> None:
    with transaction.atomic():
        move_step(step, MAX_STEPS)
        Sequence.objects.filter(pk=step.sequence_id).update(length=F("length") - 1)
        step.delete()


def delete_sequence(sequence: Sequence, *, by: Member) -> None:
    """Its pictures stay in the library, and its lines in the log."""
    with transaction.atomic():
        audit.record(by, "deleted the sequence", sequence)
        sequence.delete()


def set_original(step: Step, picture: Picture | None) -> None:
    """Variants of the picture that it replaces have to be approved again."""
    with transaction.atomic():
        if step.picture_id and step.picture != picture:
            step.variants.update(approved=False)
        step.picture = picture
        step.save(update_fields=["picture"])


def variant_culture(text: str) -> str:
    culture = culture_key(text)
    if not 0 < len(culture) <= 100 or culture == ORIGINAL or not culture.isprintable():
        raise InputError(f"A variant needs a culture of up to 100 characters, other than “{ORIGINAL}”.")
    return culture


def set_variant(step: Step, culture: str, picture: Picture, *, approved: bool = True) -> Variant:
    values = {"picture": picture, "approved": approved, "job": None}
    return Variant.objects.update_or_create(step=step, culture=variant_culture(culture), defaults=values)[0]


def approve_variant(variant: Variant, *, approved: bool = True) -> None:
    if approved and variant.picture_id is None:
        raise InputError("This variant has no picture yet. Wait until it is generated.")
    variant.approved = approved
    variant.save(update_fields=["approved"])


def remove_variant(variant: Variant) -> None:
    if variant.job:
        cancel_job(variant.job)
    variant.delete()

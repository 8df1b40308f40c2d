"""Generating a step's missing variant with a translator. It waits for approval before any robot shows it."""

from django.db import transaction

from culturize.translators.models import Translator
from lab.errors import InputError
from lab.jobs.actions import start_job
from lab.members.models import Member
from lab.pictures.models import Picture
from robotadmin.jobs import GENERATE
from robotadmin.models import Step, Variant, culture_key
from robotadmin.sequences import variant_culture


def reachable_cultures() -> list[str]:
    """Those that some translator leads to."""
    rows = Translator.objects.ready().values_list("culture_b", "does_forward", "culture_a", "does_reverse")
    return sorted({culture_key(culture) for row in rows for culture, reached in (row[:2], row[2:]) if reached})


def _best_translator(picture: Picture, culture: str) -> tuple[Translator, bool]:
    """With its direction: the newest that leads to the culture, preferring the picture's class and then its culture."""
    routes = [
        (translator, reverse)
        for translator in Translator.objects.ready()
        for reverse, able in ((False, translator.does_forward), (True, translator.does_reverse))
        if able and culture_key(translator.cultures(reverse)[1]) == culture
    ]
    if not routes:
        raise InputError(f"No translator leads to “{culture}”. Train one, or choose a picture from the library.")
    return max(
        routes,
        key=lambda route: (
            route[0].object_class.casefold() == picture.object_class.casefold(),
            culture_key(route[0].cultures(route[1])[0]) == culture_key(picture.culture),
        ),
    )


def generate_variant(step: Step, culture: str, *, by: Member) -> Variant:
    culture = variant_culture(culture)
    if step.picture is None:
        raise InputError("This step has no picture to translate. Choose one first.")
    translator, reverse = _best_translator(step.picture, culture)
    with transaction.atomic():
        variant, is_new = Variant.objects.get_or_create(step=step, culture=culture)
        if not is_new and (variant.picture_id or (variant.job and variant.job.is_active)):
            raise InputError(f"Step {step.number} has a {culture} variant already. Remove it to generate another.")
        variant.job = start_job(
            GENERATE,
            owner=by,
            title=f"Generate “{step.caption[:100]}” as {culture.title()}, with {translator}",
            params={"picture": step.picture_id, "translator": translator.pk, "reverse": reverse},
            link=step.sequence.get_absolute_url(),
        )
        variant.save(update_fields=["job"])
    return variant

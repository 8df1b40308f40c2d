"""Labelling many pictures at once."""

from collections.abc import Mapping

from django.db.models import QuerySet

from lab.errors import InputError
from lab.pictures.models import Picture

#: Labels that group pictures, so that `Vase` must not become a class beside `vase`.
KEYWORD_FIELDS = ("object_class", "culture")


def spellings(field: str) -> list[str]:
    """The values of a label that the library has."""
    return list(Picture.objects.exclude(**{field: ""}).order_by(field).values_list(field, flat=True).distinct())


def tidy_labels(labels: Mapping[str, str]) -> dict[str, str]:
    """Without stray spaces, checked for length, and spelt as the library spells them already."""
    tidy = {field: value if field == "further_credits" else " ".join(value.split()) for field, value in labels.items()}
    for field, value in tidy.items():
        if len(value) > (limit := max_length(field)):
            raise InputError(f"“{value[:30]}…” is too long for a label. Keep it to {limit} characters.")
        if value and field in KEYWORD_FIELDS:
            tidy[field] = next((known for known in spellings(field) if known.casefold() == value.casefold()), value)
    return tidy


def max_length(field: str) -> int:
    return int(getattr(Picture._meta.get_field(field), "max_length", 0))


def label_pictures(pictures: QuerySet[Picture], labels: Mapping[str, str]) -> int:
    """Sets the given labels, clearing those given as empty. Returns the number of pictures."""
    return pictures.update(**tidy_labels(labels)) if labels else 0


def fill_blank_labels(pictures: QuerySet[Picture], labels: Mapping[str, str]) -> None:
    for field, value in tidy_labels(labels).items():
        if value:
            pictures.filter(**{field: ""}).update(**{field: value})

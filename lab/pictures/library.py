"""Putting pictures into the library and getting them out."""

import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import ProtectedError, QuerySet
from PIL import Image

from lab.errors import InputError
from lab.members import audit
from lab.members.models import Member
from lab.pictures.decoding import decode, decode_with_size
from lab.pictures.models import Picture, PictureSet
from lab.pictures.renditions import THUMBNAIL, rendition_folder, store_once, store_rendition

CREDIT_FIELDS = ("title", "author", "licence", "licence_url", "source_url", "further_credits")
INHERITED_FIELDS = ("kind", "object_class", "object_key", *CREDIT_FIELDS)


def find_or_create_set(name: str) -> PictureSet:
    name = " ".join(name.split())
    if not 0 < len(name) <= 200:
        raise InputError("A set needs a name of 1 to 200 characters.")
    return PictureSet.objects.filter(name__iexact=name).first() or PictureSet.objects.get_or_create(name=name)[0]


def create_set(name: str, description: str = "") -> PictureSet:
    """Always a new set: a name that is taken gets a number."""
    stem = " ".join(name.split())[:190]
    taken = {name.casefold() for name in PictureSet.objects.values_list("name", flat=True)}
    names = (stem if number == 1 else f"{stem} ({number})" for number in range(1, len(taken) + 2))
    return PictureSet.objects.create(name=next(n for n in names if n.casefold() not in taken), description=description)


def prepare_picture(source: bytes | Image.Image, *, name: str, **labels: Any) -> Picture:
    """Checks and stores the file, and returns a row that is not saved yet. It is slow, and uses no database.

    `labels` are Picture fields. A picture with `made_from` inherits its source's kind, class, object and credits.
    """
    data = source if isinstance(source, bytes) else _as_png(source)
    small, (width, height) = decode_with_size(data, name=name, max_side=THUMBNAIL.width)
    if origin := labels.get("made_from"):
        inherited = {field: getattr(origin, field) for field in INHERITED_FIELDS}
        labels = {**inherited, "method": Picture.Method.TRANSLATED, **labels}
    picture = Picture(sha256=hashlib.sha256(data).hexdigest(), name=name[-255:], width=width, height=height, **labels)
    if not default_storage.exists(picture.original_name):
        store_once(picture.original_name, data)
    store_rendition(picture, THUMBNAIL, small)
    return picture


def save_pictures(prepared: Sequence[Picture], into: PictureSet | None = None) -> list[Picture]:
    """The saved row for each prepared picture. A file that the library already has keeps its row and its labels."""
    with transaction.atomic():
        Picture.objects.bulk_create(prepared, ignore_conflicts=True)
        saved = Picture.objects.in_bulk([picture.sha256 for picture in prepared], field_name="sha256")
        if into is not None:
            into.pictures.add(*saved.values())
    return [saved[picture.sha256] for picture in prepared]


def add_picture(source: bytes | Image.Image, *, name: str, into: PictureSet | None = None, **labels: Any) -> Picture:
    """`prepare_picture` and `save_pictures` in one call."""
    return save_pictures([prepare_picture(source, name=name, **labels)], into)[0]


def read_original(picture: Picture) -> bytes:
    with default_storage.open(picture.original_name) as file:
        data: bytes = file.read()
    return data


def open_picture(picture: Picture, *, max_side: int | None = None) -> Image.Image:
    return decode(read_original(picture), name=picture.name, max_side=max_side)


def remove_from_set(picture_set: PictureSet, pictures: QuerySet[Picture]) -> None:
    PictureSet.pictures.through.objects.filter(pictureset=picture_set, picture__in=pictures.values("pk")).delete()


def delete_pictures(pictures: QuerySet[Picture], *, by: Member) -> int:
    """Removes them from every set, with their files. If one is in use, none is deleted."""
    with transaction.atomic():
        doomed = list(pictures.only("name", "sha256"))
        rows = Picture.objects.filter(pk__in=pictures.values("pk"))
        subject = doomed[0].name if len(doomed) == 1 else f"{len(doomed)} pictures"
        # A source may go together with everything that was made from it.
        rows.update(made_from=None)
        try:
            rows.delete()
        except ProtectedError as error:
            raise _in_use(subject if len(doomed) == 1 else "One of these pictures", error) from error
        audit.record(by, "deleted from the library", subject)
        for picture in doomed:
            transaction.on_commit(partial(_delete_files, picture))
    return len(doomed)


def delete_set(picture_set: PictureSet, *, by: Member) -> None:
    """Its pictures stay in the library."""
    with transaction.atomic():
        try:
            picture_set.delete()
        except ProtectedError as error:
            raise _in_use(picture_set, error) from error
        audit.record(by, "deleted the picture set", picture_set)


def _in_use(thing: object, error: ProtectedError) -> InputError:
    users = sorted({row._meta.label for row in error.protected_objects})
    reasons = {_reason(label) for label in users}
    return InputError(f"{thing} cannot be deleted, because {' and '.join(sorted(reasons))}.")


def _reason(model_label: str) -> str:
    app = model_label.partition(".")[0]
    known = {
        "pictures": "other pictures were made from it",
        "survey": "a study uses it",
        "robotadmin": "robots show it",
    }
    return known.get(app, "a translator, a room or a report uses it")


def _delete_files(picture: Picture) -> None:
    folder = rendition_folder(picture)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
    default_storage.delete(picture.original_name)


def _as_png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "png", compress_level=2)
    return buffer.getvalue()

"""Labels a set from a table with one row a picture. docs/pictures.md lists the columns."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction

from lab.errors import InputError
from lab.pictures.labels import KEYWORD_FIELDS, max_length, spellings
from lab.pictures.library import CREDIT_FIELDS
from lab.pictures.models import Picture, PictureSet
from lab.tables import Column, Table, fold, read_table

FILE_TITLES = ("file", "file name", "filename", "picture", "image", "name")
ORIGIN_TITLES = ("made from", "source file", "original", "parent")
LABEL_TITLES = {
    "object_class": ("class", "object class"),
    "culture": ("culture",),
    "object_key": ("object", "object id", "room"),
    "kind": ("kind",),
    "method": ("method",),
    "title": ("title", "caption"),
    "author": ("author", "creator", "credit"),
    "licence": ("licence", "license"),
    "licence_url": ("licence url", "license url"),
    "source_url": ("source url", "url"),
}
WORDS = {
    "kind": {"object": "object", "scene": "scene", "room": "scene"},
    "method": {
        "original": "",
        "translated": "translated",
        "generated": "translated",
        "gcult": "translated",
        "pasted": "pasted",
        "pcult": "pasted",
    },
}


@dataclass(frozen=True)
class ManifestReport:
    labelled: int
    linked: int
    #: Files that the table names and the set lacks.
    unmatched: list[str]
    unused_columns: list[str]
    notes: list[str]

    @property
    def warnings(self) -> list[str]:
        lines = list(self.notes)
        if self.unmatched:
            more = f" and {len(self.unmatched) - 5} more" if len(self.unmatched) > 5 else ""
            lines.append(
                f"Rows for files that are not in this set were skipped: {', '.join(self.unmatched[:5])}{more}."
            )
        if self.unused_columns:
            lines.append(f"These columns are not labels, and were not used: {', '.join(self.unused_columns)}.")
        return lines

    def __str__(self) -> str:
        return f"Pictures labelled: {self.labelled}. Linked to what they were made from: {self.linked}."


class Names:
    """Finds a picture by its path, by the end of that path, or by its name without the extension."""

    def __init__(self, pictures: Iterable[tuple[int, str]]) -> None:
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._loose: dict[str, list[int]] = defaultdict(list)
        for pk, name in pictures:
            endings = _endings(name)
            self._exact[endings[0]].append(pk)
            for key in {*endings, *(ending.rpartition(".")[0] for ending in endings)} - {""}:
                self._loose[key].append(pk)

    def find(self, column: Column, index: int) -> int | None:
        whole, *shorter = _endings(column[index])
        # A cell may give more of the path than was uploaded, but never other folders than were uploaded.
        candidates = [self._exact.get(whole), self._loose.get(whole), *map(self._exact.get, shorter)]
        found = next(filter(None, candidates), [])
        if len(found) > 1:
            raise column.problem(index, f"fits {len(found)} pictures. Add its folder and extension, or rename one")
        return found[0] if found else None


def _endings(name: str) -> list[str]:
    parts = PurePosixPath(unicodedata.normalize("NFC", name).casefold().replace("\\", "/")).parts or ("",)
    return [" ".join("/".join(parts[start:]).split()) for start in range(len(parts))]


def read_manifest(source: Path | bytes, *, name: str | None = None, encoding: str | None = None) -> Table:
    return read_table(source, name=name, encoding=encoding, expect=["file"])


def apply_manifest(picture_set: PictureSet, table: Table) -> ManifestReport:
    """All or nothing. An empty cell leaves a label as it is."""
    files, origins = table.column(*FILE_TITLES).required(), table.find(*ORIGIN_TITLES)
    columns = {field: column for field, titles in LABEL_TITLES.items() if (column := table.find(*titles)) is not None}
    if not columns and origins is None:
        raise InputError(f"{table.source} has no labels. Add a column titled class, culture or made_from.")
    columns |= {field: columns[field].labels(spellings(field)) for field in KEYWORD_FIELDS if field in columns}

    pictures = picture_set.pictures.in_bulk()
    names = Names((pk, picture.name) for pk, picture in pictures.items())
    rows: dict[int, int] = {}
    unmatched = []
    used = [*columns.values(), *([] if origins is None else [origins])]
    for index in range(len(table)):
        if (pk := names.find(files, index)) is None:
            unmatched.append(files[index])
        elif (first := rows.setdefault(pk, index)) != index and any(c[first] != c[index] for c in used):
            raise files.problem(index, f"has other labels in row {table.rows[first]}. Keep one of the two rows")
    if not rows:
        raise InputError(f"No file that {table.source} names is in the set {picture_set}. Add the pictures first.")

    for pk, index in rows.items():
        for field, column in columns.items():
            if column[index]:
                setattr(pictures[pk], field, _label(field, column, index))
    linked = [] if origins is None else _link(pictures, rows, origins, names)
    changed = [*LABEL_TITLES, "made_from", "further_credits"]
    with transaction.atomic():
        # An upsert, because bulk_update's CASE expressions take minutes on a large set.
        Picture.objects.bulk_create(
            [pictures[pk] for pk in rows], update_conflicts=True, unique_fields=["id"], update_fields=changed
        )
    positions = {column.position for column in (files, *used)}
    unused = [column.name for column in table.columns if column.name and column.position not in positions]
    return ManifestReport(len(rows), len(linked), unmatched, unused, list(table.notes))


def _label(field: str, column: Column, index: int) -> str:
    text = column[index]
    if field in WORDS:
        if fold(text) not in WORDS[field]:
            raise column.problem(index, f"is not a {field}. Use one of: {', '.join(WORDS[field])}")
        return WORDS[field][fold(text)]
    if len(text) > max_length(field):
        raise column.problem(index, f"is longer than {max_length(field)} characters. Shorten it")
    if field.endswith("_url"):
        try:
            URLValidator(["http", "https"])(text)
        except ValidationError:
            raise column.problem(index, "is not a web address. Begin it with https://") from None
    return text


def _link(pictures: Mapping[int, Picture], rows: Mapping[int, int], origins: Column, in_set: Names) -> list[int]:
    """Points pictures at their sources, which may be in another set, and fills their blank labels from those."""
    origins = origins.without_markers()
    in_library = Names(Picture.objects.values_list("pk", "name"))
    parents: dict[int, int | None] = dict(Picture.objects.exclude(made_from=None).values_list("pk", "made_from"))
    links = {}
    for pk, index in rows.items():
        if origins[index]:
            if (origin := in_set.find(origins, index) or in_library.find(origins, index)) is None:
                raise origins.problem(index, "is not in the library. Add that picture first")
            parents[pk] = links[pk] = origin

    depth = {}
    for pk in links:
        ancestors, step = {pk}, parents[pk]
        while step is not None:
            if step in ancestors:
                raise origins.problem(rows[pk], "would make a picture its own source. Correct the row")
            ancestors.add(step)
            step = parents.get(step)
        depth[pk] = len(ancestors)

    sources = {**Picture.objects.in_bulk(set(links.values()) - set(pictures)), **pictures}
    for pk in sorted(links, key=depth.__getitem__):
        picture, source = pictures[pk], sources[links[pk]]
        picture.made_from = source
        picture.method = picture.method or Picture.Method.TRANSLATED
        if source.kind == Picture.Kind.SCENE:
            picture.kind = source.kind
        for field in ("object_class", "object_key", *CREDIT_FIELDS):
            setattr(picture, field, getattr(picture, field) or getattr(source, field))
    return list(links)

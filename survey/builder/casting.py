"""Gives pictures of the library their parts in a draft: a key, a group and a source."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

from django.utils.text import slugify

from lab.errors import InputError
from lab.pictures.models import Picture
from survey.builder.documents import Document, free_key
from survey.definition import Stimulus

Grouping = Literal["culture", "class", "named", "none"]


def cast_pictures(document: Document, section: Document, ids: Sequence[int], *, grouping: Grouping, label: str) -> None:
    """A picture that the study has already keeps its group, unless one is named."""
    found = Picture.objects.select_related("made_from__made_from").in_bulk(ids)
    if not ids or set(ids) - found.keys():
        raise InputError("A picture is no longer in the library. Choose again." if ids else "Tick some pictures first.")
    if grouping == "named" and not label:
        raise InputError("Give the group a name.")
    pictures = [found[pk] for pk in ids]
    with_sources = section.get("pairing") == "source"
    if with_sources and not (pictures := [picture for picture in pictures if picture.made_from]):
        raise InputError("None of these was made from another picture. Choose generated ones, or another pairing.")
    cast = _Cast(document)
    keys = []
    for picture in pictures:
        stimulus = cast.add(picture, grouping, label)
        if picture.made_from and with_sources:
            cast.add(picture.made_from, "culture" if grouping == "named" else grouping)
        if picture.made_from and (source := cast.stimuli.get(picture.made_from.sha256)):
            stimulus["source"] = source["key"]
        keys.append(stimulus["key"])
    section["stimuli"] = list(dict.fromkeys(section["stimuli"] + keys))


def lineage(picture: Picture) -> str:
    """Such as “Greek”, or “Greek→Chinese” for a Greek picture made to look Chinese."""
    if not picture.made_from:
        return picture.culture
    how = ", pasted" if picture.method == Picture.Method.PASTED else ""
    return f"{picture.made_from.culture or 'original'}→{picture.culture or 'generated'}{how}"


class _Cast:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.stimuli = {stimulus["picture"]: stimulus for stimulus in document["stimuli"] if stimulus["picture"]}
        self.keys = {stimulus["key"] for stimulus in document["stimuli"]}
        # Where the study calls its Greek pictures “E”, further Greek ones belong there too.
        self.homes: dict[tuple[str, str], set[str | None]] = defaultdict(set)
        for picture in Picture.objects.filter(sha256__in=self.stimuli).select_related("made_from"):
            self.homes[picture.kind, lineage(picture)].add(self.stimuli[picture.sha256]["group"])

    def add(self, picture: Picture, grouping: Grouping, label: str = "") -> Document:
        if picture.sha256 not in self.stimuli:
            key = free_key(_slug(PurePosixPath(picture.name).stem) or f"picture{picture.pk}", self.keys)
            self.keys.add(key)
            made = Stimulus(key=key, picture=picture.sha256, name=picture.name, object_class=picture.object_class)
            self.stimuli[picture.sha256] = made.model_dump() | {"group": self._group_for(picture, grouping)}
            self.document["stimuli"].append(self.stimuli[picture.sha256])
        stimulus: Document = self.stimuli[picture.sha256]
        if grouping == "named":
            stimulus["group"] = self._group(label)
        return stimulus

    def _group_for(self, picture: Picture, grouping: Grouping) -> str | None:
        if grouping != "culture":
            return self._group(picture.object_class) if grouping == "class" else None
        homes = self.homes[picture.kind, lineage(picture)] - {None}
        return next(iter(homes)) if len(homes) == 1 and lineage(picture) else self._group(lineage(picture))

    def _group(self, label: str) -> str | None:
        if not label:
            return None
        groups = self.document["groups"]
        for group in groups:
            if (group["label"] or group["key"]).casefold() == label.casefold():
                return str(group["key"])
        key = free_key(_slug(label.replace("→", " to ")) or "group", {group["key"] for group in groups})
        groups.append({"key": key, "label": label})
        return key


def _slug(words: str) -> str:
    return slugify(words)[:50].strip("-_")

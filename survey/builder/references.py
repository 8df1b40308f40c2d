"""Keeps the parts of a draft that name each other in step. No Django here."""

from collections.abc import Iterator
from typing import Any

from survey.builder.documents import Document, Path


def follow_rename(document: Document, path: Path, old: str, new: str) -> None:
    """After the member at `path` has had its key changed, makes everything that named it name it again."""
    match list(path):
        case ["sections", _]:
            _replace(_parts(document), ["section"], old, new)
        case ["sections", section, "questions", _]:
            _replace(_about(document, section), ["question"], old, new)
        case ["sections", section, "options", _]:
            _replace(_about(document, section), ["any_of"], old, new)
            _replace((s for s in document["sections"] if s["key"] == section), ["correct"], old, new)
        case ["conditions", _]:
            _replace(_about(document, "condition"), ["any_of"], old, new)
            _replace(document["sections"], ["conditions"], old, new)
        case ["groups", _]:
            _replace(_parts(document), ["group", "than", "against", "minus"], old, new)
        case ["stimuli", _]:
            _replace(_parts(document), ["stimuli", "source", "a", "b"], old, new)


def clear_away(before: Document, after: Document) -> None:
    """Removes what a deletion has left with no meaning. Rules and hypotheses stay, for the check to point at."""
    if gone := _keys(before["stimuli"]) - _keys(after["stimuli"]):
        gone |= {stimulus["key"] for stimulus in after["stimuli"] if stimulus["source"] in gone} & _paired(after)
        for section in after["sections"]:
            if "stimuli" in section:
                section["stimuli"] = [key for key in section["stimuli"] if key not in gone]
            if "pairs" in section:
                section["pairs"] = [pair for pair in section["pairs"] if not {pair["a"], pair["b"]} & gone]
    unused = used_stimuli(before) - used_stimuli(after)
    after["stimuli"] = [stimulus for stimulus in after["stimuli"] if stimulus["key"] not in unused]
    stimuli, groups = _keys(after["stimuli"]), _keys(after["groups"])
    for stimulus in after["stimuli"]:
        if stimulus["source"] not in stimuli:
            stimulus["source"] = None
        if stimulus["group"] not in groups:
            stimulus["group"] = None


def used_stimuli(document: Document) -> set[str]:
    used = {key for section in document["sections"] for key in section.get("stimuli", [])}
    used |= {pair[side] for section in document["sections"] for pair in section.get("pairs", []) for side in "ab"}
    paired = _paired(document)
    return used | {s["source"] for s in document["stimuli"] if s["key"] in paired and s["source"]}


def _paired(document: Document) -> set[str]:
    """The stimuli that are shown beside their sources."""
    return {key for section in document["sections"] if section.get("pairing") == "source" for key in section["stimuli"]}


def _keys(members: list[Document]) -> set[str]:
    return {member["key"] for member in members}


def _parts(value: Any) -> Iterator[Document]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(inner)


def _about(document: Document, section: object) -> Iterator[Document]:
    return (part for part in _parts(document) if part.get("section") == section)


def _replace(parts: Any, names: list[str], old: str, new: str) -> None:
    for part in parts:
        for name in names:
            if part.get(name) == old:
                part[name] = new
            elif isinstance(part.get(name), list):
                part[name] = [new if member == old else member for member in part[name]]

"""Every text that participants read, and which of them a language lacks."""

from collections.abc import Iterator
from typing import Any

from survey.builder.documents import Path
from survey.builder.wording import TEXTS
from survey.definition import Definition, Text


def texts_of(definition: Definition) -> dict[tuple[str | int, ...], Text]:
    """By path, in the order in which participants meet them. Those that are empty in every language are left out."""
    document = definition.dump()
    parts = {name: document[name] for name in ("title", "consent", "sections", "stimuli", "debriefing")}
    return {tuple(path): text for path, text in _walk(parts, [], "") if any(text.values())}


def untranslated(texts: dict[tuple[str | int, ...], Text], language: str) -> list[Path]:
    return [path for path, text in texts.items() if not text.get(language, "").strip()]


def _walk(value: Any, path: Path, name: str) -> Iterator[tuple[Path, Text]]:
    if isinstance(value, list):
        for index, member in enumerate(value):
            if isinstance(member, dict):
                yield from _walk(member, [*path, index if name == "labels" else member["key"]], name)
    elif isinstance(value, dict) and name in TEXTS:
        yield path, value
    elif isinstance(value, dict):
        for inner, member in value.items():
            yield from _walk(member, [*path, inner], inner)

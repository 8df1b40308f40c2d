"""A preview, laid out as the sheet on which a researcher corrects the mapping."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from lab.tables import fold
from lab.tables.spelling import quoted
from survey.definition import CONDITION, ChoiceSection
from survey.exchange.forms import ENCODINGS
from survey.exchange.mapping.assignments import USES, Assignment
from survey.exchange.mapping.matching import USE_OF_KIND
from survey.exchange.mapping.proposal import options_of
from survey.exchange.mapping.titles import picture_key
from survey.exchange.previews import Preview
from survey.exchange.sources import Field
from survey.exchange.sources.responses import SOURCES
from survey.layout import Layout

SAMPLES = 4


@dataclass(frozen=True)
class Row:
    place: int
    title: str
    tag: str
    column: Assignment
    samples: list[str]
    answered: int
    thumbnails: list[str]
    target: str  # In words.
    is_own: bool  # The tool's own column, or a personal one.
    problem: str
    note: str  # Left out where the row above has the same one.


def sheet_context(preview: Preview) -> dict[str, Any]:
    targets = _targets(preview.base)
    problems = {problem.place: problem.message for problem in preview.problems}
    columns = preview.mapping.columns
    rows = [
        Row(
            place=place,
            title=quoted(field.title, 150)[1:-1],
            tag=field.tag if field.tag != field.title else "",
            column=column,
            samples=_samples(field, column),
            answered=int(field.cells.filled().sum()),
            thumbnails=[reverse("pictures:image", args=[sha, "thumbnail"]) for sha in _pictures(preview, column)],
            target=targets.get(column.target, ("", ""))[1],
            is_own=column.use == "skip" and (bool(field.left_out) or column.note.startswith("Personal")),
            problem=problems.get(place, ""),
            note="" if place and column.use != "skip" and columns[place - 1].note == column.note else column.note,
        )
        for place, (field, column) in enumerate(zip(preview.responses.fields, columns, strict=True))
    ]
    table = preview.responses.table
    used = [column for column in columns if column.use != "skip"]
    return {
        "preview": preview,
        "summary": preview.summary(),
        "source": SOURCES[preview.responses.source],
        "rows": rows,
        "used": len(used),
        "ungrouped": sum(c.use in ("rating", "pair") and not c.target and not _has_group(c, used) for c in used[:500]),
        "uses": USES,
        "targets": targets,
        "pictures": sorted({picture.name for picture in preview.library.values()})[:2000],
        "encodings": ENCODINGS if table.encoding else (),
        "sheets": table.sheets if len(table.sheets) > 1 else (),
        "state": {
            "mapping": preview.mapping.model_dump(),
            "uses": {key: use for key, (use, _) in targets.items()},
            "options": [_options(field) for field in preview.responses.fields],
        },
    }


def _has_group(column: Assignment, used: list[Assignment]) -> bool:
    return bool(column.group) or any(other.group and fold(other.picture) == fold(column.picture) for other in used)


def _options(field: Field) -> list[str]:
    """What the answers box starts from when a column is given another use."""
    return options_of(field) if len(field.cells.values) <= 100 else []


def _samples(field: Field, column: Assignment) -> list[str]:
    if column.use == "skip" and column.note.startswith("Personal"):
        return []
    commonest = (-field.cells.counts()).argsort(kind="stable")[: SAMPLES + 1].tolist()
    samples = [quoted(value, 36)[1:-1] for code in commonest if (value := field.cells.values[code])][:SAMPLES]
    return [sample for at, sample in enumerate(samples) if len("".join(samples[:at])) < 22]


def _pictures(preview: Preview, column: Assignment) -> list[str]:
    if column.use not in ("rating", "pair"):
        return []
    if target := preview.base.column.get(column.target):
        return [stimulus.picture for stimulus in target.stimuli if stimulus.picture]
    known = (preview.library.get(picture_key(name)) for name in (column.picture, column.other_picture))
    return [picture.sha256 for picture in known if picture and picture.sha256]


def _targets(layout: Layout) -> dict[str, tuple[str, str]]:
    """Each question of the study by its key, with its use and its words."""
    definition = layout.definition
    targets: dict[str, tuple[str, str]] = {}
    for column in layout.columns:
        if column.kind != "side":
            shown = (", ".join(filter(None, (s.name or s.key, s.group))) for s in column.stimuli)
            words = " · ".join(filter(None, (column.prompt[:100], " against ".join(shown))))
            targets[column.key] = (USE_OF_KIND[column.kind], words)
    for section in definition.sections:
        if isinstance(section, ChoiceSection) and section.multiple:
            targets[section.key] = ("ticks", definition.say(section.prompt)[:100])
    if definition.conditions:
        targets[CONDITION] = ("condition", "The assigned condition")
    return targets

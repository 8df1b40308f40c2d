"""What every exported column means."""

import re
from collections.abc import Iterable, Iterator

from lab.tables.writing import Cell, csv_chunks
from survey.exchange.exports.selection import Selection
from survey.exchange.names import ANSWER, PERSON
from survey.layout import Column

HEADER = (
    "name", "spss_name", "kind", "description", "values", "lowest", "highest", "reverse_coded", "section", "pictures",
    "groups", "object_class", "versions", "current",
)  # fmt: skip
TRACES = {"order": "When the screen {} was shown, from 1.", "ms": "Milliseconds spent on the screen {}."}
_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}


def spss_names(names: Iterable[str]) -> dict[str, str]:
    """SPSS takes 64 letters, digits and underscores, starting with a letter, and does not tell case apart."""
    taken, found = set(_RESERVED), {}
    for name in names:
        stem = re.sub(r"\W+", "_", name if name[0].isalpha() else f"v{name}")
        stem = (stem if len(stem) <= 58 else f"{stem[:28]}_{stem[-29:]}").rstrip("_")
        candidates = (stem if number == 1 else f"{stem}_{number}" for number in range(1, len(taken) + 2))
        found[name] = next(each for each in candidates if each.lower() not in taken)
        taken.add(found[name].lower())
    return found


def descriptions(selection: Selection) -> dict[str, str]:
    """For each column of the wide file, in order."""
    asked = {
        name: f"{column.prompt} ({' or '.join(s.name or s.key for s in column.stimuli)})"
        if column.stimuli
        else column.prompt
        for name, column in selection.columns.items()
    }
    traces = {f"{screen}:{fact}": text.format(screen) for fact, text in TRACES.items() for screen in selection.screens}
    return PERSON | asked | traces


def _values(column: Column) -> str:
    labels = [f"{column.values[code]} = {label}" for code, label in column.labels.items() if label]
    return "; ".join(labels if column.levels else [column.allowed, *labels])


def codebook_rows(selection: Selection) -> Iterator[list[Cell]]:
    yield list(HEADER)
    described = descriptions(selection)
    in_spss = spss_names(described)
    versions: dict[str, list[str]] = {name: [] for name in selection.columns}
    for version in reversed(selection.versions):
        for column in version.layout.columns:
            versions[selection.names[version.pk, column.key]].append(str(version.number))
    current = {selection.names[selection.versions[0].pk, key] for key in selection.versions[0].layout.column}
    rows: list[dict[str, Cell]] = []
    for name, description in described.items():
        row: dict[str, Cell] = {"kind": "person" if name in PERSON else name.rpartition(":")[2]}
        if name in selection.columns:
            row = _facts(selection.columns[name]) | {
                "versions": " ".join(versions[name]),
                "current": int(name in current),
            }
        rows.append(row | {"name": name, "spss_name": in_spss[name], "description": description})
    rows += [{"name": name, "kind": "long file only", "description": text} for name, text in ANSWER.items()]
    for row in rows:
        yield [row.get(heading) for heading in HEADER]


def _facts(column: Column) -> dict[str, Cell]:
    is_scale = column.kind in ("rating", "scale")
    return {
        "kind": column.kind,
        "values": _values(column),
        "lowest": column.low if is_scale else None,
        "highest": column.high if is_scale else None,
        "reverse_coded": int(column.reverse) if column.kind == "scale" else None,
        "section": column.section,
        "pictures": " ".join(stimulus.key for stimulus in column.stimuli),
        "groups": " ".join(stimulus.group or "" for stimulus in column.stimuli).strip(),
        "object_class": column.object_class,
    }


def codebook_csv(selection: Selection) -> Iterator[bytes]:
    return csv_chunks(codebook_rows(selection))

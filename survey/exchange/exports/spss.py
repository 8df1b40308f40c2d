"""The wide file for SPSS, with variable labels, value labels and measurement levels."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lab.tables.sav import sav_chunks
from survey.countries import country_codes, country_names
from survey.exchange.exports.cells import answers
from survey.exchange.exports.codebook import descriptions, spss_names
from survey.exchange.exports.selection import Batch, Selection
from survey.exchange.names import PERSON
from survey.layout import MISSING, Column

PERSON_TEXTS = ("participant", "sample", "condition", "language", "exclusion_reason", "flags", "design")
ORDINAL = ("rating", "scale", "place")
SCALAR = ("number", "distance", "start")
YES_NO = {0: "No", 1: "Yes"}
SPSS_EPOCH = np.datetime64("1582-10-14T00:00:00")


def spss_file(selection: Selection) -> Iterator[bytes]:
    described = descriptions(selection)
    names = spss_names(described)
    labels = {name: _value_labels(column) for name, column in selection.columns.items()}
    labels |= {"complete": YES_NO, "excluded": YES_NO}
    texts = {*PERSON_TEXTS, *(name for name, column in selection.columns.items() if column.kind == "text")}
    return sav_chunks(
        {names[name]: name in texts for name in described},
        ({names[name]: cells for name, cells in _columns(selection, batch).items()} for batch in selection.batches()),
        file_label=_clipped(f"{selection.origin.label}: {selection.study.name}", 64),
        column_labels=[_clipped(description, 255) for description in described.values()],
        variable_value_labels={names[name]: each for name, each in labels.items() if each},
        variable_measure={names[name]: _measure(name, selection.columns.get(name)) for name in described},
        variable_format={names[n]: _format(n, selection.columns.get(n)) for n in described if n not in texts},
    )


def _first_code(column: Column) -> int:
    """SPSS users expect options to count from 1."""
    return int(bool(column.levels))


def _columns(selection: Selection, batch: Batch) -> dict[str, Any]:
    records, layout = batch.records, batch.records.layout
    columns: dict[str, Any] = {}
    for name, cells in zip(PERSON, batch.people, strict=True):
        if name.endswith("_at"):
            columns[name] = (np.array(cells, "datetime64[s]") - SPSS_EPOCH) / np.timedelta64(1, "s")
        else:
            columns[name] = np.array(cells, dtype=object if name in PERSON_TEXTS else float)
    theirs = {selection.names[batch.version.pk, column.key]: column for column in layout.columns}
    for name, column in selection.columns.items():
        if column.kind == "text":
            absent = np.full(len(records), "", dtype=object)
            columns[name] = answers(batch, theirs[name], _text) if name in theirs else absent
        else:
            codes = records.column(theirs[name].key) if name in theirs else np.full(len(records), np.nan)
            columns[name] = codes + _first_code(column)
    for fact, numbers in (("order", records.order), ("ms", records.ms)):
        for screen in selection.screens:
            place = layout.screen_index.get(screen)
            values = np.full(len(records), MISSING) if place is None or numbers is None else numbers[:, place]
            columns[f"{screen}:{fact}"] = np.where(values == MISSING, np.nan, values)
    return columns


def _text(cell: object) -> str:
    return _clipped(str(cell or ""), 32_767)


def _clipped(text: str, size: int) -> str:
    """SPSS counts bytes."""
    return text.encode()[:size].decode(errors="ignore")


def _value_labels(column: Column) -> dict[int, str]:
    if column.kind == "country":
        return {country_codes()[code]: name for code, name in country_names().items()}
    return {code + _first_code(column): _clipped(label, 120) for code, label in column.labels.items() if label}


def _measure(name: str, column: Column | None) -> str:
    if column is None:
        return "scale" if name.endswith((":ms", "_at", "seconds")) else "ordinal" if ":order" in name else "nominal"
    return "ordinal" if column.kind in ORDINAL else "scale" if column.kind in SCALAR else "nominal"


def _format(name: str, column: Column | None) -> str:
    if column is None and name.endswith("_at"):
        return "DATETIME20"
    return "F12.2" if name == "seconds" or (column and not column.whole) else "F8.0"

"""One row a person."""

import json
from collections.abc import Iterator

import numpy as np

from lab.errors import InputError
from lab.tables.writing import BOM, SHEET_ROWS, Cell, csv_cell, csv_line, xlsx_cell, xlsx_chunks
from survey.exchange.exports.cells import Render, answers, whole_numbers
from survey.exchange.exports.codebook import codebook_rows
from survey.exchange.exports.selection import Batch, Selection, count_people
from survey.exchange.names import DEFINITION_SHEET, PERSON

PIECE = 30_000  # A cell holds 32,767 characters.


def header(selection: Selection) -> list[str]:
    traces = [f"{screen}:{fact}" for fact in ("order", "ms") for screen in selection.screens]
    return [*PERSON, *selection.columns, *traces]


def rows(selection: Selection, batch: Batch, render: Render) -> Iterator[list[str]]:
    places = {name: place for place, name in enumerate(header(selection))}
    records = batch.records
    cells = np.empty((len(records), len(places)), dtype=object)
    cells[:] = render(None)
    for place, texts in enumerate(batch.rendered_people(render)):
        cells[:, place] = texts
    for column in records.layout.columns:
        cells[:, places[selection.names[batch.version.pk, column.key]]] = answers(batch, column, render)
    for fact, numbers in (("order", records.order), ("ms", records.ms)):
        cells[:, [places[f"{screen.key}:{fact}"] for screen in records.layout.screens]] = whole_numbers(numbers, render)
    return map(np.ndarray.tolist, cells)


def wide_csv(selection: Selection) -> Iterator[bytes]:
    yield (BOM + csv_line(header(selection))).encode()
    for batch in selection.batches():
        yield "\r\n".join([*map(",".join, rows(selection, batch, csv_cell)), ""]).encode()


def workbook(selection: Selection) -> Iterator[bytes]:
    """With the codebook, and with the definition, from which an import rebuilds the whole study."""
    if count_people(selection.study).get(selection.origin, 0) >= SHEET_ROWS:
        raise InputError(f"A sheet holds fewer than {SHEET_ROWS:,} people. Export CSV instead.")
    document = json.dumps(selection.versions[0].definition.dump())
    # The bars keep a piece's first and last spaces from being trimmed.
    pieces: list[list[Cell]] = [[f"|{document[start : start + PIECE]}|"] for start in range(0, len(document), PIECE)]
    return xlsx_chunks(
        {"responses": [header(selection)], "codebook": codebook_rows(selection), DEFINITION_SHEET: [["json"], *pieces]},
        (rows(selection, batch, xlsx_cell) for batch in selection.batches()),
    )

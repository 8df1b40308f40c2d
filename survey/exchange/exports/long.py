"""One row an answer, in the layout that `analyze` reads."""

from collections.abc import Iterator

import numpy as np

from lab.tables.writing import BOM, Cell, csv_cell, csv_line
from survey.exchange.exports.cells import Texts, answers, code_places, whole_numbers
from survey.exchange.exports.selection import Batch, Selection
from survey.exchange.names import ANSWER, PERSON
from survey.layout import MISSING, Column

STRATA_KINDS = ("choice", "country", "number")  # These answers are repeated on each of a person's rows.


def long_csv(selection: Selection) -> Iterator[bytes]:
    strata = [name for name, column in selection.columns.items() if column.kind in STRATA_KINDS]
    yield (BOM + csv_line([*PERSON, *ANSWER, *strata])).encode()
    described: dict[tuple[str, Column], Texts] = {}
    for batch in selection.batches():
        yield _lines(selection, batch, strata, described).encode()


def _lines(selection: Selection, batch: Batch, strata: list[str], described: dict[tuple[str, Column], Texts]) -> str:
    """A line is five pieces: the person, the item with its answer, the order, the time, and the person's strata."""
    records, layout = batch.records, batch.records.layout
    columns = {selection.names[batch.version.pk, c.key]: c for c in layout.columns if c.kind != "side"}
    pieces = np.empty((len(records), len(columns), 5), dtype=object)
    given = np.empty((len(records), len(columns)), dtype=bool)
    for place, (name, column) in enumerate(columns.items()):
        if (name, column) not in described:
            described[name, column] = _describe(name, column)
        texts = described[name, column]
        given[:, place] = ~np.isnan(records.column(column.key))
        if column.kind == "pair":
            sides = records.codes[:, layout.index[layout.side_of(column).key]]
            pieces[:, place, 1] = texts[np.where(sides == MISSING, 2, sides), code_places(batch, column)]
        elif column.values:
            pieces[:, place, 1] = texts[code_places(batch, column)]
        else:
            pieces[:, place, 1] = texts[0] + answers(batch, column, csv_cell)
    screens = [layout.screen_index[column.screen] for column in columns.values()]
    if records.order is not None:  # A question that was shown and left blank has a row too.
        given |= records.order[:, screens] != MISSING
    blank = np.full(len(records), "", dtype=object)
    theirs = [answers(batch, columns[name], csv_cell) if name in columns else blank for name in strata]
    people = zip(*batch.rendered_people(csv_cell), strict=True)
    pieces[:, :, 0] = np.array([",".join(row) for row in people], dtype=object)[:, None]
    pieces[:, :, 2] = whole_numbers(records.order, _after_comma)[:, screens]
    pieces[:, :, 3] = whole_numbers(records.ms, _after_comma)[:, screens]
    pieces[:, :, 4] = np.array([",".join(row) + "\r\n" for row in zip(blank, *theirs, strict=True)], dtype=object)[
        :, None
    ]
    return "".join(pieces[given].ravel().tolist())


def _after_comma(cell: Cell) -> str:
    return f",{csv_cell(cell)}"


def _describe(name: str, column: Column) -> Texts:
    """The columns from `item` to `value`: by code; for a pair by side and code; for other kinds, without the value."""

    def text(**facts: Cell) -> str:
        known = {"item": name, "kind": column.kind, "section": column.section, "trial": column.trial}
        cells = known | {"object_class": column.object_class, "question": column.question} | facts
        return "".join(_after_comma(cells.get(each)) for each in list(ANSWER)[:-2])

    if column.kind == "pair":
        a, b = column.stimuli
        by_group = a.group and b.group and a.group != b.group
        return np.array(
            [
                [
                    text(
                        left=left.key,
                        right=right.key,
                        left_group=left.group,
                        right_group=right.group,
                        sides_known=known,
                        winner=winner.key if winner else None,
                        value=(winner.group if by_group else winner.key) if winner else None,
                    )
                    for winner in (a, b, None)
                ]
                for left, right, known in ((a, b, 1), (b, a, 1), (a, b, 0))
            ],
            dtype=np.object_,
        )
    if not column.values:
        return np.array([text()], dtype=object)
    shown = {"stimulus": column.stimuli[0].key, "group": column.stimuli[0].group} if column.stimuli else {}
    codes = [*range(min(column.values), max(column.values) + 1), MISSING]
    return np.array([text(value=column.values.get(code), **shown) for code in codes], dtype=object)

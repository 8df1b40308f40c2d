"""From a file to a table: finding the header, and passing over what is not data."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from lab.errors import InputError
from lab.tables.formats import TOP_ROWS, Grid, read_grid, refuse_size, too_many_cells
from lab.tables.numbers import readings
from lab.tables.spelling import MISSING, fold
from lab.tables.table import Table, name_key

_SUMMARY = re.compile(r"(grand )?(total[es]?|totaal|sum|summe|somma|gesamt|mean|average|合計|合计|итого):?")


def read_table(
    source: str | Path | bytes | IO[bytes],
    name: str | None = None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    expect: Sequence[str] = (),
) -> Table:
    """Read CSV or other delimited text, a workbook, JSON records, or a ZIP that holds one of these.

    `source` is a path, an open file, or a file's content with its `name`. `expect` lists column names that the caller
    will look for; they need not all be there, and only help to find the sheet and the header. The table has a row.
    """
    if isinstance(source, str | Path):
        path = Path(source)
        name = name or path.name
        try:
            refuse_size(name, path.stat().st_size)
            source = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    elif not isinstance(source, bytes):
        name = name or Path(getattr(source, "name", "")).name
        source.seek(0, io.SEEK_END)
        refuse_size(name, source.tell())
        source.seek(0)
        source = source.read()
    name = name or "The table"
    refuse_size(name, len(source))
    grid = read_grid(source, name, encoding=encoding, sheet=sheet, expect=expect)
    table = grid.table if grid.has_names else _below_header(grid, expect)
    if not len(table):
        raise InputError(f"{name} has a header and no rows below it.")
    return table


def _cells(table: Table, index: int) -> list[str]:
    return [column[index] for column in table.columns]


def _below_header(grid: Grid, expect: Sequence[str]) -> Table:
    table, notes = grid.table, list(grid.table.notes)
    keep = np.zeros(len(table), dtype=bool)
    for column in table.columns:
        keep |= column.filled()
    filled = np.flatnonzero(keep)
    if not len(filled):
        raise InputError(f"{table.source} is empty. Export or save it again.")
    top = [int(index) for index in filled[:TOP_ROWS]]
    header = top[_find_header([_cells(table, index) for index in top], expect)]
    keep[: header + 1] = False
    if header != top[0]:
        notes.append(f"The header is in row {header + 1}; the rows above it were passed over.")

    below = [index for index in top if index > header]
    if len(below) > 2 and _is_units(_cells(table, below[0]), [_cells(table, index) for index in below[1:]]):
        keep[below[0]] = False
        notes.append(f"Row {below[0] + 1} gives units and is not data, so it was passed over.")
    last = int(filled[-1])
    if last > header and _is_footer(_cells(table, last)):
        keep[last] = False
        notes.append(f"Row {last + 1} closes the table and is not data, so it was passed over.")
    if header < len(grid.widths):
        _refuse_ragged(grid, header, keep)

    names = _cells(table, header)
    table = table.take(keep)
    columns = (replace(column, name=name) for column, name in zip(table.columns, names, strict=True))
    used = tuple(column for column in columns if column.name or any(column.values))
    return replace(table, columns=used, notes=tuple(notes))


def _find_header(rows: Sequence[Sequence[str]], expect: Sequence[str]) -> int:
    """Titles, export details and rows of group names fill fewer cells than the header below them."""
    wanted = set(map(name_key, expect))
    hits = [len(wanted.intersection(map(name_key, row))) if wanted else 0 for row in rows[:20]]
    if max(hits) >= min(2, len(wanted)) > 0:
        return hits.index(max(hits))
    counts = [sum(map(bool, row)) for row in rows]
    widest = max(counts)
    full = next(index for index, count in enumerate(counts) if count * 3 > widest * 2)
    if not any(cell[:1].isdigit() for cell in rows[full]):
        return full
    return next(index for index, count in enumerate(counts) if count * 2 > widest)


def _is_units(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Short words or dashes above columns of numbers, and nothing above the others."""
    words = [place for place, cell in enumerate(row) if fold(cell) not in MISSING]
    if set(row) == {"", "-"}:
        return True
    for place in words:
        cells = [other[place] for other in below if fold(other[place]) not in MISSING]
        if not re.fullmatch(r"\D{1,12}", row[place]) or not cells or not all(map(readings, cells)):
            return False
    return bool(words) and not all(row)


def _is_footer(row: Sequence[str]) -> bool:
    """A row of totals, or the fence that closes a table copied from Markdown."""
    words = [cell for cell in row if fold(cell) not in MISSING and not readings(cell)]
    if words == ["```"]:
        return True
    cells = [cell for cell in row if cell]
    return len(words) == 1 < len(cells) and words[0] == cells[0] and bool(_SUMMARY.fullmatch(fold(words[0])))


def _refuse_ragged(grid: Grid, header: int, keep: NDArray[np.bool_]) -> None:
    """A separator too many shifts every later cell of its row, and a file that stops early loses some."""
    table, width = grid.table, grid.widths[header]
    for column in table.columns[width:]:
        if len(beyond := np.flatnonzero(column.filled() & keep)):
            raise too_many_cells(table.source, int(beyond[0]) + 1)
    named = max(place for place, cell in enumerate(_cells(table, header)) if cell) + 1
    if keep[-1] and grid.last_width is not None and grid.last_width < named:
        raise InputError(
            f"{table.source}, row {len(table)} stops after {grid.last_width} of {named} cells. "
            "If the file was cut short, export it again; if not, end the row with a line break."
        )

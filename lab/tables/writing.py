"""CSV and xlsx files in which text stays text."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import IO

from lab.errors import InputError
from lab.tables.spelling import FORMULA

Cell = str | int | float | datetime | None

BOM = "\ufeff"  # Without it Excel garbles accents. R and pandas skip it.
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384

# A semicolon or a tab separates fields for some spreadsheets, and the text behind it could then run as a formula.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_cell(cell: Cell) -> str:
    """One field of a CSV file. Text that a spreadsheet would run gets an apostrophe, which `read_table` removes."""
    if isinstance(cell, str):
        text = f"'{cell}" if FORMULA.match(cell) else cell
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
    if isinstance(cell, datetime):
        return f"{cell:%Y-%m-%d %H:%M:%S}"
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0") if math.isfinite(cell) else ""
    return "" if cell is None else str(int(cell))


def csv_line(row: Iterable[Cell]) -> str:
    return ",".join(map(csv_cell, row)) + "\r\n"


def csv_chunks(rows: Iterable[Iterable[Cell]]) -> Iterator[bytes]:
    """A UTF-8 CSV file in pieces, for a streaming response. The header is the first of `rows`."""
    yield BOM.encode()
    lines = map(csv_line, rows)
    while chunk := "".join(islice(lines, 1000)):
        yield chunk.encode()


def write_xlsx(target: IO[bytes], sheets: Mapping[str, Iterable[Sequence[Cell]]]) -> None:
    """Write a workbook row by row, in constant memory. Each sheet's first row is its header."""
    import xlsxwriter

    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(target, options) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for number, row in enumerate(rows):
                if number == SHEET_ROWS or len(row) > SHEET_COLUMNS:
                    raise InputError(f"A sheet holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} cells at most. Use CSV.")
                if number == 0:
                    sheet.set_column(0, len(row) - 1, 18)
                for place, cell in enumerate(row):
                    if cell is None or cell == "":
                        continue
                    if isinstance(cell, str):
                        sheet.write_string(number, place, cell, None if number else bold)
                    elif isinstance(cell, datetime):
                        sheet.write_datetime(number, place, cell)
                    elif math.isfinite(cell):
                        sheet.write_number(number, place, cell)

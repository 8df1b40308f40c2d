"""CSV and xlsx files in which text stays text."""

import io
import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import IO, Any, cast
from xml.sax.saxutils import escape

from lab.errors import InputError
from lab.tables.spelling import FORMULA

Cell = str | int | float | datetime | None

BOM = "\ufeff"  # Without it Excel garbles accents. R and pandas skip it.
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384

# A semicolon or a tab separates fields for some spreadsheets, and the text behind it could then run as a formula.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_PLAIN_LINES = re.compile(r"(?:[0-9A-Za-z][0-9A-Za-z :.-]*+(?:\n|$))++")
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")  # The last would read as an escape.


def csv_cell(cell: Cell) -> str:
    """One field of a CSV file. Text that a spreadsheet would run gets an apostrophe, which `read_table` removes."""
    if isinstance(cell, str):
        text = f"'{cell}" if FORMULA.match(cell) else cell
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
    if isinstance(cell, datetime):
        return cell.isoformat(" ")[:19]
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0") if math.isfinite(cell) else ""
    return "" if cell is None else str(int(cell))


def are_plain(cells: Sequence[Cell]) -> bool:
    """A quick test that all are text which `csv_cell` would leave as it is, such as codes and dates."""
    if set(map(type, cells)) != {str}:
        return False
    joined = "\n".join(cast(Sequence[str], cells))
    return joined.count("\n") == len(cells) - 1 and bool(_PLAIN_LINES.fullmatch(joined))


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


def xlsx_cell(cell: Cell) -> str:
    """One cell of a row for `xlsx_chunks`. A string is always of the type text, so it never runs."""
    if isinstance(cell, int | float):
        return f"<c><v>{number}</v></c>" if (number := csv_cell(cell)) else "<c/>"
    if not cell:
        return "<c/>"
    text = cell if isinstance(cell, str) else csv_cell(cell)
    text = _NOT_XML.sub(lambda match: f"_x{ord(match[0][0]):04X}_", escape(text))
    return f'<c t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def xlsx_chunks(
    sheets: Mapping[str, Iterable[Sequence[Cell]]], more_rows: Iterable[Iterable[list[str]]]
) -> Iterator[bytes]:
    """A workbook in pieces, whose first sheet goes on with batches of rows made of `xlsx_cell`s.

    XlsxWriter cannot stream, and takes microseconds a cell. It writes everything but those rows.
    """
    buffer = io.BytesIO()
    write_xlsx(buffer, sheets)
    book, first = zipfile.ZipFile(buffer), "xl/worksheets/sheet1.xml"
    head, end, tail = re.sub(rb"<dimension [^>]*>", b"", book.read(first)).partition(b"</sheetData>")
    rows = ("".join([f"<row>{''.join(row)}</row>" for row in batch]).encode() for batch in more_rows)
    return zip_chunks(
        (name, chain([head], rows, [end, tail]) if name == first else [book.read(name)]) for name in book.namelist()
    )


class _Outlet(io.RawIOBase):
    """Collects what is written to it. It cannot seek, so a ZIP is written strictly forwards."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self.pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        pieces, self.pieces = self.pieces, []
        return b"".join(pieces)


def zip_chunks(members: Iterable[tuple[str, Iterable[bytes]]], *, zip64: bool = False) -> Iterator[bytes]:
    """A ZIP in pieces, from its members' names and pieces. `zip64` allows members of over 2 GB, but upsets Excel."""
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in members:
            with archive.open(name, "w", force_zip64=zip64) as member:
                for piece in pieces:
                    member.write(piece)
                    yield outlet.drain()
    yield outlet.drain()

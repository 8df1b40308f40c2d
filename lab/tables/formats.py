"""Bytes to a grid of text, for each kind of file. Where the header lies is `reading`'s business."""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from lab.errors import InputError
from lab.tables.columns import Codes, Column, encode, places_of
from lab.tables.spelling import clean, quoted
from lab.tables.table import Table, name_key

MAX_BYTES = 1_000_000_000  # Also after unpacking.
MAX_JSON_BYTES = 200_000_000  # Parsed, JSON takes several times its size.
MAX_COLUMNS = 16_384
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 30_000_000  # A sheet is held whole, at about 100 bytes a cell.
TOP_ROWS = 100  # The header is looked for among these.
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".xlsx", ".xlsm", ".xls", ".ods")

_CHUNK_CELLS = 2_000_000
_SEP_LINE = re.compile(r'"?sep=(.)"?\s*[\r\n]', re.IGNORECASE)
_LONE_DECIMALS = re.compile(r"[^,\n]+(?:\r?\n(?:-?\d+(?:,\d+)?)?)+")
_JSON_START = re.compile(r'\s*(?:\[\s*[{\]]|\{\s*")')


@dataclass(frozen=True)
class Grid:
    table: Table
    has_names: bool = False  # JSON names its columns; elsewhere the header is still one of the rows.
    widths: Sequence[int] = ()  # Of delimited text: how many fields each of the top rows has,
    last_width: int | None = None  # and the last row, if no line end follows it.


def read_grid(data: bytes, name: str, *, encoding: str | None, sheet: str | None, expect: Sequence[str]) -> Grid:
    """The content says what kind of file it is, since `.xls` files are often text and `.csv` files workbooks."""
    if data.startswith(b"PK\x03\x04"):
        member = _unpack(data, name)
        if member is not None:
            return read_grid(member, name, encoding=encoding, sheet=sheet, expect=expect)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(data, name, sheet, expect)
    encoding = encoding or _detect_encoding(data, name)
    try:
        with _open_text(data, encoding) as stream:
            start = stream.read(200_000).lstrip("\ufeff")
        is_json = _JSON_START.match(start) or name.lower().endswith((".json", ".jsonl"))
        if is_json:
            refuse_size(f"{name}, which is JSON,", len(data), MAX_JSON_BYTES)
        grid = _read_json(data.decode(encoding), name) if is_json else _read_delimited(data, name, encoding, start)
    except LookupError:
        raise InputError(f"{quoted(encoding)} is not an encoding. Try utf-8, utf-16 or windows-1252.") from None
    except UnicodeError:
        raise InputError(f"{name} is not in {encoding}. Name its encoding, or save it as CSV UTF-8.") from None
    return replace(grid, table=replace(grid.table, encoding=encoding))


def refuse_size(name: str, size: int, limit: int | None = None) -> None:
    if size > (limit := limit or MAX_BYTES):
        raise InputError(f"{name} holds {size / 1e6:,.0f} MB; the limit is {limit / 1e6:,.0f} MB. Split it.")


def _refuse_shape(name: str, height: int, width: int, limit: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has {width:,} columns; the limit is {MAX_COLUMNS:,}. Remove some.")
    if height * width > limit:
        raise InputError(f"{name} spans more than {limit:,} cells, which is the limit. Delete unused rows or split it.")


def _table(name: str, cells: Sequence[tuple[Codes, tuple[str, ...]]], separator: str = "") -> Table:
    if not cells:
        raise InputError(f"{name} is empty. Export or save it again.")
    rows = np.arange(1, len(cells[0][0]) + 1, dtype=np.int32)
    columns = (Column("", place, *column, rows, name, separator).map(clean) for place, column in enumerate(cells))
    return Table(name, tuple(columns))


def _unpack(data: bytes, name: str) -> bytes | None:
    """The one table in a ZIP, or None if the ZIP is itself a workbook."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            refuse_size(f"{name}, unpacked,", sum(member.file_size for member in archive.infolist()))
            members = archive.namelist()
            if {"[Content_Types].xml", "mimetype"} & set(members):
                _refuse_sparse_sheets(archive, name)
                return None
            tables = [
                member
                for member in members
                if member.lower().endswith(SUFFIXES)
                and not PurePosixPath(member).name.lower().startswith((".", "readme"))
            ]
            if len(tables) != 1:
                held = ", ".join(map(quoted, tables[:5])) or "none"
                raise InputError(f"{name} must hold one table, and holds {held}. Unpack it and choose one.")
            content = archive.read(tables[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError):
        raise InputError(f"{name} is cut short, damaged or locked by a password. Save it again.") from None
    if content.startswith(b"PK\x03\x04") and not tables[0].lower().endswith((".xlsx", ".xlsm", ".ods")):
        raise InputError(f"{name} holds another ZIP. Unpack it first.")
    return content


def _refuse_sparse_sheets(archive: zipfile.ZipFile, name: str) -> None:
    """One stray cell in a sheet's far corner would have the whole rectangle allocated."""
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            with archive.open(member) as stream:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', stream.read(4096))
            if corner:
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                _refuse_shape(name, int(corner[2]), width, MAX_SHEET_CELLS)


def _read_workbook(data: bytes, name: str, wanted: str | None, expect: Sequence[str]) -> Grid:
    from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def merit(sheet: CalamineSheet) -> tuple[int, int]:
        top = ({name_key(str(cell)) for cell in row} for row in (sheet.to_python(nrows=20) if expect else ()))
        hits = max((len(row.intersection(map(name_key, expect))) for row in top), default=0)
        return hits, sheet.height * sheet.width

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = tuple(
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        )
        candidates = [each for each in names if not wanted or name_key(each) == name_key(wanted)]
        if not candidates:
            raise InputError(f"{name} has no sheet {quoted(wanted or '')}. It has {', '.join(map(quoted, names))}.")
        sheet = max((book.get_sheet_by_name(each, load_merged_cells=False) for each in candidates), key=merit)
        _refuse_shape(name, sheet.total_height, sheet.total_width, MAX_SHEET_CELLS)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        raise InputError(f"{name} cannot be opened as a spreadsheet ({error}). Save it again as xlsx or CSV.") from None
    table = _table(name, [encode(map(_as_text, column)) for column in zip(*rows, strict=True)])
    notes = (f"Of the {len(names)} sheets, {quoted(sheet.name)} was read.",) if len(candidates) > 1 else ()
    return Grid(replace(table, sheet=sheet.name, sheets=names, notes=notes))


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, list):
        items = (clean(_as_text(item)).replace("\n", " ") for item in cell)
        return "\n".join(filter(None, items))
    if isinstance(cell, dict):
        return json.dumps(cell, ensure_ascii=False, sort_keys=True)
    return "" if cell is None else str(getattr(cell, "value", cell))  # A spreadsheet's error has a value.


def _read_json(text: str, name: str) -> Grid:
    text = text.lstrip("\ufeff")
    if re.match(r"\s*\{.*\}\s*\n\s*\{", text):  # One record a line.
        text = "[" + re.sub(r"\}[ \r]*\n(?=\s*\{)", "},\n", text) + "]"
    known: dict[str, str] = {}

    def share_texts(record: dict[str, Any]) -> dict[str, Any]:
        """Lists repeat a few items millions of times, and the parser makes a new string of each."""
        for key, value in record.items():
            if type(value) is list:
                record[key] = [known.setdefault(item, item) if type(item) is str else item for item in value]
        return record

    try:
        records = json.loads(text, object_hook=share_texts)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(f"{name} nests too deeply, or has too long a number, to be a table.") from None
    if isinstance(records, dict):  # Such as {"recipes": [...]}.
        arrays = [value for value in records.values() if isinstance(value, list)]
        records = arrays[0] if len(arrays) == 1 else None
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError(f'{name} must be a list of records, such as [{{"id": 1, "cuisine": "greek"}}].')
    keys = list(dict.fromkeys(key for record in records for key in record))
    _refuse_shape(name, len(records), len(keys), MAX_SHEET_CELLS)
    table = _table(name, [encode(_as_text(record.get(key)) for record in records) for key in keys])
    columns = (
        replace(column, name=clean(key), is_list=any(isinstance(record.get(key), list) for record in records))
        for key, column in zip(keys, table.columns, strict=True)
    )
    return Grid(replace(table, columns=tuple(columns)), has_names=True)


def _detect_encoding(data: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=max(len(data), 1), encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    if found is None:
        raise InputError(f"{name} is not a table. Give a CSV, Excel or JSON file.")
    return found


def _open_text(data: bytes, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding=encoding)


def _sniff_separator(start: str) -> str:
    import clevercsv

    if declared := _SEP_LINE.match(start):
        return declared[1]
    lines = start.replace("\0", "").split("\n")
    whole = lines[: min(TOP_ROWS, max(2, len(lines) - 1))]
    sample = "\n".join(whole[: max(12, start.count("\n", 0, 20_000))])  # Sniffing takes a microsecond a character.
    if _LONE_DECIMALS.fullmatch(sample):
        return "\t"
    dialect = clevercsv.Detector().detect(sample, delimiters=",;\t|")
    return str(dialect.delimiter or ",") if dialect else ","


def _widths(lines: Iterable[str], separator: str) -> list[int]:
    return [len(row) for row in islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), TOP_ROWS)]


def _read_delimited(data: bytes, name: str, encoding: str, start: str) -> Grid:
    import pandas as pd

    if not start.strip():
        raise InputError(f"{name} is empty. Export or save it again.")
    try:
        separator = _sniff_separator(start)
        widths = _widths(io.StringIO(start), separator)
    except csv.Error:
        raise InputError(f"{name} has a quotation mark that is never closed, or is not a table.") from None
    width = max(widths) + 1  # A spare column takes a separator at the end of a row, or shows that a row is too long.
    known: list[dict[str, int]] = [{} for _ in range(width)]
    parts: list[list[Codes]] = [[] for _ in range(width)]
    height = 0
    # Only a quoted cell or UTF-16 can hold a line feed that ends no row.
    _refuse_shape(name, 1 if b'"' in data or b"\0" in data else data.count(b"\n"), width - 1, MAX_CELLS)
    stream = _open_text(data, encoding)
    try:
        for chunk in pd.read_csv(
            stream,
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=_CHUNK_CELLS // width,
        ):
            height += len(chunk)
            _refuse_shape(name, height, width - 1, MAX_CELLS)
            for place in range(width):
                codes, values = pd.factorize(chunk[place].to_numpy())
                parts[place].append(places_of(values, known[place])[codes])
    except pd.errors.ParserError as error:
        raise _parser_problem(name, str(error)) from None
    cells = [(np.concatenate(part), tuple(values)) for part, values in zip(parts, known, strict=True)]
    last_line = re.split(rb"[\r\n]", data[-200_000:])[-1].replace(b"\0", b"").decode("latin-1")
    is_open = last_line.strip() and last_line.count('"') % 2 == 0
    last_width = last_line.count(separator) + 1 if is_open else None
    return Grid(_table(name, cells, separator), widths=widths, last_width=last_width)


def _parser_problem(name: str, message: str) -> InputError:
    if row := re.search(r"fields in line (\d+)", message):
        return too_many_cells(name, int(row[1]))
    if row := re.search(r"starting at row (\d+)", message):
        return InputError(f"{name}, row {int(row[1]) + 1}: a quotation mark is never closed. Is the file cut short?")
    return InputError(f"{name} cannot be read as a table. Save it again as CSV.")


def too_many_cells(name: str, row: int) -> InputError:
    return InputError(
        f"{name}, row {row} has more cells than the header. Put quotes around text that holds a separator."
    )

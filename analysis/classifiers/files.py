"""A report as a file, and back."""

import io
import json
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from analysis.classifiers.report import FORMAT_VERSION, Report
from analysis.classifiers.summary import score_rows, sheets
from lab.errors import InputError

FORMATS = ("xlsx", "csv", "json")


def write_report(report: Report, form: str) -> bytes:
    """The workbook and the JSON hold everything; the CSV holds the scores."""
    from lab.tables.writing import csv_chunks, write_xlsx

    if form == "json":
        return json.dumps(asdict(report), allow_nan=False, ensure_ascii=False, indent=1).encode()
    if form == "csv":
        return b"".join(csv_chunks(score_rows(report)))
    write_xlsx(workbook := io.BytesIO(), sheets(report))
    return workbook.getvalue()


def parse_report(document: dict[str, Any]) -> Report:
    if document["format_version"] > FORMAT_VERSION:
        raise InputError("This report was made by a newer Brushstroke. Upgrade to open it.")
    return _ADAPTER.validate_python(document)


_ADAPTER = TypeAdapter(Report)

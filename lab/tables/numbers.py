"""Numbers as people type them, with either decimal mark."""

import math
import re
import unicodedata
from collections.abc import Sequence

from lab.tables.spelling import MISSING, fold

_PLAIN = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_GROUPED = {
    mark: re.compile(rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{mark}]\d+)?(?:[eE][+-]?\d+)?")
    for mark, group in (".,", ",.")
}
_UNGROUP = {mark: str.maketrans(mark, ".", f"{group} '’") for mark, group in (".,", ",.")}


class UnreadableError(ValueError):
    """One of the cells given cannot be read. The column turns this into a message with its row."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(reason)
        self.index = index


def readings(cell: str) -> dict[str, float]:
    """What a cell means under each decimal mark that fits it. Empty if it is no number."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    found = {
        mark: float(text.translate(_UNGROUP[mark])) for mark, pattern in _GROUPED.items() if pattern.fullmatch(text)
    }
    if _PLAIN.fullmatch(text):
        found["."] = float(text)
    return {mark: number for mark, number in found.items() if math.isfinite(number)}


def parse_numbers(cells: Sequence[str], *, separator: str) -> list[float]:
    """Read one column's distinct cells, with NaN for the missing.

    `1,234` and `1.234` can each be read in two ways, so the column's other cells decide. Semicolons between the
    fields are the sign of a locale that may group thousands with points.
    """
    if all(_PLAIN.fullmatch(cell) or not cell for cell in cells):
        plain = [float(cell or "nan") for cell in cells]
        if separator != ";" and not any(map(math.isinf, plain)):
            return plain
    options = [{".": math.nan, ",": math.nan} if fold(cell) in MISSING else readings(cell) for cell in cells]
    marks = {mark for option in options if len(option) == 1 for mark in option}
    numbers = []
    for index, (cell, option) in enumerate(zip(cells, options, strict=True)):
        if not option:
            raise UnreadableError(index, "is not a number. Correct the cell, or leave it empty")
        low, high = min(option.values()), max(option.values())
        if low == high or math.isnan(low):
            numbers.append(low)
        elif "." in cell and separator != ";" and "," not in marks:
            numbers.append(option["."])
        elif len(marks) == 1 and ("." not in cell or "." in marks or separator == ";"):
            numbers.append(option[next(iter(marks))])
        else:
            raise UnreadableError(
                index, f"could mean {low:g} or {high:g}. Remove the thousands mark, or add a 0 to the decimals"
            )
    return numbers

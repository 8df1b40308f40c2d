"""From a table's columns to features: numbers as they are, a flag for each category and for each list item."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from analysis.classifiers.features import Feature, Features, Kind
from analysis.classifiers.question import MAX_FEATURES
from lab.errors import InputError
from lab.tables import Column, Table, fold
from lab.tables.numbers import readings
from lab.tables.spelling import quoted

LARGEST_NUMBER = 1e100
_ALWAYS_IDENTIFIER = re.compile(r"(^|[\W_])(id|ID|Id|uuid|UUID)$|[a-z](Id|ID)$")
_MAYBE_IDENTIFIER = re.compile(r"(^|[\W_])(nr|no|number|num|index|idx|key|code|row)\.?$", re.IGNORECASE)
# A spreadsheet's formats: (0.5), 0.5-, $10, 12 %, 3.5 kg.
_DRESSED_NUMBER = re.compile(r"([-−(]?)([$€£¥₹₩]?) ?([-−]?\d(?:[\d.,' ]*\d)?)( ?[%$€£¥°]\w?| ?[^\W\d]{1,4}|)([-)]?)")


def name_column(column: Column) -> str:
    return column.name or f"column {column.position + 1}"


def choose_columns(table: Table, names: Sequence[str]) -> list[Column]:
    """The named columns, where `FIRST..LAST` stands for those two and all between."""
    chosen: dict[int, Column] = {}
    for name in names:
        ends = [table[end].position for end in (name.split("..", 1) if ".." in name and name not in table else [name])]
        chosen |= {column.position: column for column in table.columns if min(ends) <= column.position <= max(ends)}
    return [chosen[position] for position in sorted(chosen)]


def _is_dressed_number(value: str) -> bool:
    """The date 16.07.2021 has the pattern of one, but no reading."""
    return bool((match := _DRESSED_NUMBER.fullmatch(value)) and readings(match[3]))


def kind_of(column: Column) -> Kind:
    if column.is_list or any(value.startswith(("['", '["')) for value in column.values[:100]):
        return "list"
    sample = column.values[:500]
    dressed = len(sample) > 20 and sum(map(_is_dressed_number, sample)) > 0.9 * len(sample)
    if dressed or column.is_numeric():
        return "number"
    lists = [items for items in column.take(slice(None, None, len(column) // 5_000 + 1)).lists() if items]
    total, distinct = sum(map(len, lists)), len(set().union(*lists))
    several = sum(len(items) > 1 for items in lists)
    # Prose has commas too, but what stands between them seldom comes again.
    long_lists = total >= 3 * len(lists) and total >= 1.5 * distinct
    repeats = long_lists or (total >= 3 * distinct and distinct <= max(20, len(set(lists))))
    return "list" if several > len(lists) / 10 and repeats else "category"


def is_label(column: Column, kind: Kind) -> bool:
    """Whether the column names its rows rather than describing them: an identifier, a title, free text."""
    filled = int(column.filled().sum())
    distinct = len(column.values) - ("" in column.values)
    if kind == "list":
        return False
    if _ALWAYS_IDENTIFIER.search(column.name) and distinct > 20:
        return True
    if kind == "category":
        return distinct > max(20, filled / 5)
    if distinct < 0.9 * filled or not all(value.isdecimal() or not value for value in column.values):
        return False
    numbers = np.array([float(value) for value in column.texts() if value])
    counts_rows = filled > 1 and ((np.diff(numbers) > 0).mean() > 0.95 or np.ptp(numbers) < 1.1 * distinct)
    return bool(counts_rows or _MAYBE_IDENTIFIER.search(column.name))


def encode_column(column: Column, kind: Kind, *, alone: bool) -> Features:
    """The items of the only list column go by their own names; any other flag carries its column's."""
    name = name_column(column)
    if kind == "number":
        numbers = _undress(column).numbers()
        if (huge := np.abs(numbers) > LARGEST_NUMBER).any():
            raise column.problem(
                int(huge.argmax()), "is too large to compute with. Correct the cell, or leave it empty"
            )
        return Features.of_numbers(numbers[:, None], [Feature(name, name, kind)])
    cells = column.without_markers().lists() if kind == "list" else [(v,) if v else () for v in column.labels().texts()]
    spellings = sorted(set[str]().union(*cells), reverse=True)
    items = sorted({fold(item): item for item in reversed(spellings)}.items())
    if len(items) > MAX_FEATURES:
        raise InputError(
            f"{quoted(name)} has {len(items):,} different values; the limit is {MAX_FEATURES:,} features. "
            "Leave the column out, or merge its rare values."
        )
    place_of_key = {key: place for place, (key, _) in enumerate(items)}
    places = {spelling: place_of_key[fold(spelling)] for spelling in spellings}
    indices = np.fromiter(map(places.__getitem__, chain.from_iterable(cells)), dtype=np.int32)
    starts = np.append(0, np.cumsum([len(cell) for cell in cells]))
    flags = sparse.csr_array((np.ones(len(indices)), indices, starts), shape=(len(cells), len(items)))
    flags.sum_duplicates()
    flags.data[:] = 1
    described = [Feature(item if alone and kind == "list" else f"{name}: {item}", name, kind) for _, item in items]
    return Features.of_flags(flags, described)


def _undress(column: Column) -> Column:
    """Plain numbers for formatted ones. Mixed units stay as they are, for `numbers` to name the first."""
    if all(value[-1:].isdigit() and value[:1] not in "$€£¥₹₩" for value in column.values if value):
        return column
    matches = {value: match for value in column.values if (match := _DRESSED_NUMBER.fullmatch(value))}
    if len({(match[2], match[4].strip()) for match in matches.values()}) > 1:
        return column
    plain = {value: f"-{match[3]}" if match[1] or match[5] else match[3] for value, match in matches.items()}
    return column.map(lambda value: plain.get(value, value))

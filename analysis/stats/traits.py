"""What a long table's other columns say about each person."""

import re
from collections.abc import Set
from typing import Any

import numpy as np

from analysis.stats.outcomes import Integers
from analysis.stats.rows import (
    refuse,
)
from analysis.stats.strata import Trait
from lab.errors import InputError
from lab.tables import Column, Table
from lab.tables.table import name_key
from survey.age_bands import is_upper_limit


def _natural_order(label: str) -> tuple[Any, ...]:
    """Puts bands such as "<20", "20-29" and "70+" in their order, and other labels alphabetically."""
    number = re.search(r"\d+", label)
    return (0, int(number[0][:15]), not is_upper_limit(label), label) if number else (1, label)


def read_traits(table: Table, participant: Column, skip: Set[str]) -> dict[str, Trait]:
    """The columns that have one value a person, other than those whose keys are in `skip`."""
    traits = {}
    for column in table.columns:
        if not column.name or name_key(column.name) in skip or len(column.values) > len(participant.values) + 1:
            continue
        # NA is a missing number, but also Namibia.
        is_age = name_key(column.name) == "age"
        column = (column.without_markers() if is_age or column.is_numeric() else column).labels()
        filled, rows = column.filled(), np.full(len(participant.values), -1)
        rows[participant.codes[filled][::-1]] = np.flatnonzero(filled)[::-1]
        differs = filled & (column.codes != column.codes[rows][participant.codes])
        if is_age:
            refuse(column, differs, "is not this participant's age on an earlier row. Give each person their own id")
        if not differs.any():
            traits["age" if is_age else column.name] = _trait(column, rows)
    return traits


def _trait(column: Column, rows: Integers) -> Trait:
    try:
        return Trait.of_numbers(column.name, np.where(rows >= 0, column.numbers()[rows], np.nan))
    except InputError:
        levels = sorted(filter(None, column.values), key=_natural_order)
        place = {level: code for code, level in enumerate(levels)}
        codes = np.array([place.get(value, -1) for value in column.values])[column.codes[rows]]
        return Trait(column.name, levels, np.where(rows >= 0, codes, -1))

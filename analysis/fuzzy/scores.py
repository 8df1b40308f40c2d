"""Cultural scores by country, and measured distances, as read from a user's table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from analysis.fuzzy.behaviours import DISTANCE, WIDEST
from analysis.fuzzy.countries import code_by_name, country_code, place_key, place_name
from analysis.fuzzy.names import listed, plain, variable_name
from analysis.fuzzy.variables import NoAnswer, Score
from lab.errors import InputError
from lab.tables import Column, Table

FORMAT = 1
MAX_CELLS = 1_000_000
_PLACE_TITLES = ("country", "country name", "nation", "place", "region", "name")
# The title of Hofstede's own codes. Many look like ISO's and mean another country: his SLV is Slovenia.
_HOFSTEDE_CODES = "ctr"


@dataclass(frozen=True)
class Scores:
    """`places` has a name for each row, or is empty. Each column has a cell for each row, None where it is missing."""

    places: Sequence[str]
    columns: Mapping[str, Sequence[Score | None]]

    @cached_property
    def text_columns(self) -> set[str]:
        return {name for name, cells in self.columns.items() if any(isinstance(cell, str) for cell in cells)}

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for index, name in enumerate(self.places):
            if name:
                rows.setdefault(place_key(name), []).append(index)
        return rows

    @cached_property
    def place_names(self) -> list[str]:
        return sorted(place_name(self.places[rows[0]]) for rows in self._rows.values())

    @cached_property
    def regions(self) -> list[str]:
        """The places that are not countries."""
        return [name for name in self.place_names if not country_code(name)]

    def numbers(self, name: str) -> tuple[float, ...]:
        if name not in self.columns or name in self.text_columns:
            numeric = [column for column in self.columns if column not in self.text_columns]
            raise InputError(f"The table has no column of numbers called “{name}”. Use {listed(numeric)}.")
        return tuple(float(cell) for cell in self.columns[name] if cell is not None)

    def levels(self, name: str) -> tuple[str, ...]:
        return tuple(sorted({str(cell) for cell in self.columns[name] if cell is not None}))

    def name_of(self, place: str) -> str:
        """One spelling for a place, however it is written."""
        rows = self._rows.get(place_key(place))
        return place_name(self.places[rows[0]] if rows else place)

    def of(self, place: str) -> dict[str, Score]:
        """The scores of a country, given by name or ISO code, or of a region, by name. A region never stands in."""
        rows = self._rows.get(place_key(place))
        if not rows:
            raise NoAnswer(f"The table of scores has no row for “{place_name(place)}”.")
        found = {name: {cells[row] for row in rows} - {None} for name, cells in self.columns.items()}
        # Where rows of one country disagree, as rows of people do, the country has no score.
        return {name: cell for name, cells in found.items() if len(cells) == 1 for cell in cells if cell is not None}

    def to_document(self) -> dict[str, Any]:
        return {"format": FORMAT, "places": list(self.places), "columns": list(self.columns.items())}

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "Scores":
        return cls(document["places"], dict(document["columns"]))


def read_variable(table: Table, title: str) -> Scores:
    """One numeric column, by its title or a usual name for it: `idv` is `Individualism`."""
    name = variable_name(title)
    column = table.column(*dict.fromkeys([title, *(other for other in table.names if variable_name(other) == name)]))
    return Scores((), {name: _numbers(column)})


def read_scores(table: Table) -> Scores:
    if len(table) * len(table.columns) > MAX_CELLS:
        raise InputError(f"{table.source} has more than {MAX_CELLS:,} cells. Keep only the columns that rules need.")
    places = _find_places(table)
    columns: dict[str, Sequence[Score | None]] = {}
    for column in table.columns:
        name = variable_name(column.name)
        if column is places or name in ("", _HOFSTEDE_CODES):
            continue
        if name in columns:
            raise InputError(f"{table.source} has two columns for {name}. Rename or remove {column.title}.")
        if column.is_numeric():
            columns[name] = _numbers(column)
        else:
            columns[name] = [plain(text) or None for text in column.without_markers().labels().texts()]
    if not any(cell is not None for cells in columns.values() for cell in cells):
        raise InputError(f"{table.source} has no scores. It needs a column for each variable, with a title above it.")
    return Scores(places.labels().texts() if places else (), columns)


def read_distances(table: Table) -> tuple[list[str], dict[str, list[float | None]]]:
    """Each row's country, and every column that could hold distances in cm, by title."""
    if len(table) * len(table.columns) > MAX_CELLS:
        raise InputError(f"{table.source} has more than {MAX_CELLS:,} cells. Keep only countries and distances.")
    places = _find_places(table)
    if places is None:
        raise InputError(f"{table.source} has no column of countries. Add one called Country, with names or ISO codes.")
    least, most = WIDEST[DISTANCE.name]
    columns = {}
    for column in table.columns:
        if column.name and column is not places and column.is_numeric():
            numbers = column.numbers()
            if least <= np.nanmedian(numbers) <= most:
                columns[table.column(column.name).name] = _numbers(column)
    if not columns:
        raise InputError(
            f"{table.source} has no column of distances in centimetres ({least:g} to {most:g}). "
            "If they are in metres or millimetres, convert them."
        )
    return places.required().labels().texts(), columns


def _numbers(column: Column) -> list[float | None]:
    numbers = column.numbers()
    if (huge := np.abs(numbers) > 1e12).any():
        raise column.problem(int(huge.argmax()), "is too large for a score. Correct it, or use a larger unit")
    return [None if math.isnan(number) else number for number in numbers.tolist()]


def _find_places(table: Table) -> Column | None:
    """The column in which most cells name a country, else one of ISO codes, else one with a title such as Country."""
    texts = [column for column in table.columns if not column.is_numeric() and plain(column.name) != _HOFSTEDE_CODES]
    for recognise, enough in ((code_by_name, 0.5), (country_code, 0.8)):
        shares = [np.mean([bool(recognise(value)) for value in column.values[:300]]) for column in texts]
        if shares and max(shares) >= enough:
            return texts[int(np.argmax(shares))]
    return next((column for title in _PLACE_TITLES for column in texts if plain(column.name) == title), None)

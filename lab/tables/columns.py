"""A column of text that knows which rows of which file it came from."""

import ast
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from lab.errors import InputError
from lab.tables.dates import parse_dates
from lab.tables.numbers import UnreadableError, parse_numbers, readings
from lab.tables.spelling import MISSING, clean, fold, quoted

if TYPE_CHECKING:
    import pandas as pd

Codes = NDArray[np.signedinteger[Any]]
Selection = NDArray[Any] | slice


def places_of(cells: Iterable[str], known: dict[str, int]) -> Codes:
    """The place of each cell's text in `known`, to which new texts are added."""
    codes = np.array([known.setdefault(cell, len(known)) for cell in cells], dtype=np.int32)
    return codes.astype(np.min_scalar_type(-len(known) - 1))


def encode(cells: Iterable[str]) -> tuple[Codes, tuple[str, ...]]:
    """Cells as a column holds them: codes, and the distinct texts."""
    known: dict[str, int] = {}
    return places_of(cells, known), tuple(known)


@dataclass(frozen=True, eq=False)
class Column:
    """Cell `i` is `values[codes[i]]`. Work is done once for each distinct text, which keeps large files quick."""

    name: str  # As in the header: it may be empty, or repeat another's.
    position: int  # From 0, as in the file.
    codes: Codes  # As narrow as they can be: widen them before arithmetic.
    values: tuple[str, ...]  # Distinct and all in use; "" is an empty cell.
    rows: NDArray[np.int32]  # The row numbers that a spreadsheet would show.
    source: str
    separator: str = ""
    is_list: bool = False  # The file held JSON arrays here; their items are on a line each.

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: int) -> str:
        return self.values[int(self.codes[index])]

    @property
    def title(self) -> str:
        """How a message names this column."""
        return f"column {self.position + 1} ({quoted(self.name) if self.name else 'no title'})"

    def problem(self, index: int, reason: str) -> InputError:
        """An error about one cell. `reason` carries on from the cell's text: "is not on the scale. Correct it"."""
        cell = quoted(self[index]) if self[index] else "the empty cell"
        return InputError(f"{self.source}, row {self.rows[index]}, {self.title}: {cell} {reason}.")

    def first(self, value: str) -> int:
        """The index of the first cell that holds one of `values`."""
        return int(np.argmax(self.codes == self.values.index(value)))

    def take(self, selection: Selection) -> Self:
        """The cells chosen by a mask, indices or a slice."""
        codes = self.codes[selection]
        used = np.zeros(len(self.values), dtype=bool)
        used[codes] = True
        if used.all():
            return replace(self, codes=codes, rows=self.rows[selection])
        values = tuple(value for value, keep in zip(self.values, used.tolist(), strict=True) if keep)
        places = (np.cumsum(used) - 1).astype(codes.dtype)
        return replace(self, codes=places[codes], values=values, rows=self.rows[selection])

    def map(self, change: Callable[[str], str]) -> Self:
        """Change every cell's text."""
        places, values = encode(map(change, self.values))
        return self if values == self.values else replace(self, codes=places[self.codes], values=values)

    def labels(self, known: Iterable[str] = ()) -> Self:
        """Read keywords: `Vase`, `vase` and `vase.` all take the spelling in `known`, or else the commonest."""
        spelling = {fold(label): label for label in known}
        for place in np.argsort(-self.counts(), kind="stable").tolist():
            spelling.setdefault(fold(self.values[place]), self.values[place])
        return self.map(lambda value: spelling[fold(value)])

    def without_markers(self) -> Self:
        """Empty the cells that say `NA`, `#NULL!` or the like. Not for country codes: NA is Namibia."""
        return self.map(lambda value: "" if fold(value) in MISSING else value)

    def required(self) -> Self:
        """This column, if no cell is empty."""
        if "" in self.values:
            raise self.problem(self.first(""), "needs a value. Fill it in, or delete the row")
        return self

    def counts(self) -> NDArray[np.intp]:
        """How many cells hold each of `values`."""
        return np.bincount(self.codes, minlength=len(self.values))

    def filled(self) -> NDArray[np.bool_]:
        mask: NDArray[np.bool_] = self.codes != (self.values.index("") if "" in self.values else -1)
        return mask

    def texts(self) -> list[str]:
        cells: list[str] = np.array(self.values, dtype=object)[self.codes].tolist()
        return cells

    def categorical(self) -> "pd.Categorical":
        """The cells for pandas, with empty ones missing."""
        import pandas as pd

        cells = pd.Categorical.from_codes(self.codes, pd.Index(self.values, dtype=object))
        return cells.remove_categories([""]) if "" in self.values else cells

    def numbers(self) -> NDArray[np.float64]:
        """NaN where a cell is empty or says `NA` or the like. Any other text is an error that names its row."""
        try:
            return np.array(parse_numbers(self.values, separator=self.separator), dtype=np.float64)[self.codes]
        except UnreadableError as error:
            raise self.problem(self.first(self.values[error.index]), str(error)) from None

    def is_numeric(self) -> bool:
        """Whether most cells that hold anything hold a number, so that the others are slips for `numbers` to name."""
        step = max(1, len(self) // 500)
        sample = [cell for cell in self.take(np.flatnonzero(self.filled())[::step]).without_markers().texts() if cell]
        return not self.is_list and sum(bool(readings(cell)) for cell in sample) > 0.75 * len(sample)

    def dates(self, *, day_first: bool | None = None) -> list[datetime | None]:
        """Naive times, in UTC where a cell gives an offset and otherwise as written."""
        try:
            moments = parse_dates(self.values, day_first=day_first)
        except UnreadableError as error:
            raise self.problem(self.first(self.values[error.index]), str(error)) from None
        return [moments[code] for code in self.codes.tolist()]

    def lists(self) -> list[tuple[str, ...]]:
        """Each cell's items: of a JSON array, of text such as `['a', 'b']`, or between `;`, `|`, lines or commas."""
        marks = "\n" if self.is_list else ";|\n,"
        mark = next((mark for mark in marks if any(mark in value for value in self.values)), "\n")
        split = [self._items(value, mark) for value in self.values]
        return [split[code] for code in self.codes.tolist()]

    def _items(self, value: str, mark: str) -> tuple[str, ...]:
        items: Sequence[str] = value.split(mark)
        if self.is_list:
            return tuple(items) if value else ()
        if value.startswith(("['", '["', "[]")):
            try:
                items = [str(item) for item in ast.literal_eval(value)]
            except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
                raise self.problem(self.first(value), "is not a whole list. Close its quotes and bracket") from None
        return tuple(filter(None, map(clean, items)))

"""Columns of equal length, found by name."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lab.errors import InputError
from lab.tables.columns import Column, Selection
from lab.tables.spelling import fold, quoted


def name_key(name: str) -> str:
    """`Object class`, `object_class` and `object-class` name one column."""
    return fold(name.replace("_", " ").replace("-", " "))


@dataclass(frozen=True, eq=False)
class Table:
    source: str  # The file's name.
    columns: tuple[Column, ...]
    encoding: str = ""  # Empty for a spreadsheet.
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # What the reader chose or passed over, as sentences to show to the user.

    def __len__(self) -> int:
        return len(self.columns[0])

    def __contains__(self, name: str) -> bool:
        return any(name_key(column.name) == name_key(name) for column in self.columns)

    def __getitem__(self, name: str) -> Column:
        return self.column(name)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def rows(self) -> NDArray[np.int32]:
        """The row number of each record, as a spreadsheet would show it."""
        return self.columns[0].rows

    def find(self, *names: str) -> Column | None:
        """The column with the first of these names that the table has, whatever its case and spacing."""
        for name in names:
            similar = [column for column in self.columns if name_key(column.name) == name_key(name)]
            matches = [column for column in similar if column.name == name.strip()] or similar
            if len(matches) > 1:
                places = " and ".join(str(column.position + 1) for column in matches)
                raise InputError(f"{self.source}: columns {places} are both called {quoted(name)}. Rename one.")
            if matches:
                return matches[0]
        return None

    def column(self, *names: str) -> Column:
        """As `find`, with an error that lists the columns if there is none."""
        found = self.find(*names)
        if found is None:
            listed = ", ".join(quoted(name, 30) for name in self.names[:40]) + (", …" if self.names[40:] else "")
            raise InputError(f"{self.source} has no column {' or '.join(map(quoted, names))}. It has {listed}.")
        return found

    def take(self, selection: Selection) -> Self:
        """The rows chosen by a mask, indices or a slice. They keep their numbers."""
        rows = self.rows[selection]
        return replace(self, columns=tuple(replace(column.take(selection), rows=rows) for column in self.columns))

"""A table of responses with one row a person, whichever tool wrote it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lab.errors import InputError
from lab.tables import Column, Table, fold

SOURCES = {
    "google_forms": "Google Forms",
    "qualtrics": "Qualtrics",
    "limesurvey": "LimeSurvey",
    "brushstroke": "Brushstroke",
    "wide": "a table with one row a person",
    "long": "a table with one row an answer",
}
MAX_FIELDS = 10_000
MAX_ANSWERS = 20_000_000  # People times fields.

PARTICIPANT = (
    "participant", "participant id", "participantid", "respondent", "respondent id", "response id", "subject",
    "subject id", "subj", "rater", "observer", "person", "pid", "id",
)  # fmt: skip
_YES = {"1", "1.0", "true", "yes", "y", "vero", "wahr", "vrai", "verdadero", "verdadeiro", "waar", "истина"}
_NO = {"", "0", "0.0", "false", "no", "n", "falso", "falsch", "faux", "onwaar", "ложь"}


@dataclass(frozen=True)
class Shown:
    """A picture, as far as the file describes it."""

    name: str
    group: str = ""


@dataclass(frozen=True)
class Field:
    """What each person gave for one question. In a long table it is gathered from many rows."""

    title: str
    cells: Column
    tag: str = ""  # The tool's short name for it.
    left_out: str = ""  # Why this is not an answer to import, if the tool's layout tells.
    # A long table also says what was asked about what.
    kind: str = ""
    section: str = ""
    trial: str = ""
    question: str = ""
    shown: tuple[Shown, ...] = ()
    object_class: str = ""
    left: Column | None = None
    order: Column | None = None
    ms: Column | None = None


@dataclass(frozen=True)
class Responses:
    """Every column here has one cell a person."""

    source: str
    table: Table
    rows: NDArray[np.int32]  # Where each person's answers begin.
    fields: tuple[Field, ...]
    ids: Column | None = None
    started: Column | None = None
    finished: Column | None = None
    zone: str = ""  # Of those two, where the file names one that can be trusted.
    day_first: bool | None = None
    complete: NDArray[np.bool_] | None = None  # The tool's own word on who finished.
    excluded: tuple[str, ...] = ()  # For each person the reason, or "". Test responses come in excluded.
    condition: Column | None = None
    language: Column | None = None
    sample: str = ""  # Brushstroke's exports say whether their people are simulated,
    design: str = ""  # and carry the fingerprint of their study's definition.

    def __len__(self) -> int:
        return len(self.rows)

    def __post_init__(self) -> None:
        refuse_shape(self.table.source, len(self), len(self.fields))
        if self.ids is not None and len(self.ids.required().values) < len(self):
            first, again = np.flatnonzero(self.ids.codes == np.argmax(self.ids.counts() > 1))[:2].tolist()
            raise self.ids.problem(again, f"is also the id in row {self.ids.rows[first]}. Give each person one row")


def refuse_shape(name: str, people: int, fields: int) -> None:
    if not people:
        raise InputError(f"{name} has its header rows and no responses below them.")
    if fields > MAX_FIELDS or people * fields > MAX_ANSWERS:
        raise InputError(
            f"{name} has {people:,} people and {fields:,} questions. The limits are {MAX_FIELDS:,} questions and "
            f"{MAX_ANSWERS:,} people times questions. Import it in parts."
        )


def truths(column: Column) -> NDArray[np.bool_]:
    """A yes-or-no column, in codes or as a spreadsheet translates TRUE and FALSE."""
    for value in column.values:
        if fold(value) not in _YES | _NO:
            raise column.problem(column.first(value), "is neither true nor false. Write 1 or 0")
    return np.array([fold(value) in _YES for value in column.values])[column.codes]


def fields_of(columns: Iterable[Column], left_out: dict[int, str]) -> tuple[Field, ...]:
    """One field a column. `left_out` gives reasons by position."""
    return tuple(Field(column.name, column, left_out=left_out.get(column.position, "")) for column in columns)


def renamed(table: Table, names: Iterable[str]) -> Table:
    columns = (replace(column, name=name) for column, name in zip(table.columns, names, strict=True))
    return replace(table, columns=tuple(columns))

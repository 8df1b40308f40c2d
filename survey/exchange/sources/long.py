"""Tables with one row an answer: ratings, pairs, both, or Brushstroke's own long export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.tables import Column, Table
from lab.tables.columns import encode
from survey.exchange.names import RENAMED
from survey.exchange.sources.plain import describe_people
from survey.exchange.sources.responses import PARTICIPANT, Field, Responses, Shown, refuse_shape

ROLES = {
    "value": ("value", "rating", "answer", "response", "score"),
    "winner": ("winner", "chosen", "choice"),
    "question": ("question",),
    "stimulus": ("stimulus", "picture", "image"),
    "item": ("item", "variable"),
    "kind": ("kind",),
    "section": ("section",),
    "trial": ("trial",),
    "object_class": ("object_class", "class", "scene"),
    "group": ("group",),
    "first": ("left", "a"),
    "second": ("right", "b"),
    "first_group": ("left_group", "a_group"),
    "second_group": ("right_group", "b_group"),
    "sides_known": ("sides_known",),
    "order": ("order",),
    "ms": ("ms", "rt_ms"),
}
KEYWORDS = (
    "question",
    "section",
    "object_class",
    "group",
    "first_group",
    "second_group",
    "stimulus",
    "first",
    "second",
)
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Answers:
    """The table's columns by role. A role that the table lacks is a column of empty cells."""

    columns: dict[str, Column]
    has_sides: bool

    def __getitem__(self, role: str) -> Column:
        return self.columns[role]


def read(table: Table) -> Responses | None:
    ids = table.find(*PARTICIPANT)
    found = {role: column for role, names in ROLES.items() if (column := table.find(*names)) is not None}
    has_ratings = "value" in found and found.keys() & {"question", "stimulus", "item"}
    has_pairs = {"first", "second"} <= found.keys() and found.keys() & {"winner", "value"}
    if ids is None or not (has_ratings or has_pairs):
        return None
    is_own = "export_format" in table
    if is_own and "kind" not in found:
        return None
    if not is_own:
        found = {role: column for role, column in found.items() if role != "kind"}
        found |= {role: found[role].without_markers().labels() for role in KEYWORDS if role in found}
    blank = replace(ids, codes=np.zeros(len(ids), np.int8), values=("",))
    answers = Answers({role: found.get(role, blank) for role in ROLES}, has_sides="left" in table)

    person = ids.required().codes.astype(np.intp)
    firsts = np.unique(person, return_index=True)[1]
    fields = tuple(_fields(answers, ids, person, is_own=is_own))
    used = {column.position for column in found.values()}
    others = [column for column in table.columns if column.position not in used]
    if is_own:  # Its columns of ages and the like repeat rows of the same file.
        others = [column for column in others if column.position <= table["export_format"].position]
    steady, varying = [], []
    for column in others:
        settled = _of_person(column, person, firsts)
        if settled is None:
            reason = "Differs between one person's rows, so it does not describe the person."
            varying.append(Field(column.name, column.take(firsts), left_out=reason))
        else:
            steady.append(settled)
    return describe_people(replace(table, columns=tuple(steady)), "long", (*varying, *fields))


def _of_person(column: Column, person: Indices, firsts: Indices) -> Column | None:
    """Each person's value, if no person has two. It may be written on every row of theirs, or only on some."""
    if not np.array_equal(column.codes[firsts][person], column.codes):
        column = column.labels()
        filled = np.flatnonzero(column.filled())
        firsts = firsts.copy()
        people, places = np.unique(person[filled], return_index=True)
        firsts[people] = filled[places]
        differs = filled[column.codes[firsts][person[filled]] != column.codes[filled]]
        if len(differs):
            # Where nearly everyone has a single value, the exception is a slip.
            if len(np.unique(person[differs])) * 10 < len(firsts):
                at = int(differs[0])
                row = column.rows[firsts[person[at]]]
                raise column.problem(at, f"differs from this person's row {row}. Make the two agree")
            return None
    return column.take(firsts)


def _number(*parts: NDArray[Any]) -> Indices:
    """Number the distinct combinations of codes in order of appearance."""
    import pandas as pd

    numbers = np.zeros(len(parts[0]), dtype=np.intp)
    for part in parts:
        if part.any():
            numbers = pd.factorize(numbers * (int(part.max()) + 1) + part)[0]
    return numbers


def _earlier_alike(numbers: Indices) -> Indices:
    """For each row, how many rows above it have the same number."""
    order = np.argsort(numbers, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(order)) - np.searchsorted(numbers[order], numbers[order])
    return counts


def _fields(answers: Answers, ids: Column, person: Indices, *, is_own: bool) -> Iterator[Field]:
    item = _number(answers["item"].codes) if is_own else _items(answers, person)
    people, count = len(ids.values), int(item.max()) + 1
    refuse_shape(ids.source, people, count)
    at = np.full((count, people), -1, dtype=np.int32)
    indices = np.arange(len(item), dtype=np.int32)
    at[item, person] = indices
    if len(again := np.flatnonzero(at[item, person] != indices)):
        earlier, later = sorted((int(again[0]), int(at[item[again[0]], person[again[0]]])))
        raise ids.problem(later, f"answered the same question in row {ids.rows[earlier]}. Delete one of the two rows")
    for rows in at:
        yield _field(answers, rows)


def _items(answers: Answers, person: Indices) -> Indices:
    """Which question about which pictures each row answers. A pair is the same whichever way round it was shown."""
    places, _ = encode(answers["first"].values + answers["second"].values)
    first = places[answers["first"].codes].astype(np.intp)
    second = places[len(answers["first"].values) :][answers["second"].codes].astype(np.intp)
    is_pair = answers["first"].filled() | answers["second"].filled()
    asked = (answers[role].codes for role in ("section", "question", "item", "stimulus"))
    item = _number(
        *asked, np.minimum(first, second), np.maximum(first, second), answers["object_class"].codes * is_pair
    )
    # People may judge one pair several times; they may not rate one picture twice.
    return _number(item, _earlier_alike(_number(item, person)) * is_pair) if is_pair.any() else item


def _gather(column: Column, at: NDArray[np.int32]) -> Column:
    """The column's cells at these indices, with an empty cell for -1."""
    values = column.values if "" in column.values else (*column.values, "")
    codes = np.where(at < 0, np.int32(values.index("")), column.codes[at])
    return replace(column, codes=codes, values=values, rows=column.rows[at]).take(slice(None))


def _same(column: Column, rows: NDArray[np.int32]) -> str:
    """What all these rows say about their picture."""
    filled = rows[column.codes[rows] != (column.values.index("") if "" in column.values else -1)]
    if len(differs := filled[column.codes[filled] != column.codes[filled[:1]]]):
        raise column.problem(int(differs[0]), f"differs from row {column.rows[filled[0]]}, for the same picture")
    return column[int(filled[0])] if len(filled) else ""


def _field(answers: Answers, at: NDArray[np.int32]) -> Field:
    rows = np.sort(at[at >= 0])
    top = int(rows[0])
    said = {role: column[top] for role, column in answers.columns.items()}
    shown: Sequence[Shown] = ()
    left = None
    if said["first"] or said["second"]:
        for role in ("first", "second"):
            answers[role].take(rows).required()
        shown = sorted((Shown(said[side], said[f"{side}_group"]) for side in ("first", "second")), key=repr)
        cells = _gather(answers["winner" if any(answers["winner"].values) else "value"], at)
        if answers.has_sides:
            left = _gather(answers["first"], at if said["sides_known"] == "" else _with_sides(answers, at))
    else:
        cells = _gather(answers["value"], at)
        if said["stimulus"]:
            shown = [Shown(said["stimulus"], _same(answers["group"], rows))]
    question = said["question"] or said["item"] or cells.name
    about = " or ".join(picture.name for picture in shown)
    object_class = _same(answers["object_class"], rows) if shown else ""
    where = f" ({object_class})" if object_class and len(shown) == 2 else ""
    order, ms = (_gather(answers[role], at) if any(answers[role].values) else None for role in ("order", "ms"))
    return Field(
        title=said["item"] if said["kind"] else f"{question} [{about}{where}]" if shown else question,
        cells=cells,
        tag=said["item"].removesuffix(RENAMED) if said["kind"] else "",
        kind=said["kind"],
        section=said["section"],
        trial=said["trial"] if said["kind"] else "",
        question=question,
        shown=tuple(shown),
        object_class=object_class,
        left=left,
        order=order,
        ms=ms,
    )


def _with_sides(answers: Answers, at: NDArray[np.int32]) -> NDArray[np.int32]:
    known = answers["sides_known"]
    return np.where(np.array([value == "1" for value in known.values])[known.codes[at]], at, np.int32(-1))

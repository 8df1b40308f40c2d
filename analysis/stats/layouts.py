"""Long tables, one row an answer, in the three layouts that `analyze` reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

import numpy as np

from analysis.stats.answers import Answers, Item, Question, Section
from analysis.stats.classical import MAX_GROUPS
from analysis.stats.outcomes import Floats, Integers, Mask
from analysis.stats.strata import Trait
from analysis.stats.studies import NO_GROUP, SCENES
from lab.errors import InputError
from lab.tables import Column, Table
from lab.tables.table import name_key
from survey.paper_design import CLASSES, GROUPS, SCENE_GROUPS

Layout = Literal["ratings", "pairs", "full"]
COLUMNS: dict[Layout, tuple[str, ...]] = {
    "ratings": ("participant", "question", "stimulus", "group", "value"),
    "pairs": ("participant", "a", "b", "winner"),
    "full": ("participant", "section", "question", "stimulus", "group", "left", "right", "left_group", "right_group",
             "value"),
}  # fmt: skip
# Columns that describe the answer and never the person, even where they happen to be constant.
ABOUT_ANSWERS = {name_key(n) for names in (*COLUMNS.values(), ("trial", "object_class", "kind")) for n in names}
MAX_CELLS = 50_000_000  # People times items.
MAX_COMPARED = 2000  # Items in the pairs layout.
MAX_VALUE = 1e50  # So that fourth powers stay finite.


@dataclass(frozen=True, eq=False)
class LongTable:
    """Answer `i` is `values[i]`, by person `people[i]` to `items[columns[i]]`."""

    layout: Layout
    ids: Sequence[str]
    items: Sequence[Item]
    groups: dict[str, str]
    traits: dict[str, Trait]
    people: Integers
    columns: Integers
    values: Floats
    first_on_left: Floats
    origin: float

    def answered_everything(self) -> Mask:
        complete: Mask = np.bincount(self.people[~np.isnan(self.values)], minlength=len(self.ids)) == len(self.items)
        return complete

    def rarest_item(self) -> tuple[Item, int]:
        counts = np.bincount(self.columns[~np.isnan(self.values)], minlength=len(self.items))
        return self.items[int(counts.argmin())], int(counts.min())

    def answers(self, chosen: Mask) -> Answers:
        shape = (int(chosen.sum()), len(self.items))
        if shape[0] * shape[1] > MAX_CELLS:
            raise InputError(
                f"{shape[0]:,} people times {shape[1]:,} items is more than the limit of {MAX_CELLS:,}. "
                "Analyse one question at a time."
            )
        rows = chosen[self.people]
        cells = (np.cumsum(chosen) - 1)[self.people[rows]], self.columns[rows]
        values = np.full(shape, np.nan, order="F")
        values[cells] = self.values[rows]
        sides = {}
        if pairs := [column for column, item in enumerate(self.items) if item.question.is_choice]:
            left = np.full(shape, np.nan, np.float32, order="F")
            left[cells] = self.first_on_left[rows]
            sides = {column: left[:, column] for column in pairs}
        traits = {key: trait.take(chosen) for key, trait in self.traits.items()}
        return Answers(self.items, values, self.groups, traits, sides, origin=self.origin)


def layout_of(table: Table) -> Layout:
    missing = {layout: [name for name in names if name not in table] for layout, names in COLUMNS.items()}
    # A table with any of the full layout's pair columns is meant to be one, and must not pass for plain ratings.
    meant_full = "section" in table and len(missing["full"]) - len(missing["ratings"]) < 4
    candidates: list[Layout] = ["full"] if meant_full else ["ratings", "pairs"]
    layout = min(candidates, key=lambda layout: len(missing[layout]))
    if missing[layout]:
        raise InputError(
            f"{table.source} has no column {', '.join(missing[layout])}. Ratings need {', '.join(COLUMNS['ratings'])}; "
            f"pairs need {', '.join(COLUMNS['pairs'])}; the paper's layout needs {', '.join(COLUMNS['full'])}."
        )
    return layout


def _combinations(*codes: Integers) -> tuple[Integers, Integers]:
    """The first row with each distinct combination of codes, and every row's combination."""
    combined = np.zeros(len(codes[0]), np.int64)
    for each in codes:
        size = int(each.max(initial=0)) + 1
        if int(combined.max(initial=0)) * size > 2**61:
            combined = np.unique(combined, return_inverse=True)[1]
        combined = combined * size + each
    _, first, inverse = np.unique(combined, return_index=True, return_inverse=True)
    return first, inverse


def _together(*columns: Column, known: Sequence[str] = ()) -> list[Column]:
    """The columns coded alike, so that their cells can be compared."""
    places: dict[str, int] = {}
    codes = [np.array([places.setdefault(v, len(places)) for v in c.values], np.int32)[c.codes] for c in columns]
    joined = replace(columns[0], codes=np.concatenate(codes), values=tuple(places)).labels(known)
    parts = np.split(joined.codes, len(columns))
    return [replace(c, codes=part, values=joined.values) for c, part in zip(columns, parts, strict=True)]


def _refuse(column: Column, wrong: Mask, reason: str) -> None:
    if wrong.any():
        raise column.problem(int(wrong.argmax()), reason)


def _optional(table: Table, name: str, known: Sequence[str] = ()) -> Column:
    found = table.find(name)
    return found.without_markers().labels(known) if found else table["participant"].map(lambda _: "")


def _group(table: Table, name: str) -> Column:
    """In Brushstroke's own export, which has a column "kind", a picture may be in no group."""
    return table[name].map(lambda group: group or NO_GROUP) if "kind" in table else table[name].required()


def _shifted(column: Column) -> tuple[Floats, float]:
    """The numbers less an origin. As written, 1000000000000.4 has digits that a float's arithmetic would lose."""
    numbers = column.numbers()
    _refuse(column, np.abs(numbers) > MAX_VALUE, "is too large to be a rating. Correct it")
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if len(distinct) < 2 or np.abs(distinct).max() < 1000 * np.ptp(distinct):
        return numbers, 0.0
    exact = [Decimal(repr(number)) for number in distinct.tolist()]
    shifted = np.array([*(float(number - exact[0]) for number in exact), np.nan])
    return shifted[np.searchsorted(distinct, numbers)], float(distinct[0])


@dataclass(frozen=True)
class _Rows:
    """Rows of one kind. Each refers to an item by its place in `items`."""

    rows: Mask
    items: list[Item]
    columns: Integers
    values: Floats
    first_on_left: Floats
    origin: float = 0.0


def _questions(table: Table) -> Column:
    """As on the dashboard, a question that two sections share is named after both."""
    question, part = table["question"].labels(["european", "like", "realistic"]).required(), _optional(table, "section")
    first, inverse = _combinations(question.codes, part.codes)
    names = [question[row] for row in first]
    keys = tuple(n if names.count(n) == 1 else f"{part[row]}.{n}" for n, row in zip(names, first, strict=True))
    return replace(question, codes=inverse, values=keys)


def _ratings(whole: Table, rows: Mask, known: Sequence[str]) -> _Rows:
    table = whole.take(rows)
    question, stimulus = _questions(table), table["stimulus"].labels().required()
    group, object_class = _group(table, "group").labels(known), _optional(table, "object_class", CLASSES)
    values, origin = _shifted(table["value"])
    questions = []
    for code, key in enumerate(question.values):
        given = values[(question.codes == code) & ~np.isnan(values)]
        low, high = (float(given.min()), float(given.max())) if len(given) else (1.0, 5.0)
        # A file does not state its scale. The paper's is taken if the answers fit it.
        low, high = (1, 5) if known and low >= 1 and high <= 5 else (low, high if high > low else low + 1)
        questions.append(Question("ratings", key, key, low, high))
    first, columns = _combinations(question.codes, stimulus.codes, group.codes, object_class.codes)
    # Some files number the pictures afresh in each group or class.
    reused = len(_combinations(stimulus.codes[first], group.codes[first], object_class.codes[first])[0])
    named = (stimulus,) if reused == len(stimulus.values) else (object_class, group, stimulus)
    items = [
        Item(questions[question.codes[i]], (" ".join(c[i] for c in named).strip(),), (group[i],), object_class[i])
        for i in first.tolist()
    ]
    return _Rows(rows, items, columns, values, np.full(len(table), np.nan), origin)


def _choices(
    rows: Mask, questions: Sequence[Question], keys: Sequence[Column], pictures: Sequence[Column],
    groups: Sequence[Column], left_won: Floats,
) -> _Rows:  # fmt: skip
    """`keys` are the question, the class, and whatever else tells two showings of a pair apart."""
    left, right = pictures
    alphabetical = np.argsort(np.argsort(np.array(left.values, dtype=object)))
    turned = alphabetical[left.codes] > alphabetical[right.codes]
    sides = [np.where(turned, b.codes, a.codes) for pair in (pictures, groups) for a, b in (pair, pair[::-1])]
    first, columns = _combinations(*(key.codes for key in keys), *sides)
    items = []
    for i in first.tolist():
        step = -1 if turned[i] else 1
        shown, of = (tuple(column[i] for column in pair[::step]) for pair in (pictures, groups))
        items.append(Item(questions[keys[0].codes[i]], shown, of, keys[1][i]))
    return _Rows(rows, items, columns, np.where(turned, 1 - left_won, left_won), 1.0 - turned)


def _left_won(winner: Column, left: Column, right: Column) -> Floats:
    _refuse(right, left.codes == right.codes, "is on both sides, so the row does not say which was chosen. Correct it")
    won_left, won_right = winner.codes == left.codes, winner.codes == right.codes
    _refuse(winner, winner.filled() & ~won_left & ~won_right, "is neither of the two that were compared. Correct it")
    return np.where(winner.filled(), won_left, np.nan)


def _paper_pairs(whole: Table, rows: Mask, section: Section, known: Sequence[str]) -> _Rows:
    table = whole.take(rows)
    pictures = [table["left"].required(), table["right"].required()]
    groups = [_group(table, "left_group"), _group(table, "right_group")]
    if winner := table.find("winner"):
        *pictures, winner = _together(*pictures, winner.without_markers())
        groups, left_won = _together(*groups, known=known), _left_won(winner, *pictures)
    else:
        *groups, winner = _together(*groups, table["value"].without_markers(), known=known)
        pictures, left_won = _together(*pictures), _left_won(winner, *groups)
    question = _questions(table)
    keys = [question, _optional(table, "object_class", CLASSES), _optional(table, "trial")]
    return _choices(rows, [Question(section, key, key) for key in question.values], keys, pictures, groups, left_won)


def _plain_pairs(table: Table) -> _Rows:
    a, b, winner = table["a"].required(), table["b"].required(), table["winner"]
    names = {*a.values, *b.values}
    markers = set(winner.values) - set(winner.without_markers().values) - names
    a, b, winner = _together(a, b, winner.map(lambda name: "" if name in markers else name))
    if len(a.values) > MAX_COMPARED:
        raise InputError(f"{table.source} compares more than {MAX_COMPARED:,} items, which is the limit.")
    # A person may meet a pair many times. Each meeting gets a column.
    pair = np.minimum(a.codes, b.codes), np.maximum(a.codes, b.codes)
    meetings = _combinations(table["participant"].codes, *pair)[1]
    order = np.argsort(meetings, kind="stable")
    repeat = np.empty(len(table), np.int64)
    repeat[order] = np.arange(len(table)) - np.searchsorted(meetings[order], meetings[order])
    blank = a.map(lambda _: "")
    keys = [blank, blank, replace(blank, codes=repeat)]
    question = Question("pairs", "choice", "Which was chosen")
    return _choices(np.ones(len(table), bool), [question], keys, [a, b], [a, b], _left_won(winner, a, b))


def _paper_rows(table: Table, known: Sequence[str]) -> list[_Rows]:
    def among(column: Column, *names: str) -> Mask:
        return np.isin(column.codes, [code for code, value in enumerate(column.values) if name_key(value) in names])

    scenes, kind = among(table["section"], *SCENES), table.find("kind") or table["section"]
    ratings, pairs = among(kind, "rating", "ratings"), among(kind, "pair", "pairs", *SCENES)
    if "kind" not in table:
        _refuse(kind, ~ratings & ~pairs, "is not rating, pair or scene. Correct it")
    parts = [_ratings(table, ratings, known)] if ratings.any() else []
    sections: dict[Section, Mask] = {"pairs": pairs & ~scenes, "scenes": pairs & scenes}
    return parts + [_paper_pairs(table, rows, section, known) for section, rows in sections.items() if rows.any()]


def natural_order(label: str) -> tuple[Any, ...]:
    """Puts bands such as "<20", "20-29" and "70+" in their order, and other labels alphabetically."""
    number = re.search(r"\d+", label)
    return (0, int(number[0][:15]), not is_upper_limit(label), label) if number else (1, label)


def is_upper_limit(label: str) -> bool:
    return label.casefold().startswith(("<", "under", "less", "below", "younger"))


def _traits(table: Table, participant: Column) -> dict[str, Trait]:
    """The other columns that have one value a person."""
    traits = {}
    for column in table.columns:
        if (
            not column.name
            or name_key(column.name) in ABOUT_ANSWERS
            or len(column.values) > len(participant.values) + 1
        ):
            continue
        # NA is a missing number, but also Namibia.
        is_age = name_key(column.name) == "age"
        column = (column.without_markers() if is_age or column.is_numeric() else column).labels()
        filled, rows = column.filled(), np.full(len(participant.values), -1)
        rows[participant.codes[filled][::-1]] = np.flatnonzero(filled)[::-1]
        differs = filled & (column.codes != column.codes[rows][participant.codes])
        if is_age:
            _refuse(column, differs, "is not this participant's age on an earlier row. Give each person their own id")
        if not differs.any():
            traits["age" if is_age else column.name] = _trait(column, rows)
    return traits


def _trait(column: Column, rows: Integers) -> Trait:
    try:
        return Trait.of_numbers(column.name, np.where(rows >= 0, column.numbers()[rows], np.nan))
    except InputError:
        levels = sorted(filter(None, column.values), key=natural_order)
        place = {level: code for code, level in enumerate(levels)}
        codes = np.array([place.get(value, -1) for value in column.values])[column.codes[rows]]
        return Trait(column.name, levels, np.where(rows >= 0, codes, -1))


def read_long(table: Table) -> LongTable:
    layout, participant = layout_of(table), table["participant"].required()
    known = [*GROUPS, *SCENE_GROUPS] if layout == "full" else []
    if layout == "full":
        parts = _paper_rows(table, known)
    else:
        parts = [_ratings(table, np.ones(len(table), bool), known) if layout == "ratings" else _plain_pairs(table)]
    if not parts:
        raise InputError(f"{table.source} holds no ratings and no pairs.")

    # Sorted, so that the order of the rows has no part in any result.
    items = [item for part in parts for item in part.items]
    classes = {name: place for place, name in enumerate(CLASSES)}
    keys = [(i.question.key, classes.get(i.object_class, len(classes)), i.object_class, i.pictures) for i in items]
    order = sorted(range(len(items)), key=keys.__getitem__)
    starts = np.cumsum([0, *(len(part.items) for part in parts)])
    columns = np.argsort(order)[np.concatenate([part.columns + at for part, at in zip(parts, starts, strict=False)])]
    rows = np.concatenate([np.flatnonzero(part.rows) for part in parts])
    people = participant.codes[rows].astype(np.int64)
    first, cell = _combinations(people, columns)
    if len(first) < len(rows):
        again = int((first[cell] != np.arange(len(rows))).argmax())
        earlier = table.rows[rows[first[cell[again]]]]
        raise participant.problem(int(rows[again]), f"has answered this already, on row {earlier}. Keep one of the two")

    names = {group for item in items for group in item.groups}
    if layout != "pairs" and len(names) > MAX_GROUPS:
        raise InputError(f"{table.source} has {len(names):,} groups, and the limit is {MAX_GROUPS}. Check “group”.")
    groups = [*(name for name in known if name in names), *sorted(names.difference(known))]
    return LongTable(
        layout=layout,
        ids=participant.values,
        items=[items[place] for place in order],
        groups={name: GROUPS.get(name, name) if known else name for name in groups},
        traits=_traits(table, participant),
        people=people,
        columns=columns,
        values=np.concatenate([part.values for part in parts]),
        first_on_left=np.concatenate([part.first_on_left for part in parts]),
        origin=parts[0].origin,
    )

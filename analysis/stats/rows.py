"""From a long table's rows to items and values: ratings, plain pairs and the paper's pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from analysis.stats.answers import Item, Question, Section
from analysis.stats.outcomes import Floats, Integers, Mask
from analysis.stats.studies import NO_GROUP, SCENES
from lab.errors import InputError
from lab.tables import Column, Table
from lab.tables.table import name_key
from survey.paper_design import CLASSES

MAX_COMPARED = 2000  # Items in the pairs layout.
MAX_VALUE = 1e50  # So that fourth powers stay finite.


def number_combinations(*codes: Integers) -> tuple[Integers, Integers]:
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


def refuse(column: Column, wrong: Mask, reason: str) -> None:
    """Names the first of the `wrong` rows, if there is one."""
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
    refuse(column, np.abs(numbers) > MAX_VALUE, "is too large to be a rating. Correct it")
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if len(distinct) < 2 or np.abs(distinct).max() < 1000 * np.ptp(distinct):
        return numbers, 0.0
    exact = [Decimal(repr(number)) for number in distinct.tolist()]
    shifted = np.array([*(float(number - exact[0]) for number in exact), np.nan])
    return shifted[np.searchsorted(distinct, numbers)], float(distinct[0])


@dataclass(frozen=True)
class Rows:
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
    first, inverse = number_combinations(question.codes, part.codes)
    names = [question[row] for row in first]
    keys = tuple(n if names.count(n) == 1 else f"{part[row]}.{n}" for n, row in zip(names, first, strict=True))
    return replace(question, codes=inverse, values=keys)


def read_ratings(whole: Table, rows: Mask, known: Sequence[str]) -> Rows:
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
    first, columns = number_combinations(question.codes, stimulus.codes, group.codes, object_class.codes)
    # Some files number the pictures afresh in each group or class.
    reused = len(number_combinations(stimulus.codes[first], group.codes[first], object_class.codes[first])[0])
    named = (stimulus,) if reused == len(stimulus.values) else (object_class, group, stimulus)
    items = [
        Item(questions[question.codes[i]], (" ".join(c[i] for c in named).strip(),), (group[i],), object_class[i])
        for i in first.tolist()
    ]
    return Rows(rows, items, columns, values, np.full(len(table), np.nan), origin)


def _choices(
    rows: Mask, questions: Sequence[Question], keys: Sequence[Column], pictures: Sequence[Column],
    groups: Sequence[Column], left_won: Floats,
) -> Rows:  # fmt: skip
    """`keys` are the question, the class, and whatever else tells two showings of a pair apart."""
    left, right = pictures
    alphabetical = np.argsort(np.argsort(np.array(left.values, dtype=object)))
    turned = alphabetical[left.codes] > alphabetical[right.codes]
    sides = [np.where(turned, b.codes, a.codes) for pair in (pictures, groups) for a, b in (pair, pair[::-1])]
    first, columns = number_combinations(*(key.codes for key in keys), *sides)
    items = []
    for i in first.tolist():
        step = -1 if turned[i] else 1
        shown, of = (tuple(column[i] for column in pair[::step]) for pair in (pictures, groups))
        items.append(Item(questions[keys[0].codes[i]], shown, of, keys[1][i]))
    return Rows(rows, items, columns, np.where(turned, 1 - left_won, left_won), 1.0 - turned)


def _left_won(winner: Column, left: Column, right: Column) -> Floats:
    refuse(right, left.codes == right.codes, "is on both sides, so the row does not say which was chosen. Correct it")
    won_left, won_right = winner.codes == left.codes, winner.codes == right.codes
    refuse(winner, winner.filled() & ~won_left & ~won_right, "is neither of the two that were compared. Correct it")
    return np.where(winner.filled(), won_left, np.nan)


def _paper_pairs(whole: Table, rows: Mask, section: Section, known: Sequence[str]) -> Rows:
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


def read_pairs(table: Table) -> Rows:
    a, b, winner = table["a"].required(), table["b"].required(), table["winner"]
    names = {*a.values, *b.values}
    markers = set(winner.values) - set(winner.without_markers().values) - names
    a, b, winner = _together(a, b, winner.map(lambda name: "" if name in markers else name))
    if len(a.values) > MAX_COMPARED:
        raise InputError(f"{table.source} compares more than {MAX_COMPARED:,} items, which is the limit.")
    # A person may meet a pair many times. Each meeting gets a column.
    pair = np.minimum(a.codes, b.codes), np.maximum(a.codes, b.codes)
    meetings = number_combinations(table["participant"].codes, *pair)[1]
    order = np.argsort(meetings, kind="stable")
    repeat = np.empty(len(table), np.int64)
    repeat[order] = np.arange(len(table)) - np.searchsorted(meetings[order], meetings[order])
    blank = a.map(lambda _: "")
    keys = [blank, blank, replace(blank, codes=repeat)]
    question = Question("pairs", "choice", "Which was chosen")
    return _choices(np.ones(len(table), bool), [question], keys, [a, b], [a, b], _left_won(winner, a, b))


def read_paper_rows(table: Table, known: Sequence[str]) -> list[Rows]:
    def among(column: Column, *names: str) -> Mask:
        return np.isin(column.codes, [code for code, value in enumerate(column.values) if name_key(value) in names])

    scenes, kind = among(table["section"], *SCENES), table.find("kind") or table["section"]
    ratings, pairs = among(kind, "rating", "ratings"), among(kind, "pair", "pairs", *SCENES)
    if "kind" not in table:
        refuse(kind, ~ratings & ~pairs, "is not rating, pair or scene. Correct it")
    parts = [read_ratings(table, ratings, known)] if ratings.any() else []
    sections: dict[Section, Mask] = {"pairs": pairs & ~scenes, "scenes": pairs & scenes}
    return parts + [_paper_pairs(table, rows, section, known) for section, rows in sections.items() if rows.any()]

"""Long tables, one row an answer, in the three layouts that `analyze` reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.stats.answers import Answers, Item
from analysis.stats.classical import MAX_GROUPS
from analysis.stats.outcomes import Floats, Integers, Mask
from analysis.stats.rows import number_combinations, read_pairs, read_paper_rows, read_ratings
from analysis.stats.strata import Trait
from analysis.stats.traits import read_traits
from lab.errors import InputError
from lab.tables import Table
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
                f"Analyse {'a sample of the people' if self.layout == 'pairs' else 'one question at a time'}."
            )
        rows = chosen[self.people]
        cells = (np.cumsum(chosen) - 1)[self.people[rows]], self.columns[rows]
        values = np.full(shape, np.nan, np.float32 if self.layout == "pairs" else np.float64, order="F")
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


def read_long(table: Table) -> LongTable:
    layout, participant = layout_of(table), table["participant"].required()
    known = [*GROUPS, *SCENE_GROUPS] if layout == "full" else []
    if layout == "full":
        parts = read_paper_rows(table, known)
    else:
        parts = [read_ratings(table, np.ones(len(table), bool), known) if layout == "ratings" else read_pairs(table)]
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
    first, cell = number_combinations(people, columns)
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
        traits=read_traits(table, participant, ABOUT_ANSWERS),
        people=people,
        columns=columns,
        values=np.concatenate([part.values for part in parts]),
        first_on_left=np.concatenate([part.first_on_left for part in parts]),
        origin=parts[0].origin,
    )

"""A table and a question made into what the models need: features, a target, cultures and groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.classifiers.columns import choose_columns, encode_column, is_label, kind_of, name_column
from analysis.classifiers.features import Bools, Feature, Features, Floats, Ints
from analysis.classifiers.groups import find_copies, join_groups, number_groups
from analysis.classifiers.question import MAX_FEATURES, MAX_NUMBERS, MAX_ROWS, MIN_PER_CLASS, Question
from analysis.classifiers.targets import Target, listed, mentions, target_of_column, target_of_items
from lab.errors import InputError
from lab.tables import Column, Table, fold
from lab.tables.spelling import quoted
from lab.tables.table import name_key


@dataclass(frozen=True)
class Dataset:
    source: str
    question: Question
    features: Features
    target: Bools
    target_name: str
    culture: Ints  # a place in `cultures`
    cultures: tuple[str, ...]  # the two compared, then the others from the largest
    groups: Ints
    rows: Ints  # positions in the table
    removed_items: list[str]
    notes: list[str]


def prepare_dataset(table: Table, question: Question, *, embeddings: Floats | None = None) -> Dataset:
    """With `embeddings`, one for each row of the table, those are the features and the columns are not."""
    rows, culture, cultures, target = choose_rows(table, question)
    table, in_pair = table.take(rows), culture < 2
    notes = [*table.notes, *target.notes]
    if unknown := int((in_pair & ~target.known).sum()):
        notes.append(f"Rows left out because the target is empty: {unknown:,}.")

    if embeddings is None:
        features = _encode_table(table, question, notes)
    else:
        described = [
            Feature(f"embedding {n + 1}", "picture embedding", "embedding") for n in range(embeddings.shape[1])
        ]
        features = Features.of_numbers(embeddings[rows].astype(np.float64), described)
    described_rows = (~np.isnan(features.numbers)).any(axis=1) | (features.flags.sum(axis=1) > 0)
    if any(feature.kind == "list" for feature in features.described):
        described_rows[:] = True  # an empty list is an answer
    if blank := int((in_pair & target.known & ~described_rows).sum()):
        notes.append(f"Rows left out because every feature is empty: {blank:,}.")
    features, removed = _remove_word(features, question, in_pair)

    kept = np.flatnonzero(target.known & described_rows)
    features, culture, yes = features.take(kept), culture[kept], target.yes[kept]
    _require_both_classes(cultures, culture, yes, target.name)
    pair = features.take(np.flatnonzero(culture < 2))
    if not pair.varying().any():
        raise InputError("No feature differs between rows, so there is nothing to learn from. Choose other columns.")
    if gaps := int(np.isnan(pair.numbers).sum()):
        notes.append(f"Empty number cells, filled with the median of each model's training rows: {gaps:,}.")

    groupings = [find_copies(features)]
    if repeated := int((culture < 2).sum()) - len(np.unique(groupings[0][culture < 2])):
        notes.append(f"Rows that repeat another, each kept on the same side of every split: {repeated:,}.")
    if question.group:
        groupings.append(number_groups(table[question.group])[kept])
    groups = join_groups(len(kept), groupings)
    return Dataset(
        table.source, question, features, yes, target.name, culture, cultures, groups, rows[kept], removed, notes
    )


def choose_rows(table: Table, question: Question) -> tuple[Ints, Ints, tuple[str, ...], Target]:
    """The rows in play with their cultures and target, after every check that needs no features.

    Other cultures serve the transfer map only. Those too small for it are dropped here, and with them the rows of
    totals and remarks that spreadsheets collect.
    """
    if len(table) > MAX_ROWS:
        raise InputError(f"{table.source} has {len(table):,} rows; the limit is {MAX_ROWS:,}. Give a sample of them.")
    places = [table[name].position for name in filter(None, question.roles)]
    if len(set(places)) < len(places):
        raise InputError("The culture, the target and the group must be different columns.")
    column = table[question.culture].labels()
    counts = column.counts()
    pair = [_find_culture(column, name) for name in question.cultures]
    if pair[0] == pair[1]:
        raise InputError(f"Both cultures are {quoted(column.values[pair[0]])}. Choose two different ones.")
    others = [
        code
        for code in sorted(range(len(counts)), key=lambda code: (-counts[code], fold(column.values[code])))
        if code not in pair and column.values[code] and counts[code] >= 2 * MIN_PER_CLASS
    ]
    places_of_codes = np.full(len(column.values), -1)
    places_of_codes[pair + others] = np.arange(2 + len(others))
    rows = np.flatnonzero(places_of_codes[column.codes] >= 0)
    culture, cultures = places_of_codes[column.codes[rows]], tuple(column.values[code] for code in pair + others)
    if question.target:
        target = target_of_column(table[question.target].take(rows), question.yes, culture < 2)
    else:
        target = target_of_items(table[question.items].take(rows), question.contains, culture < 2)
    _require_both_classes(cultures, culture[target.known], target.yes[target.known], target.name)
    return rows, culture, cultures, target


def _find_culture(column: Column, name: str) -> int:
    for key in (fold, name_key):
        for code, value in enumerate(column.values):
            if value and key(value) == key(name):
                return code
    held = listed((value for code in np.argsort(-column.counts(), kind="stable") if (value := column.values[code])), 25)
    raise InputError(f"The column {quoted(column.name)} has no culture {quoted(name)}. It has {held or 'no values'}.")


def _require_both_classes(cultures: Sequence[str], culture: Ints, target: Bools, name: str) -> None:
    for index in (0, 1):
        no, yes = np.bincount(target[culture == index], minlength=2).tolist()
        if min(no, yes) < MIN_PER_CLASS:
            few = no + yes < 2 * MIN_PER_CLASS
            cause = "too few rows" if few else "too few rows of one class" if no and yes else "only one class"
            raise InputError(
                f"{quoted(cultures[index])} has {cause}: {yes:,} yes and {no:,} no for {quoted(name)}. "
                f"Each culture needs at least {MIN_PER_CLASS} of each. Add rows, or choose another target or culture."
            )


def _encode_table(table: Table, question: Question, notes: list[str]) -> Features:
    """Adds to `notes` the columns that it passes over."""
    taken = {table[name].position for name in (question.culture, question.target, question.group) if name}
    items = table[question.items].position if question.items else None
    columns = choose_columns(table, question.features) if question.features else list(table.columns)
    if question.features and (clashes := [name_column(column) for column in columns if column.position in taken]):
        notes.append(f"Not used as features, being the culture, the target or the group: {listed(clashes)}.")
    columns.sort(key=lambda column: fold(column.name))  # so that moving a column does not change a forest's draws
    kinds = {
        column: "list" if column.position == items else kind_of(column)
        for column in columns
        if column.position not in taken and any(column.values)
    }
    labels = [] if question.features else [column for column, kind in kinds.items() if is_label(column, kind)]
    if labels:
        notes.append(f"Not used as features, being identifiers or free text: {listed(map(name_column, labels))}.")
    for column in [] if question.group else labels:
        if (repeats := int(column.filled().sum()) - len(column.values)) > len(column) / 20:
            notes.append(
                f"{quoted(name_column(column))} repeats in {repeats:,} rows. If those show the same thing, make it the "
                "group column: otherwise each culture's own model may be tested on what it has already seen."
            )
    if (cells := len(table) * list(kinds.values()).count("number")) > MAX_NUMBERS:
        raise InputError(f"The features hold {cells:,} numbers; the limit is {MAX_NUMBERS:,}. Choose fewer columns.")
    alone = list(kinds.values()).count("list") == 1
    parts = [encode_column(column, kind, alone=alone) for column, kind in kinds.items() if column not in labels]
    if not parts:
        raise InputError(f"{table.source} has no column left to learn from. Add some, or name them as features.")
    features = Features.join(parts)
    if len(features.described) > MAX_FEATURES:
        count = len(features.described)
        raise InputError(f"The columns make {count:,} features; the limit is {MAX_FEATURES:,}. Choose fewer columns.")
    return features


def _remove_word(features: Features, question: Question, in_pair: Bools) -> tuple[Features, list[str]]:
    """Every item, category and column that mentions the target's word goes. Those of the two cultures are listed."""
    if not question.contains:
        return features, []
    own_names = (feature.name.removeprefix(f"{feature.column}: ") for feature in features.described)
    gone = mentions(question.contains, own_names)
    others = [name_key(feature.column) != name_key(question.items) for feature in features.described]
    gone |= mentions(question.contains, (feature.column for feature in features.described)) & others
    seen = np.append(np.ones(features.numbers.shape[1]), features.flags.T @ in_pair.astype(float)) > 0
    return features.select(~gone), [features.described[index].name for index in np.flatnonzero(gone & seen)]

"""Which rows train and which test. A group of rows always goes whole to one side, and to one fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analysis.classifiers.dataset import Dataset
from analysis.classifiers.features import Bools, Ints
from analysis.classifiers.question import MAX_TEST_ROWS, MIN_TRAIN_ROWS
from analysis.classifiers.report import BORROWING, OWN, Model
from lab.errors import InputError
from lab.tables.spelling import quoted

FOLDS = 10
MIN_GROUPS = 3  # of each class, on each side of a split
BORROWING_ROWS = 1_500  # own and borrowed together, unless the own rows alone come near it
ATTEMPTS = 20


@dataclass(frozen=True)
class Split:
    """Row numbers for the two cultures in turn."""

    train: tuple[Ints, Ints]  # of equal size
    halves: tuple[Ints, Ints]  # of `train`; together they are as many as one culture's
    lent: tuple[Ints, Ints]  # what the other culture may borrow; never test rows
    test: tuple[Ints, Ints]

    def rows_of(self, model: Model) -> Ints:
        if model in OWN:
            return self.train[OWN.index(model)]
        if model in BORROWING:
            own = BORROWING.index(model)
            return np.concatenate([self.train[own], self.lent[1 - own]])
        return np.concatenate(self.halves)


def split_cultures(dataset: Dataset, *, train_rows: int, random: np.random.Generator) -> Split:
    counts = np.bincount(dataset.culture)[:2]
    size = min(train_rows, training_share(int(counts.min())))
    to_lend = max(BORROWING_ROWS - size, size // 2)
    wanted = [max(size, min(to_lend, int(count) // 2)) for count in counts]
    # With large groups one draw may leave a side without a class, where another would not.
    for _ in range(ATTEMPTS):
        pools, tests = divide(dataset, dict(enumerate(wanted)), random)
        equal = min(size, *map(len, pools))
        train = [sample(pool, dataset.target, equal, random) for pool in pools]
        poor = [not (usable(dataset, train[index]) and usable(dataset, tests[index])) for index in (0, 1)]
        if any(poor) or equal < MIN_TRAIN_ROWS // 2:
            continue
        halves = [sample(train[index], dataset.target, (equal + index) // 2, random, least=5) for index in (0, 1)]
        lent = [sample(pool, dataset.target, to_lend, random) for pool in pools]
        if usable(dataset, np.concatenate(halves)):
            return Split(_pair(train), _pair(halves), _pair(lent), _pair(tests))
    index = int(np.argmax(poor))
    groups = dataset.groups[dataset.culture == index]
    raise InputError(
        f"The {len(groups):,} rows of {quoted(dataset.cultures[index])} form only {len(np.unique(groups)):,} groups "
        f"once duplicates and the group column are joined. Training and testing each need {MIN_GROUPS} groups with a "
        f"yes and {MIN_GROUPS} with a no. Add rows, or choose a group column with smaller groups."
    )


def training_share(rows: int) -> int:
    return rows * 2 // 3


def usable(dataset: Dataset, rows: Ints) -> bool:
    target, groups = dataset.target[rows], dataset.groups[rows]
    return all(len(np.unique(groups[target == answer])) >= MIN_GROUPS for answer in (False, True))


def divide(dataset: Dataset, sizes: dict[int, int], random: np.random.Generator) -> tuple[list[Ints], list[Ints]]:
    """For each culture in `sizes`, about that many training rows with its own share of yes, and its test rows."""
    members = [np.flatnonzero(dataset.culture == culture) for culture in sizes]
    rows = np.concatenate(members)
    cells = 2 * np.repeat(np.arange(len(sizes)), [len(own) for own in members]) + dataset.target[rows]
    groups = np.unique(dataset.groups[rows], return_inverse=True)[1]
    lacking = [
        count
        for own, size in zip(members, sizes.values(), strict=True)
        for count in _class_sizes(dataset.target[own], size, FOLDS)
    ]
    table = sparse.csr_array((np.ones(len(rows), dtype=int), (groups, cells)))
    starts, filled, amounts = table.indptr.tolist(), table.indices.tolist(), table.data.tolist()
    taken = np.zeros(table.shape[0], dtype=bool)
    for group in random.permutation(len(taken)).tolist():
        held = [(filled[at], amounts[at]) for at in range(starts[group], starts[group + 1])]
        # A group trains if at least half of its rows are still wanted there.
        if sum(2 * min(amount, max(lacking[cell], 0)) - amount for cell, amount in held) >= 0:
            taken[group] = True
            for cell, amount in held:
                lacking[cell] -= amount
    trains = np.zeros(len(dataset.target), dtype=bool)
    trains[rows] = taken[groups]
    tests = [sample(own[~trains[own]], dataset.target, MAX_TEST_ROWS, random, least=500) for own in members]
    return [own[trains[own]] for own in members], tests


def sample(rows: Ints, target: Bools, size: int, random: np.random.Generator, *, least: int = FOLDS) -> Ints:
    """`size` of the rows with their share of yes, but with `least` of the rarer class where there are that many."""
    if len(rows) <= size:
        return rows
    classes = (rows[~target[rows]], rows[target[rows]])
    counts = _class_sizes(target[rows], size, least)
    return np.sort(
        np.concatenate([random.permutation(own)[:count] for own, count in zip(classes, counts, strict=True)])
    )


def deal_folds(target: Bools, groups: Ints, judged: Bools, random: np.random.Generator) -> Ints:
    """A fold for each row, or -1 if its group has no judged row. Fewer than ten only if a class has fewer groups.

    Groups are dealt like cards in the order of their share of yes, so every fold gets both classes.
    """
    ids, members = np.unique(groups, return_inverse=True)
    sizes = np.bincount(members[judged], minlength=len(ids))
    dealt = random.permutation(np.flatnonzero(sizes))
    shares = np.bincount(members[judged], target[judged], len(ids))[dealt] / sizes[dealt]
    count = min(FOLDS, int((shares > 0).sum()), int((shares < 1).sum()))
    folds = np.full(len(ids), -1)
    folds[dealt[np.argsort(shares, kind="stable")]] = np.arange(len(dealt)) % count
    return folds[members]


def _class_sizes(target: Bools, size: int, least: int) -> tuple[int, int]:
    yes, least = int(target.sum()), min(least, size // 2)
    wanted = int(np.clip(round(size * yes / len(target)), least, size - least))
    wanted = int(np.clip(wanted, size - (len(target) - yes), yes))
    return size - wanted, wanted


def _pair(parts: Sequence[Ints]) -> tuple[Ints, Ints]:
    return parts[0], parts[1]

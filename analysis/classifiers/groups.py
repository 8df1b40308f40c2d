"""Rows that must stay together: those that share a value of the group column, and copies of one another."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.classifiers.features import Features, Floats, Ints
from lab.tables import Column


def find_copies(features: Features) -> Ints:
    """The same number for rows whose features are all the same, unless chance alone would make them so.

    With three yes/no columns every row has many twins, and they are not copies. To keep them on one side would
    test the models only on combinations that they have never seen.
    """
    flags, numbers = features.flags.sorted_indices(), np.nan_to_num(features.numbers + 0.0, nan=np.inf)
    first: dict[bytes, int] = {}
    keys = (
        row.tobytes() + flags.indices[start:end].tobytes()
        for row, (start, end) in zip(numbers, pairwise(flags.indptr.tolist()), strict=True)
    )
    copies = np.array([first.setdefault(key, row) for row, key in enumerate(keys)])
    return np.where(_twins_by_chance(features) < 1, copies, np.arange(len(copies)))


def _twins_by_chance(features: Features) -> Floats:
    """How many other rows each row would equal if the columns were independent. Empty cells prove nothing."""
    others = len(features.numbers) - 1

    def log_share(counts: Ints) -> Floats:
        return np.log(np.maximum(counts - 1, 0.5) / others)

    logs = np.zeros(others + 1)
    for column in features.numbers.T:
        _, members, counts = np.unique(column, return_inverse=True, return_counts=True)
        logs += np.where(np.isnan(column), 0, log_share(counts)[members])
    counts = features.flags.sum(axis=0)
    is_item = np.array([feature.kind == "list" for feature in features.described[features.numbers.shape[1] :]], bool)
    absent = log_share(others + 1 - counts) * is_item  # a list also agrees in the items that it lacks
    logs += features.flags @ (log_share(counts) - absent) + absent.sum() * (features.flags @ is_item > 0)
    return others * np.exp(logs)


def number_groups(column: Column) -> Ints:
    """A row with an empty cell is a group by itself."""
    column = column.labels()
    return np.where(column.filled(), column.codes.astype(int), len(column.values) + np.arange(len(column)))


def join_groups(rows: int, groupings: Sequence[Ints], *, links: Ints | None = None) -> Ints:
    """Rows are in one group if any chain of these groupings joins them. `links` ties each row to one more."""
    partners = [] if links is None else [links]
    for grouping in groupings:
        _, first, members = np.unique(grouping, return_index=True, return_inverse=True)
        partners.append(first[members])
    edges = (np.tile(np.arange(rows), len(partners)), np.concatenate(partners))
    graph = sparse.csr_array((np.ones(len(edges[0])), edges), shape=(rows, rows))
    return np.asarray(connected_components(graph, directed=False)[1])

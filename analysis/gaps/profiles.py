"""What the form needs to know of a table's columns to offer sensible choices."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.classifiers.columns import is_label, kind_of
from analysis.classifiers.features import Kind
from lab.tables import Table

MAX_VALUES = 250  # enough for every country
SCALE_POINTS = 12


@dataclass(frozen=True)
class Profile:
    name: str
    label: str
    kind: Kind
    is_identifier: bool
    values: list[tuple[str, int]]  # with their counts, from the commonest; none for a list or a measurement


def profile_table(table: Table, labels: Mapping[str, str] | None = None) -> list[Profile]:
    profiles = []
    for column in table.columns:
        if not (column.name and any(column.values)):
            continue
        kind, values = kind_of(column), []
        if kind == "category" or (kind == "number" and len(column.values) <= SCALE_POINTS + 1):
            merged = column.labels()
            counts = merged.counts()
            commonest = np.argsort(-counts, kind="stable")[:MAX_VALUES].tolist()
            values = [(merged.values[code], int(counts[code])) for code in commonest if merged.values[code]]
        label = (labels or {}).get(column.name, column.name)
        profiles.append(Profile(column.name, label, kind, is_label(column, kind), values))
    return profiles

"""Keeps the mapping of a monotone rule base monotone.

Mamdani inference does not: between two terms with the same conclusion, or where two variables meet, the centre of area
can step back. So where the rules only rise or only fall with a variable, the mapping is tabulated, levelled to the
nearest monotone table, and read by linear interpolation, which keeps a table's order.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.fuzzy.arithmetic import Array
from analysis.fuzzy.inference import RuleBase
from analysis.fuzzy.variables import Numeric

_MAX_CELLS = 250_000
_MAX_STEPS = 2048


def levelled(table: Array, directions: Sequence[int]) -> Array:
    """The monotone table with the smallest largest change: the mean of the envelopes from above and from below.

    `directions` has 1, -1 or 0 (left alone) for each axis. Gaps (NaN) stay gaps.
    """
    above = below = table
    for axis, direction in enumerate(directions):
        if direction:
            forth = (*[slice(None)] * axis, slice(None, None, direction))
            back = (*[slice(None)] * axis, slice(None, None, -direction))
            above = np.fmax.accumulate(above[forth], axis=axis)[forth]
            below = np.fmin.accumulate(below[back], axis=axis)[back]
    return np.where(np.isnan(table), np.nan, (above + below) / 2)


def find_directions(verdicts: Array) -> tuple[int, ...]:
    """For each variable of `RuleBase.verdicts`: 1 if the rules only rise with it, -1 if they only fall, else 0."""
    count = verdicts.ndim - 1

    def obeyed(directions: Sequence[int]) -> bool:
        return np.array_equal(levelled(verdicts, [0, *directions]), verdicts, equal_nan=True)

    covered = ~np.isnan(verdicts[0])
    conclusions = verdicts.sum(axis=0)[covered]
    if len(set(conclusions.tolist())) < 2:
        return (0,) * count
    found = []
    for axis, positions in enumerate(np.nonzero(covered)):
        # With gaps, both directions can be obeyed along every line. The overall trend then decides.
        trend = 1 if positions @ (conclusions - conclusions.mean()) > -1e-9 else -1
        alone = np.eye(count, dtype=int)[axis]
        possible = [sign for sign in (trend, -trend) if obeyed((sign * alone).tolist())]
        found.append(possible[0] if possible and verdicts.shape[axis + 1] > 1 else 0)
    return tuple(found) if obeyed(found) else (0,) * count


@dataclass(frozen=True)
class Table:
    """A levelled mapping, for one combination of the nominal variables' values."""

    values: Sequence[float]
    axes: tuple[tuple[int, float, float, int, int], ...]  # Position in a point, start, steps per unit, steps, stride.
    directions: tuple[int, ...]
    largest_change: float

    def read(self, point: Sequence[float]) -> float:
        corners = [(0, 1.0)]
        for position, start, density, steps, stride in self.axes:
            place = min(max((point[position] - start) * density, 0), steps)
            step = int(place)
            share, offset = place - step, step * stride
            shifted = []
            for index, weight in corners:
                shifted.append((index + offset, weight - weight * share))
                if share:
                    shifted.append((index + offset + stride, weight * share))
            corners = shifted
        total = 0.0
        for index, weight in corners:
            total += self.values[index] * weight
        return total


def tabulate(base: RuleBase, nominal: Sequence[int]) -> Table | None:
    """The table for these levels of the nominal variables, or None if the rules are monotone in no variable."""
    levels = iter(nominal)
    spans = [
        np.array([next(levels)]) if variable.kind == "nominal" else np.arange(len(variable.terms))
        for variable in base.variables
    ]
    directions = find_directions(base.verdicts[np.ix_(np.arange(2), *spans)])
    if not any(directions):
        return None
    fine = {i: v for i, v in enumerate(base.variables) if isinstance(v, Numeric) and len(v.centres) > 1}
    tables = np.prod([len(variable.terms) for variable in base.variables if variable.kind == "nominal"])
    room = max(_MAX_CELLS / tables, _MAX_CELLS / 8) / np.prod(
        [len(span) for index, span in enumerate(spans) if index not in fine]
    )
    steps = min(int(room ** (1 / max(len(fine), 1))), _MAX_STEPS)
    axes = [
        np.linspace(fine[index].centres[0], fine[index].centres[-1], steps + 1) if index in fine else span.astype(float)
        for index, span in enumerate(spans)
    ]
    plain = base.infer_grid(axes)
    table = np.ascontiguousarray(levelled(plain, directions))
    return Table(
        values=table.ravel().data,  # A memoryview, which yields Python floats.
        axes=tuple(
            (index, float(axis[0]), float((len(axis) - 1) / np.ptp(axis)), len(axis) - 1, stride // table.itemsize)
            for index, (axis, stride) in enumerate(zip(axes, table.strides, strict=True))
            if len(axis) > 1
        ),
        directions=directions,
        largest_change=float(np.nan_to_num(np.abs(table - plain)).max()),
    )

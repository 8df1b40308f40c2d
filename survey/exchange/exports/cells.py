"""Records as the text of cells. Each distinct value is rendered once, and arrays of codes then pick from those."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from lab.tables.writing import Cell
from survey.exchange.exports.selection import Batch
from survey.layout import Column

Render = Callable[[Cell], str]
Texts = NDArray[np.object_]

_SMALL = 30_000  # Most response times are below this.


@cache
def _small_numbers(render: Render) -> Texts:
    return np.array([*map(render, range(_SMALL)), render(None)], dtype=object)


def whole_numbers(numbers: NDArray[np.int16] | NDArray[np.int32] | None, render: Render) -> Texts:
    """For a trace's order or times, which are MISSING or not negative."""
    assert numbers is not None
    texts: Texts = _small_numbers(render).take(np.clip(numbers, -1, _SMALL))
    large = numbers >= _SMALL
    texts[large] = [render(number) for number in numbers[large].tolist()]
    return texts


def code_places(batch: Batch, column: Column) -> NDArray[np.intp]:
    """Each person's code less the lowest there can be; -1 where they have none."""
    codes = batch.records.codes[:, batch.records.layout.index[column.key]]
    places: NDArray[np.intp] = np.subtract(codes, min(column.values), dtype=np.intp)
    return np.maximum(places, -1)  # MISSING is below every code.


@lru_cache(maxsize=1024)
def _lookup(values: tuple[Cell, ...], render: Render) -> Texts:
    return np.array([*map(render, values), render(None)], dtype=object)


def answers(batch: Batch, column: Column, render: Render) -> Texts:
    """One column's values, as `layout.Column` lists them."""
    records = batch.records
    if column.kind == "text":
        return np.array([render(batch.texts.get((pk, column.key))) for pk in records.ids.tolist()], dtype=object)
    if column.is_float:
        numbers, places = np.unique(records.column(column.key), return_inverse=True)
        return np.array([render(number) for number in numbers.tolist()], dtype=object)[places]
    values = tuple(map(column.values.get, range(min(column.values), max(column.values) + 1)))
    return _lookup(values, render).take(code_places(batch, column))

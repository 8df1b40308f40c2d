"""What every test returns when it has no answer, and how results become JSON."""

import dataclasses
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
Test = TypeVar("Test")

ALPHA = 0.05
# Field metadata: in JSON, the fields of this value stand beside those of its parent.
INLINE = {"inline": True}


@dataclass(frozen=True)
class Undefined:
    """Stands in for a result that the data cannot give."""

    reason: str


@dataclass(frozen=True)
class Comparison(Generic[Test]):
    """A test of group `a` against group `b`. Differences are a minus b, and one-tailed tests ask whether a > b."""

    a: str
    b: str
    test: Test | Undefined = dataclasses.field(metadata=INLINE)


@dataclass(frozen=True)
class Interval:
    estimate: float
    lwr: float
    upr: float


NO_VARIANCE = Undefined("The scores do not vary, so there is no error to measure a difference against.")
TOO_FEW_GROUPS = Undefined("There are answers for fewer than two groups, so there is nothing to compare.")


def too_few(n: int, needed: int) -> Undefined:
    if n == 0:
        return Undefined("Nobody has answered this yet.")
    return Undefined(f"Only {'one person has' if n == 1 else f'{n} people have'} answered; this needs {needed}.")


def probability(p: float) -> float:
    """A p-value that underflowed is the smallest float, never 0."""
    return min(max(float(p), sys.float_info.min), 1.0)


def to_json(value: Any) -> Any:
    """Plain lists, dicts and numbers. A field that is None is left out."""
    if value is None or isinstance(value, float | int | str):
        return value
    if isinstance(value, Mapping):
        return {key: to_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(each) for each in value]
    document: dict[str, Any] = {}
    for field in dataclasses.fields(value):
        if (each := getattr(value, field.name)) is None:
            continue
        if field.metadata:
            document.update(to_json(each))
        else:
            document[field.name] = to_json(each)
    return document

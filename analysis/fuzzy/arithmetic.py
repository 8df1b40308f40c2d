"""Inference is written once and runs on either: Python floats are far quicker for one input, arrays for many."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Number: TypeAlias = Any  # A float or an Array, whichever the Arithmetic in use takes.


@dataclass(frozen=True)
class Arithmetic:
    exp: Callable[[Number], Number]
    least: Callable[[Number, Number], Number]
    most: Callable[[Number, Number], Number]


FLOATS = Arithmetic(math.exp, min, max)
ARRAYS = Arithmetic(np.exp, np.minimum, np.maximum)

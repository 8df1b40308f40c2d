"""The size, mean and spread of a sample: all that the classical tests need of it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from analysis.stats.outcomes import ALPHA, Floats, Interval

# Means of equal ratings can differ in their last bits; a spread this small beside the values is no spread.
ROUNDING = 1e-14


@dataclass(frozen=True)
class Sample:
    n: int
    mean: float
    sd: float

    @property
    def squared_error(self) -> float:
        return self.sd**2 / self.n


def present(values: ArrayLike) -> Floats:
    """The values that are not missing."""
    numbers = np.asarray(values, dtype=np.float64).ravel()
    missing = np.isnan(numbers)
    return numbers[~missing] if missing.any() else numbers


def summarise(values: ArrayLike) -> Sample:
    """Ignores missing values. With fewer than two, the spread is 0 and every test gives its reason."""
    numbers = present(values)
    n = len(numbers)
    if n == 0:
        return Sample(0, 0.0, 0.0)
    mean = float(numbers.sum()) / n
    deviations = numbers - mean
    sd = math.sqrt(float(deviations @ deviations) / max(n - 1, 1))
    return Sample(n, mean, sd if sd > ROUNDING * abs(mean) else 0.0)


def subtract(a: Floats, b: Floats) -> Floats:
    """a - b, where differences that are equal but for rounding come out equal."""
    differences = a - b
    known = present(differences)
    if len(known) and np.ptp(known) <= ROUNDING * max(np.nanmax(np.abs(a)), np.nanmax(np.abs(b))):
        return np.where(np.isnan(differences), np.nan, known[0])
    return differences


def t_interval(estimate: float, se: float, df: float, alpha: float = ALPHA) -> Interval:
    margin = float(special.stdtrit(df, 1 - alpha / 2)) * se
    return Interval(estimate, estimate - margin, estimate + margin)

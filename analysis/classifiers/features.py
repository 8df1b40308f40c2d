"""The numbers that models see: measurements kept dense, and 0/1 flags for categories and list items kept sparse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Kind = Literal["number", "category", "list", "embedding"]

FARTHEST = 1e6  # in standard deviations, so that a stray test value cannot overflow the trees' 32-bit floats


@dataclass(frozen=True)
class Feature:
    name: str
    column: str
    kind: Kind


@dataclass(frozen=True)
class Features:
    numbers: Floats  # (rows, measurements), NaN where missing
    flags: sparse.csr_array  # (rows, flags)
    described: tuple[Feature, ...]  # the measurements, then the flags

    @classmethod
    def of_numbers(cls, numbers: Floats, described: Sequence[Feature]) -> Self:
        return cls(numbers, sparse.csr_array((len(numbers), 0)), tuple(described))

    @classmethod
    def of_flags(cls, flags: sparse.csr_array, described: Sequence[Feature]) -> Self:
        return cls(np.empty((flags.shape[0], 0)), flags, tuple(described))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.hstack([part.numbers for part in parts]),
            sparse.hstack([part.flags for part in parts], format="csr"),
            tuple(feature for part in parts for feature in part.described[: part.numbers.shape[1]])
            + tuple(feature for part in parts for feature in part.described[part.numbers.shape[1] :]),
        )

    def take(self, rows: Ints) -> Self:
        return replace(self, numbers=self.numbers[rows], flags=self.flags[rows])

    def select(self, keep: Bools) -> Self:
        edge = self.numbers.shape[1]
        described = tuple(self.described[index] for index in np.flatnonzero(keep))
        return type(self)(self.numbers[:, keep[:edge]], self.flags[:, np.flatnonzero(keep[edge:])], described)

    def scaled(self, *, like: Self) -> Self:
        """Fill gaps with the medians of `like`, the training rows, and standardise by its means and spreads."""
        known = np.where(np.isnan(like.numbers).all(axis=0), 0.0, like.numbers).astype(np.float64)
        median = np.nanmedian(known, axis=0) if known.size else np.empty(0)
        known = np.where(np.isnan(known), median, known)
        # A measurement that never varies in training can teach nothing, whatever its unit in the test rows.
        spread = np.where(np.ptp(known, axis=0) > 0, known.std(axis=0), np.inf)
        filled = np.where(np.isnan(self.numbers), median, self.numbers)
        return replace(self, numbers=((filled - known.mean(axis=0)) / spread).clip(-FARTHEST, FARTHEST))

    def varying(self) -> Bools:
        counts = self.flags.sum(axis=0)
        numbers = np.fmax.reduce(self.numbers, axis=0) > np.fmin.reduce(self.numbers, axis=0)
        return np.concatenate([numbers, (counts > 0) & (counts < len(self.numbers))])

    def matrix(self) -> sparse.csr_array:
        joined = sparse.hstack([sparse.csr_array(self.numbers), self.flags], format="csr")
        # scikit-learn's trees and liblinear take 32-bit indices only.
        indices, starts = sparse.safely_cast_index_arrays(joined, np.int32)
        return sparse.csr_array((joined.data, indices, starts), shape=joined.shape)

    def squared_distances(self, other: Self) -> Floats:
        """(our rows, their rows). Measurements go through BLAS and flags through a sparse product."""
        products: Floats = self.numbers @ other.numbers.T + (self.flags @ other.flags.T).toarray()
        products *= -2
        products += self._squared_lengths()[:, None]
        products += other._squared_lengths()
        return np.maximum(products, 0, out=products)

    def _squared_lengths(self) -> Floats:
        return np.asarray((self.numbers**2).sum(axis=1) + self.flags.sum(axis=1))

"""What is known about the people, and how to divide them by it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from analysis.stats.outcomes import Floats, Integers, Mask
from lab.errors import InputError

MAX_STRATA = 25
# A number with more distinct values than this is cut at its median unless told otherwise.
FEW_VALUES = 8


@dataclass(frozen=True, eq=False)
class Stratum:
    key: str
    label: str
    members: Mask


@dataclass(frozen=True, eq=False)
class Trait:
    """An age, a country, a condition... `codes` has each person's place in `levels`, or -1 if it is unknown."""

    label: str
    levels: Sequence[str]
    codes: Integers
    numbers: Floats | None = None  # What the levels stand for, ascending, if they are numbers.

    @classmethod
    def of_numbers(cls, label: str, values: Floats) -> Self:
        numbers = np.unique(values[~np.isnan(values)])
        codes = np.where(np.isnan(values), -1, np.searchsorted(numbers, values))
        return cls(label, [f"{number:.12g}" for number in numbers.tolist()], codes, numbers)

    def take(self, people: Mask | slice) -> Self:
        return replace(self, codes=self.codes[people])

    def split(self, cuts: Sequence[str] = ()) -> list[Stratum]:
        """One stratum for each level that somebody has; or, with cuts, a new stratum starting at each of them."""
        used = np.unique(self.codes[self.codes >= 0]).tolist()
        if not cuts and self.numbers is not None and len(used) > FEW_VALUES:
            cuts = [self.levels[max(int(np.median(self.codes[self.codes >= 0])), used[1])]]
        if not cuts:
            return self._each_level(used)
        bands = self._bands_of_levels(cuts) if self.numbers is None else self._bands_of_numbers(self.numbers, cuts)
        if len(bands) > MAX_STRATA:
            raise InputError(
                f"“{self.label}” gives {len(bands)} strata, and the limit is {MAX_STRATA}. Give fewer cuts."
            )
        return [Stratum(label, label, (self.codes >= start) & (self.codes < stop)) for label, start, stop in bands]

    def _each_level(self, used: list[int]) -> list[Stratum]:
        """Past the limit, the smallest levels are taken together."""
        sizes = np.bincount(self.codes[self.codes >= 0]).tolist()
        largest = sorted(used, key=lambda code: -sizes[code])
        kept = used if len(used) <= MAX_STRATA else sorted(largest[: MAX_STRATA - 1])
        strata = [Stratum(self.levels[code], self.levels[code], self.codes == code) for code in kept]
        if others := len(used) - len(kept):
            label = f"The {others:,} rarest together"
            strata.append(Stratum(label, label, (self.codes >= 0) & ~np.isin(self.codes, kept)))
        return strata

    def _bands_of_levels(self, cuts: Sequence[str]) -> list[tuple[str, int, int]]:
        if unknown := [cut for cut in cuts if cut not in self.levels]:
            known = ", ".join(self.levels[:20])
            raise InputError(f"“{self.label}” has no level “{unknown[0]}” to cut at. Its levels are {known}.")
        edges = sorted({0, len(self.levels), *map(self.levels.index, cuts)})
        return [
            (self.levels[start] + (f" to {self.levels[stop - 1]}" if stop - start > 1 else ""), start, stop)
            for start, stop in pairwise(edges)
        ]

    def _bands_of_numbers(self, numbers: Floats, cuts: Sequence[str]) -> list[tuple[str, int, int]]:
        try:
            points = sorted({float(cut) for cut in cuts})
        except ValueError:
            points = [math.nan]
        if not all(map(math.isfinite, points)):
            raise InputError(f"“{self.label}” is a number, so its cut points must be numbers, such as 30 and 50.")
        names = [f"{point:.12g}" for point in points]
        labels = [f"under {names[0]}", *(f"{a} to under {b}" for a, b in pairwise(names)), f"{names[-1]} and over"]
        edges = [0, *np.searchsorted(numbers, points).tolist(), len(numbers)]
        return [(label, start, stop) for label, (start, stop) in zip(labels, pairwise(edges), strict=True)]

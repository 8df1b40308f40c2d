"""Mamdani inference for one behaviour: minimum for "and" and for implication, maximum for "or" and to aggregate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.fuzzy.arithmetic import ARRAYS, FLOATS, Arithmetic, Array, Number
from analysis.fuzzy.behaviours import Behaviour
from analysis.fuzzy.variables import Variable

# A Gaussian is never quite zero. Where no rule reaches this strength, the answer would come from tails alone.
MIN_STRENGTH = 0.1


@dataclass(frozen=True)
class Condition:
    variable: str
    terms: tuple[str, ...]  # Any of them.


@dataclass(frozen=True)
class Rule:
    alternatives: tuple[tuple[Condition, ...], ...]  # All conditions of any one alternative.
    behaviour: str
    term: str
    sentence: str


@dataclass(frozen=True)
class RuleBase:
    """The rules for one behaviour, with the variables that they mention."""

    behaviour: Behaviour
    variables: tuple[Variable, ...]
    rules: tuple[Rule, ...]

    @cached_property
    def _numbered(self) -> list[list[list[tuple[int, list[int]]]]]:
        """The rules' conditions, with positions in place of names."""
        place = {variable.name: index for index, variable in enumerate(self.variables)}

        def numbered(condition: Condition) -> tuple[int, list[int]]:
            index = place[condition.variable]
            return index, [self.variables[index].terms.index(term) for term in condition.terms]

        return [[[numbered(each) for each in all_of] for all_of in rule.alternatives] for rule in self.rules]

    @cached_property
    def _conclusions(self) -> list[int]:
        return [self.behaviour.terms.index(rule.term) for rule in self.rules]

    def strengths(self, degrees: Sequence[Sequence[Number]], arithmetic: Arithmetic) -> Iterator[Number]:
        """How strongly each rule fires, given each variable's degree in each of its terms. A grid's are large."""
        least, most = arithmetic.least, arithmetic.most
        for alternatives in self._numbered:
            strength = 0.0
            for conditions in alternatives:
                met = 1.0
                for variable, terms in conditions:
                    degree = 0.0
                    for term in terms:
                        degree = most(degree, degrees[variable][term])
                    met = least(met, degree)
                strength = most(strength, met)
            yield strength

    def heights(self, degrees: Sequence[Sequence[Number]], arithmetic: Arithmetic) -> list[Number]:
        """The height at which each of the behaviour's values is cut."""
        heights = [0.0] * self.behaviour.grades
        for term, strength in zip(self._conclusions, self.strengths(degrees, arithmetic), strict=True):
            heights[term] = arithmetic.most(heights[term], strength)
        return heights

    def degrees(self, point: Sequence[Number], arithmetic: Arithmetic) -> list[list[Number]]:
        return [variable.degrees(x, arithmetic) for variable, x in zip(self.variables, point, strict=True)]

    def infer(self, point: Sequence[float]) -> float:
        """The centre of area at one point, or NaN where no rule fires."""
        heights = self.heights(self.degrees(point, FLOATS), FLOATS)
        return self.behaviour.centre_of_area(heights, FLOATS) if max(heights) >= MIN_STRENGTH else np.nan

    def infer_grid(self, axes: Sequence[Array]) -> Array:
        """`infer` at every combination of the axes' values."""
        heights = np.broadcast_arrays(*self.heights(self.degrees(np.ix_(*axes), ARRAYS), ARRAYS))
        with np.errstate(invalid="ignore", divide="ignore"):
            centres = self.behaviour.centre_of_area(heights, ARRAYS)
        return np.where(np.max(heights, axis=0) >= MIN_STRENGTH, centres, np.nan)

    @cached_property
    def verdicts(self) -> Array:
        """The rules read crisply: for each combination of terms, the lowest and the highest value that they conclude.

        Shaped (2, terms of the first variable, terms of the second, ...), with NaN where no rule applies.
        """
        cells = np.ix_(*(np.arange(len(variable.terms)) for variable in self.variables))
        degrees = [[(cell == term) * 1.0 for term in range(cell.size)] for cell in cells]
        fired = np.broadcast_arrays(*self.heights(degrees, ARRAYS))
        concluded = [np.where(height > 0, term, np.nan) for term, height in enumerate(fired)]
        return np.stack([np.fmin.reduce(concluded), np.fmax.reduce(concluded)])

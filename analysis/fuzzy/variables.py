"""Cultural variables as linguistic variables: numeric ones with fitted memberships, and those with named levels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from analysis.fuzzy.arithmetic import FLOATS, Arithmetic, Number
from analysis.fuzzy.names import graded, listed, plain
from lab.errors import InputError

Bell: TypeAlias = tuple[float, float, float]  # height, middle, width
Score: TypeAlias = float | str


class NoAnswer(InputError):
    """A controller cannot answer for this input: a score is missing or out of range, or no rule fires."""


def two_gaussians(x: Number, bells: Iterable[Iterable[float]], arithmetic: Arithmetic) -> Number:
    """Equation 2 of the paper: a1 exp(-((x - b1) / c1)²) + a2 exp(-((x - b2) / c2)²)."""
    (a1, b1, c1), (a2, b2, c2) = bells
    return a1 * arithmetic.exp(-(((x - b1) / c1) ** 2)) + a2 * arithmetic.exp(-(((x - b2) / c2) ** 2))


@dataclass(frozen=True)
class Numeric:
    name: str
    low: float
    high: float
    centres: tuple[float, ...]
    bells: tuple[tuple[Bell, Bell], ...]
    kind: Literal["numeric"] = "numeric"

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return graded(len(self.centres), "low", "high")

    def read(self, score: Score | None) -> float:
        """The score as a number within the variable's range."""
        try:
            number = math.nan if score is None or score == "" else float(score)
        except ValueError:
            raise NoAnswer(f"“{score}” is not a number, and {self.name} needs one.") from None
        if self.low <= number <= self.high:
            return number
        if math.isnan(number):
            raise NoAnswer(f"There is no {self.name} score.")
        raise NoAnswer(f"{number:g} is outside the range of {self.name}, {self.low:g} to {self.high:g}.")

    def degrees(self, x: Number, arithmetic: Arithmetic = FLOATS) -> list[Number]:
        """Membership in each term. Beyond the outer centres it is held level, where a Gaussian would fall away."""
        x = arithmetic.least(arithmetic.most(x, self.centres[0]), self.centres[-1])
        return [arithmetic.least(two_gaussians(x, bells, arithmetic), 1.0) for bells in self.bells]


@dataclass(frozen=True)
class Levels:
    """An ordinal or nominal variable. Each level is a linguistic value of its own."""

    name: str
    terms: tuple[str, ...]
    kind: Literal["ordinal", "nominal"]

    def read(self, score: Score | None) -> int:
        """The position of the level that the score names."""
        if score is None or score == "":
            raise NoAnswer(f"There is no value for {self.name}.")
        level = plain(score) if isinstance(score, str) else f"{score:g}"
        if level not in self.terms:
            raise NoAnswer(f"“{level}” is not a value of {self.name}. Use {listed(self.terms)}.")
        return self.terms.index(level)

    def degrees(self, x: Number, arithmetic: Arithmetic = FLOATS) -> list[Number]:
        return [(x == position) * 1.0 for position in range(len(self.terms))]


Variable: TypeAlias = Numeric | Levels

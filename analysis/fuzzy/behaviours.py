"""What a controller sets: each behaviour's range, its linguistic values, and the centre of area over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

from analysis.fuzzy.arithmetic import Arithmetic, Number
from analysis.fuzzy.names import graded

Trapezoid: TypeAlias = tuple[float, float, float, float]

# Neighbouring values cross over this share of a value's width. The paper gives no shapes: with this share, near and far
# cross between 75 and 90 cm, which is calibrated to its two figures (38 → 69.9 cm, 67 → 100.7 cm).
_CROSSING = 0.4


@dataclass(frozen=True)
class Behaviour:
    name: str
    unit: str
    low: float
    high: float
    opposites: tuple[str, str]
    grades: int = 2
    # A calibration to measurements, applied to the centre of area.
    intercept: float = 0.0
    slope: float = 1.0

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return graded(self.grades, *self.opposites)

    @cached_property
    def shapes(self) -> tuple[Trapezoid, ...]:
        """Trapezoids of equal width whose memberships sum to 1 everywhere."""
        width = (self.high - self.low) / self.grades
        borders = [self.low + width * index for index in range(1, self.grades)]
        ramps = [(border - width * _CROSSING / 2, border + width * _CROSSING / 2) for border in borders]
        return tuple((*rise, *fall) for rise, fall in pairwise([(self.low,) * 2, *ramps, (self.high,) * 2]))

    @cached_property
    def _integrals(self) -> list[tuple[float, ...]]:
        """For each shape, then each overlap: its area and moment below a height h, as coefficients of h, h² and h³."""
        overlaps = [(c, d, c, d) for _, _, c, d in self.shapes[:-1]]
        return [
            (
                *(sign * (d - a), sign * (a - b + c - d) / 2),
                *(sign * (d * d - a * a) / 2, sign * (d * (c - d) + a * (a - b)) / 2),
                sign * ((d - c) ** 2 - (b - a) ** 2) / 6,
            )
            for sign, shapes in ((1, self.shapes), (-1, overlaps))
            for a, b, c, d in shapes
        ]

    def centre_of_area(self, heights: Sequence[Number], arithmetic: Arithmetic) -> Number:
        """The exact centroid of the shapes, each cut at its height and joined by maximum.

        Only neighbours overlap, and they cross at one half, so the union is the shapes less their overlaps.
        """
        least = arithmetic.least
        shared = [least(least(left, right), 0.5) for left, right in pairwise(heights)]
        area = moment = 0.0
        for h, (a1, a2, m1, m2, m3) in zip([*heights, *shared], self._integrals, strict=True):
            area = area + h * (a1 + h * a2)
            moment = moment + h * (m1 + h * (m2 + h * m3))
        return moment / area


DISTANCE = Behaviour("distance", "cm", 45.0, 120.0, ("near", "far"))
SPEECH_RATE = Behaviour("speech rate", "%", 70.0, 130.0, ("slow", "fast"))
VOLUME = Behaviour("volume", "%", 40.0, 100.0, ("quiet", "loud"))
BEHAVIOURS = {behaviour.name: behaviour for behaviour in (DISTANCE, SPEECH_RATE, VOLUME)}
# How far a rule base may move each range: Pepper's speech takes 50 to 400% of its usual rate.
WIDEST = {DISTANCE.name: (10.0, 500.0), SPEECH_RATE.name: (50.0, 400.0), VOLUME.name: (0.0, 100.0)}

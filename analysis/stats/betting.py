"""E-values and confidence sequences for bounded scores, which stay valid however often they are looked at.

A gambler bets, person by person, that a score's mean is above m (Waudby-Smith and Ramdas, 2024). If it is not, the
game is fair at best, and by Ville's inequality the chance that the wealth ever reaches 1/α is at most α. The stake is
spread over eight fixed fractions, so that the wealth depends on the scores and not on their order.

Every function here takes scores rescaled to 0..1, and gives e-values as natural logarithms.
"""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy import optimize

from analysis.stats.outcomes import Floats

STAKES = np.geomspace(0.95, 0.025, 8)
# Keeps a tested mean off the ends of the scale, where a bet pays without limit.
EDGE = 1e-9


class Game(Protocol):
    """Bets about one parameter, which lies between `low` and `high`."""

    estimate: float
    low: float
    high: float

    def above(self, value: float) -> float:
        """The log e-value against "the parameter is at most `value`"."""

    def below(self, value: float) -> float:
        """The log e-value against "the parameter is at least `value`"."""


def _mix(log_wealth: Floats) -> float:
    best = float(log_wealth.max())
    return best + math.log(float(np.exp(log_wealth - best).sum()) / len(STAKES))


class MeanGame:
    low, high = 0.0, 1.0

    def __init__(self, scores: Floats) -> None:
        self.values, counts = np.unique(scores, return_counts=True)
        self.counts = counts.astype(np.float64)
        self.estimate = float(scores.mean())

    def _bet(self, values: Floats, mean: float) -> float:
        return _mix(np.log1p(np.multiply.outer(STAKES, values / max(mean, EDGE) - 1)) @ self.counts)

    def above(self, value: float) -> float:
        return self._bet(self.values, value)

    def below(self, value: float) -> float:
        return self._bet(1 - self.values, 1 - value)


class DifferenceGame:
    """About the mean of one sample minus that of another, independent one.

    The product of the two samples' wealths is itself a fair game at their true means. These are unknown, so the
    e-value is the least product over all the means that have the stated difference.
    """

    low, high = -1.0, 1.0

    def __init__(self, first: Floats, second: Floats) -> None:
        self.first, self.second = MeanGame(first), MeanGame(second)
        self.estimate = self.first.estimate - self.second.estimate

    @staticmethod
    def _bet(higher: MeanGame, lower: MeanGame, gap: float) -> float:
        # Each log wealth is convex in its mean, so the sum has one minimum.
        least = optimize.minimize_scalar(
            lambda mean: higher.above(mean + gap) + lower.below(mean),
            bounds=(max(0.0, -gap), min(1.0, 1 - gap)),
            method="bounded",
            options={"xatol": 1e-7},
        )
        return float(least.fun)

    def above(self, value: float) -> float:
        return self._bet(self.first, self.second, value)

    def below(self, value: float) -> float:
        return self._bet(self.second, self.first, -value)


class CovarianceGame:
    """About the covariance of two scores of the same people.

    If the means (a, b) were known, this would be a bet on the mean of (x - a)(y - b). They are not, so half the
    money goes on that bet and an eighth on each of four bets that a or b is too low or too high. The e-value is a
    lower bound of the total over all (a, b): outside a box round the sample means one of the four side bets has won,
    and inside it the main bet's log wealth, being concave in a, in b and in the stake, is least at a corner. Any box
    gives a valid bound, so bisection looks for the one where the two meet.
    """

    low, high = -0.25, 0.25

    def __init__(self, x: Floats, y: Floats) -> None:
        points, counts = np.unique(x + 1j * y, return_counts=True)
        self.x, self.y, self.counts = points.real, points.imag, counts.astype(np.float64)
        self.margins = MeanGame(x), MeanGame(y)
        self.errors = [max(float(scores.std()) / math.sqrt(len(x)), 1 / len(x)) for scores in (x, y)]
        self.estimate = float(np.mean((x - x.mean()) * (y - y.mean())))

    def _inside(self, box: list[tuple[float, float]], sign: int, covariance: float) -> float:
        a, b = np.repeat(box[0], 2)[:, None], np.tile(box[1], 2)[:, None]
        y, b = (self.y, b) if sign > 0 else (1 - self.y, 1 - b)
        gains = (self.x - a) * (y - b) - sign * covariance  # corners x points
        # The stake is a fraction of the worst possible loss, which varies over the box.
        worst = np.hstack([a * (1 - b), (1 - a) * b])
        losses = np.array([worst.min(axis=0).max(), worst.max()]) + sign * covariance
        stakes = np.multiply.outer(1 / np.maximum(losses, EDGE), STAKES)
        factors = 1 + np.multiply.outer(stakes, gains)  # 2 x stakes x corners x points
        wealth = np.where(factors.min(axis=3) > 0, np.log(np.maximum(factors, EDGE)) @ self.counts, -1e9)
        return _mix(wealth.min(axis=(0, 2))) - math.log(2)

    def _outside(self, box: list[tuple[float, float]]) -> float:
        won = [math.inf]
        for game, (low, high) in zip(self.margins, box, strict=True):
            won += [game.above(low)] if low > 0 else []
            won += [game.below(high)] if high < 1 else []
        return min(won) - math.log(8)

    def _bet(self, sign: int, covariance: float) -> float:
        best, narrow, wide = -math.inf, 1.0, 40.0  # Half-widths of the box, in standard errors.
        for _ in range(7):
            width = math.sqrt(narrow * wide)
            box = [
                (max(game.estimate - width * error, 0.0), min(game.estimate + width * error, 1.0))
                for game, error in zip(self.margins, self.errors, strict=True)
            ]
            inside, outside = self._inside(box, sign, covariance), self._outside(box)
            best = max(best, min(inside, outside))
            narrow, wide = (width, wide) if inside > outside else (narrow, width)
        return best

    def above(self, value: float) -> float:
        return self._bet(1, value)

    def below(self, value: float) -> float:
        return self._bet(-1, value)

    def limits(self, level: float) -> tuple[float, float]:
        """As `_limits`, but with the one box that decides whether the e-value reaches this level."""
        box = [_limits(game, level + math.log(8)) for game in self.margins]
        return (
            _crossing(lambda value: self._inside(box, 1, value), level, self.estimate, self.low),
            _crossing(lambda value: self._inside(box, -1, value), level, self.estimate, self.high),
        )


def _crossing(log_e: Callable[[float], float], level: float, estimate: float, end: float) -> float:
    """The value nearest the estimate, on its way to the end of the scale, that is ruled out."""
    if abs(end - estimate) < 1e-6:
        return end
    # Wealth can fall again towards the far end, so the search walks outwards.
    near = estimate
    for fraction in (1 / 64, 1 / 16, 1 / 4, 1 / 2, 1 - 1e-6):
        far = estimate + fraction * (end - estimate)
        if log_e(far) > level:
            return float(optimize.brentq(lambda value: log_e(value) - level, near, far, xtol=1e-7))
        near = far
    return end


def _limits(game: Game, level: float) -> tuple[float, float]:
    return _crossing(game.above, level, game.estimate, game.low), _crossing(game.below, level, game.estimate, game.high)


def confidence_sequence(game: Game, alpha: float) -> tuple[float, float]:
    """The values not ruled out. With probability 1 - alpha, the truth is inside at every look."""
    level = math.log(2 / alpha)
    return game.limits(level) if isinstance(game, CovarianceGame) else _limits(game, level)


def log_e_value(game: Game, null: float, *, two_sided: bool) -> float:
    if two_sided:
        return float(np.logaddexp(game.above(null), game.below(null))) - math.log(2)
    return game.above(null)

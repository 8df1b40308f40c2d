"""The studentized range distribution, behind Tukey's and Games and Howell's tests.

SciPy integrates it afresh for each value, which takes seconds a dashboard. Here the range of k normal values is
tabulated once for each k, and only the integral over the estimated standard deviation is left to do. Both integrands
are smooth and vanish at their ends, where the trapezoid rule converges geometrically.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import interpolate, optimize, special

from analysis.stats.outcomes import Floats

# A range wider than this has a probability below 1e-270.
WIDEST = 50.0
# R takes the standard deviation as known beyond this many degrees of freedom, which moves p by under 1e-4. So do we,
# so that a reviewer who checks in R gets our digits.
KNOWN_BEYOND = 25_000


@lru_cache(maxsize=32)
def _log_range_tail(k: int) -> interpolate.BSpline:
    """log P(range of k standard normals > w), from k∫φ(z)[Φ(z)^(k-1) - (Φ(z) - Φ(z-w))^(k-1)]dz."""
    step = 0.125
    widths = np.concatenate([np.arange(0, 10, 0.025), np.linspace(10, WIDEST, 161)])[:, None]
    largest = widths / 2 + np.arange(-8, 8, step)
    log_below = special.log_ndtr(largest)
    share_outside = np.minimum(np.exp(special.log_ndtr(largest - widths) - log_below), 1 - 1e-16)
    any_outside = -np.expm1((k - 1) * np.log1p(-share_outside))
    density = np.exp((k - 1) * log_below - largest**2 / 2) * k / math.sqrt(2 * math.pi)
    return interpolate.make_interp_spline(widths[:, 0], np.log((density * any_outside).sum(axis=1) * step), k=5)


@lru_cache(maxsize=256)
def _deviation_nodes(df: float) -> tuple[Floats, Floats]:
    """Values of s = sqrt(χ²/df), evenly spaced in log s, and their weights."""
    if df > KNOWN_BEYOND:
        return np.ones(1), np.ones(1)
    spread = 1 / math.sqrt(2 * df)
    logs = np.arange(-(12 * spread + 25 / df), min(10 * spread, 2.5), min(spread / 2, 0.04))
    weights = np.exp(df * (logs - np.expm1(2 * logs) / 2))
    return np.exp(logs), weights / weights.sum()


def range_tail(q: ArrayLike, k: int, df: float) -> Floats:
    """P(Q > q) for k means and df degrees of freedom, to within 1e-9."""
    deviations, weights = _deviation_nodes(df)
    widths = np.minimum(np.multiply.outer(q, deviations), WIDEST)
    tails: Floats = np.exp(_log_range_tail(k)(widths)) @ weights
    return tails


@lru_cache(maxsize=256)
def critical_range(alpha: float, k: int, df: float) -> float:
    """The q that is exceeded with probability alpha. It lies between the plain and the Bonferroni t limits."""
    plain, bonferroni = -math.sqrt(2) * special.stdtrit(df, [alpha / 2, alpha / (k * (k - 1))])
    return float(optimize.brentq(lambda q: range_tail(q, k, df) - alpha, 0.99 * plain, 1.01 * bonferroni))

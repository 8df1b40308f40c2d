"""Standardised effect sizes, with 95% intervals from the noncentral t and F distributions (Steiger, 2004)."""

import math
from collections.abc import Callable

from scipy import optimize, special

from analysis.stats.anova import FTest
from analysis.stats.outcomes import ALPHA, Interval


def _noncentralities(below: Callable[[float], float], low: float, centre: float, high: float) -> list[float]:
    """Where the observed statistic sits at the 97.5th and at the 2.5th percentile."""

    def gap(noncentrality: float, level: float) -> float:
        share = below(noncentrality)
        # SciPy gives NaN far out in a tail.
        return (float(noncentrality < centre) if math.isnan(share) else share) - level

    return [
        low if gap(low, level) <= 0 else float(optimize.brentq(gap, low, high, args=(level,), xtol=1e-9))
        for level in (1 - ALPHA / 2, ALPHA / 2)
    ]


def cohen_d(t: float, df: float, d_per_t: float) -> Interval:
    """`d_per_t` is 1/sqrt(n) for one sample or paired scores, and sqrt(1/n1 + 1/n2) for two samples."""
    reach = 6 * math.sqrt(1 + t * t / (2 * df))
    lwr, upr = _noncentralities(lambda shift: special.nctdtr(df, shift, t), t - reach, t, t + reach)
    return Interval(t * d_per_t, lwr * d_per_t, upr * d_per_t)


def eta_squared(test: FTest) -> Interval:
    """The share of variance explained; partial, where the test is of repeated measures."""
    centre = test.F * test.df1
    lwr, upr = _noncentralities(
        lambda shift: special.ncfdtr(test.df1, test.df2, shift, test.F), 0.0, centre, 10 * centre + 100
    )
    size = test.df1 + test.df2 + 1
    return Interval(centre / (centre + test.df2), lwr / (lwr + size), upr / (upr + size))

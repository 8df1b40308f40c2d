"""Comparisons between independent samples: one-way ANOVA with Tukey's HSD, and their forms for unequal variances."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from scipy import special

from analysis.stats.outcomes import (
    ALPHA,
    NO_VARIANCE,
    TOO_FEW_GROUPS,
    Comparison,
    Undefined,
    probability,
    too_few,
)
from analysis.stats.samples import Sample
from analysis.stats.studentized import critical_range, range_tail
from analysis.stats.ttests import welch


@dataclass(frozen=True)
class FTest:
    F: float
    df1: float
    df2: float
    p: float


@dataclass(frozen=True)
class Anova(FTest):
    ss_between: float
    ss_within: float
    eta2: float
    omega2: float


@dataclass(frozen=True)
class Range:
    """A difference with its simultaneous 95% interval and adjusted p-value."""

    diff: float
    lwr: float
    upr: float
    p: float


def f_tail(f: float, df1: float, df2: float) -> float:
    return probability(special.fdtrc(df1, df2, f))


def anova(samples: Mapping[str, Sample]) -> Anova | Undefined:
    """R's aov(value ~ group). Groups without answers are left out."""
    filled = [sample for sample in samples.values() if sample.n]
    n, k = sum(sample.n for sample in filled), len(filled)
    if k < 2:
        return TOO_FEW_GROUPS if k else too_few(0, 2)
    if n == k:
        return too_few(1, 2)
    within = math.fsum((sample.n - 1) * sample.sd**2 for sample in filled)
    if within == 0:
        return NO_VARIANCE
    grand = math.fsum(sample.n * sample.mean for sample in filled) / n
    between = math.fsum(sample.n * (sample.mean - grand) ** 2 for sample in filled)
    error, total = within / (n - k), between + within
    f = between / (k - 1) / error
    omega2 = (between - (k - 1) * error) / (total + error)
    return Anova(f, k - 1, n - k, f_tail(f, k - 1, n - k), between, within, between / total, omega2)


def tukey(samples: Mapping[str, Sample]) -> list[Comparison[Range]]:
    """R's TukeyHSD (Tukey-Kramer where sizes differ), in its order: each later group minus each earlier one."""
    filled = [name for name, sample in samples.items() if sample.n]
    pairs = [(later, earlier) for earlier, later in combinations(filled, 2)]
    fit = anova(samples)
    if isinstance(fit, Undefined):
        return [Comparison(a, b, fit) for a, b in pairs]
    diffs = [samples[a].mean - samples[b].mean for a, b in pairs]
    errors = [math.sqrt(fit.ss_within / fit.df2 / 2 * (1 / samples[a].n + 1 / samples[b].n)) for a, b in pairs]
    tails = range_tail([abs(diff) / se for diff, se in zip(diffs, errors, strict=True)], len(filled), fit.df2)
    q = critical_range(ALPHA, len(filled), fit.df2)
    return [
        Comparison(a, b, Range(diff, diff - q * se, diff + q * se, probability(p)))
        for (a, b), diff, se, p in zip(pairs, diffs, errors, tails, strict=True)
    ]


def welch_anova(samples: Mapping[str, Sample]) -> FTest | Undefined:
    """Welch (1951), as R's oneway.test. Samples of fewer than two people are left out."""
    filled = {name: sample for name, sample in samples.items() if sample.n > 1}
    k = len(filled)
    if k < 2:
        return Undefined("Fewer than two of these strata hold two people or more, so there is nothing to compare.")
    if constant := [name for name, sample in filled.items() if sample.sd == 0]:
        return Undefined(f"Everyone in “{constant[0]}” has the same score, which Welch's ANOVA cannot weigh.")
    total = sum(1 / sample.squared_error for sample in filled.values())
    shares = [(1 / sample.squared_error / total, sample) for sample in filled.values()]
    grand = sum(share * sample.mean for share, sample in shares)
    imbalance = sum((1 - share) ** 2 / (sample.n - 1) for share, sample in shares) / (k * k - 1)
    between = total * sum(share * (sample.mean - grand) ** 2 for share, sample in shares) / (k - 1)
    f, df2 = between / (1 + 2 * (k - 2) * imbalance), 1 / (3 * imbalance)
    return FTest(f, k - 1, df2, f_tail(f, k - 1, df2))


def games_howell(samples: Mapping[str, Sample]) -> list[Comparison[Range]]:
    """Games and Howell (1976): Welch's t for each pair, referred to the studentized range."""
    k = sum(sample.n > 1 for sample in samples.values())

    def compare(a: Sample, b: Sample) -> Range | Undefined:
        test = welch(a, b)
        if isinstance(test, Undefined):
            return test
        margin = critical_range(ALPHA, k, test.df) * math.sqrt((a.squared_error + b.squared_error) / 2)
        p = float(range_tail(abs(test.t) * math.sqrt(2), k, test.df))
        return Range(test.diff, test.diff - margin, test.diff + margin, probability(p))

    return [Comparison(a, b, compare(samples[a], samples[b])) for b, a in combinations(samples, 2)]

"""One-sample, Welch and paired t-tests, and Pearson's r, as R's t.test and cor.test give them.

They work from summaries, because SciPy's own spend a hundred times as long on checking as on testing.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.stats.outcomes import ALPHA, NO_VARIANCE, Floats, Undefined, probability, too_few
from analysis.stats.samples import Sample, subtract, summarise, t_interval


@dataclass(frozen=True)
class OneSample:
    """`p` is for a mean above the null value, and the interval is two-sided."""

    n: int
    mean: float
    sd: float
    t: float
    df: int
    p: float
    d: float
    lwr: float
    upr: float


@dataclass(frozen=True)
class Welch:
    diff: float
    t: float
    df: float
    p: float
    lwr: float
    upr: float


@dataclass(frozen=True)
class Paired:
    diff: float
    t: float
    df: int
    p: float
    p_two_sided: float
    lwr: float
    upr: float
    dz: float


@dataclass(frozen=True)
class Pearson:
    """`p` is two-sided."""

    n: int
    r: float
    t: float
    df: int
    p: float
    lwr: float | None
    upr: float | None


def upper_tail(t: float, df: float) -> float:
    return probability(special.stdtr(df, -t))


def both_tails(t: float, df: float) -> float:
    return probability(2 * special.stdtr(df, -abs(t)))


def one_sample(sample: Sample, null: float) -> OneSample | Undefined:
    if sample.n < 2:
        return too_few(sample.n, 2)
    if sample.sd == 0:
        return Undefined("Everyone's score is the same, so there is no error to measure it against.")
    se, df = math.sqrt(sample.squared_error), sample.n - 1
    t, interval = (sample.mean - null) / se, t_interval(sample.mean, se, df)
    d = (sample.mean - null) / sample.sd
    return OneSample(sample.n, sample.mean, sample.sd, t, df, upper_tail(t, df), d, interval.lwr, interval.upr)


def welch(a: Sample, b: Sample) -> Welch | Undefined:
    """Welch (1947), one-tailed for a > b."""
    if min(a.n, b.n) < 2:
        return too_few(min(a.n, b.n), 2)
    first, second = a.squared_error, b.squared_error
    if first + second == 0:
        return NO_VARIANCE
    df = (first + second) ** 2 / (first**2 / (a.n - 1) + second**2 / (b.n - 1))
    diff, se = a.mean - b.mean, math.sqrt(first + second)
    interval = t_interval(diff, se, df)
    return Welch(diff, diff / se, df, upper_tail(diff / se, df), interval.lwr, interval.upr)


def paired(a: Floats, b: Floats) -> Paired | Undefined:
    """On the people who have both scores; `p` is one-tailed for a > b."""
    test = one_sample(summarise(subtract(a, b)), 0.0)
    if isinstance(test, Undefined):
        return test
    return Paired(test.mean, test.t, test.df, test.p, both_tails(test.t, test.df), test.lwr, test.upr, test.d)


def both_known(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    known = ~np.isnan(x + y)
    return x[known], y[known]


def pearson(x: Floats, y: Floats) -> Pearson | Undefined:
    """On the people who have both scores, with Fisher's interval from four people on."""
    x, y = both_known(x, y)
    n = len(x)
    if n < 3:
        return too_few(n, 3)
    first, second = summarise(x), summarise(y)
    if first.sd == 0 or second.sd == 0:
        return Undefined("One of the two scores is the same for everyone, so it cannot correlate with the other.")
    r = float((x - first.mean) @ (y - second.mean)) / ((n - 1) * first.sd * second.sd)
    if 1 - abs(r) < 1e-14:
        return Undefined(f"The scores lie exactly on a line (r = {round(r)}), so there is no error to test against.")
    t = r * math.sqrt((n - 2) / (1 - r * r))
    if n == 3:
        return Pearson(n, r, t, 1, both_tails(t, 1), None, None)
    z, margin = math.atanh(r), float(special.ndtri(1 - ALPHA / 2)) / math.sqrt(n - 3)
    return Pearson(n, r, t, n - 2, both_tails(t, n - 2), math.tanh(z - margin), math.tanh(z + margin))

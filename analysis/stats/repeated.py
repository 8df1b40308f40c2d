"""Tests for groups that the same people all rated. `scores` is people x groups; people with a gap are left out."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from analysis.stats.anova import FTest, f_tail
from analysis.stats.outcomes import NO_VARIANCE, TOO_FEW_GROUPS, Floats, Undefined, probability, too_few


@dataclass(frozen=True)
class RepeatedAnova(FTest):
    gg_epsilon: float
    df1_gg: float
    df2_gg: float
    p_gg: float
    partial_eta2: float
    mauchly_w: float | None
    mauchly_p: float | None
    mauchly_reason: str | None


@dataclass(frozen=True)
class Friedman:
    chi2: float
    df: int
    p: float
    kendall_w: float


def complete_rows(scores: Floats) -> Floats:
    rows: Floats = scores[~np.isnan(scores).any(axis=1)]
    return rows


def _obstacle(n: int, k: int) -> Undefined | None:
    if k < 2:
        return TOO_FEW_GROUPS
    if n == 0:
        return Undefined("Nobody has answered about every group yet.")
    return too_few(n, 2) if n < 2 else None


def repeated_anova(scores: Floats) -> RepeatedAnova | Undefined:
    """One within-person factor, with the Greenhouse-Geisser correction and Mauchly's test, as car::Anova."""
    scores = complete_rows(scores)
    n, k = scores.shape
    if obstacle := _obstacle(n, k):
        return obstacle
    contrasts = scores @ linalg.helmert(k).T
    means = contrasts.mean(axis=0)
    spread = (contrasts - means).T @ (contrasts - means)
    effect, error = n * float(means @ means), float(np.trace(spread))
    if error <= 1e-26 * float((scores**2).sum()):
        return NO_VARIANCE
    df1, df2 = k - 1, (k - 1) * (n - 1)
    f = effect / df1 / (error / df2)
    epsilon = error**2 / (df1 * float((spread**2).sum()))
    corrected = (epsilon, epsilon * df1, epsilon * df2, f_tail(f, epsilon * df1, epsilon * df2))
    return RepeatedAnova(
        f, df1, df2, f_tail(f, df1, df2), *corrected, effect / (effect + error), *_mauchly(spread, n - 1)
    )


def _mauchly(spread: Floats, df: int) -> tuple[float | None, float | None, str | None]:
    """Mauchly (1940), with the second-order term of Box's series as R has it."""
    p = len(spread)
    if p == 1:
        return None, None, "With two groups, sphericity always holds."
    shares = np.linalg.eigvalsh(spread) / (np.trace(spread) / p)
    if shares[0] < 1e-10:
        return None, None, "Mauchly's test needs more people than groups, and differences that all vary."
    log_w = min(float(np.log(shares).sum()), 0.0)
    rho = 1 - (2 * p * p + p + 2) / (6 * p * df)
    weight = (p + 2) * (p - 1) * (p - 2) * (2 * p**3 + 6 * p * p + 3 * (p + 1) + 2) / (288 * (df * p * rho) ** 2)
    first, second = special.chdtrc(p * (p + 1) / 2 + np.array([-1, 3]), -df * rho * log_w)
    return math.exp(log_w), probability(first + weight * (second - first)), None


def friedman(scores: Floats) -> Friedman | Undefined:
    """Friedman (1937), corrected for ties. Unlike SciPy's, it takes two groups too."""
    scores = complete_rows(scores)
    n, k = scores.shape
    if obstacle := _obstacle(n, k):
        return obstacle
    # Ten digits of the largest score, so that means that are equal but for rounding tie.
    scores = np.round(scores / (np.abs(scores).max() or 1), 10)
    # A mid-rank, less the mean rank, is half the number of lower scores minus the number of higher ones.
    ranks = sum((np.sign(scores - column[:, None]) for column in scores.T), np.zeros((n, k))) / 2
    spread = float((ranks**2).sum())
    if spread == 0:
        return Undefined("Everyone scored all the groups alike, so there is nothing to rank.")
    chi2 = (k - 1) * float((ranks.sum(axis=0) ** 2).sum()) / spread
    return Friedman(chi2, k - 1, probability(special.chdtrc(k - 1, chi2)), chi2 / (n * (k - 1)))

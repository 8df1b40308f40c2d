"""Checks of what the classical tests assume."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from analysis.stats.anova import Anova, anova
from analysis.stats.outcomes import Floats, Undefined, probability, too_few
from analysis.stats.samples import present, summarise

# Royston's approximation of the p-value holds up to this size.
SHAPIRO_LIMIT = 5000


@dataclass(frozen=True)
class Normality:
    w: float
    p: float
    skewness: float


def shapiro_wilk(scores: Floats) -> Normality | Undefined:
    scores = present(scores)
    if len(scores) < 3:
        return too_few(len(scores), 3)
    if len(scores) > SHAPIRO_LIMIT:
        return Undefined(f"Not tested above {SHAPIRO_LIMIT:,} people, where means are close to normal in any case.")
    sample = summarise(scores)
    if sample.sd == 0:
        return Undefined("Everyone's score is the same, so the distribution has no shape.")
    from scipy import stats  # It takes a second to load, and nothing else here needs it.

    standard = (scores - sample.mean) / scores.std()
    test = stats.shapiro(standard)
    return Normality(float(test.statistic), probability(test.pvalue), float((standard**3).mean()))


def brown_forsythe(samples: Iterable[Floats]) -> Anova | Undefined:
    """Whether variances differ: an ANOVA of distances from each sample's median (Brown and Forsythe, 1974)."""
    filled = [known for scores in samples if len(known := present(scores))]
    return anova({str(i): summarise(np.abs(scores - np.median(scores))) for i, scores in enumerate(filled)})

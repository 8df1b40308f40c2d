"""AUCs, and intervals for any weighted sum of them, such as the difference between two models on one test set."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.classifiers.features import Bools, Floats, Ints
from analysis.classifiers.report import Estimate


@dataclass(frozen=True)
class Term:
    """`weight` times the AUC of `scores`, which are for the rows of test set number `test`."""

    weight: float
    test: int
    scores: Floats


@dataclass(frozen=True)
class Truth:
    target: Bools
    groups: Ints


def auc(target: Bools, scores: Floats) -> float:
    return float(_share_below(scores[target], scores[~target]).mean())


def balanced_accuracy(target: Bools, said: Bools) -> float:
    return float(said[target].mean() + (~said[~target]).mean()) / 2


def best_cutoff(target: Bools, scores: Floats) -> float:
    """The score above which saying yes gives the highest balanced accuracy (Youden 1950)."""
    levels = np.unique(scores)
    cutoffs = (levels + np.append(levels[1:], levels[-1] + 1)) / 2
    gain = _share_below(cutoffs, scores[~target]) - _share_below(cutoffs, scores[target])
    return float(cutoffs[gain.argmax()])


def estimate(terms: Sequence[Term], tests: Sequence[Truth], *, null: float = 0.0) -> Estimate:
    """The sum of the terms, with a 95% interval and a two-sided p against `null`.

    The variance is that of DeLong, DeLong and Clarke-Pearson (1988), with the rows of a group added up before
    squaring as in Obuchowski (1997). Degrees of freedom are Satterthwaite's, over each test set's two classes.
    """
    value, groups, pulls, variances, counts = 0.0, [], [], [], []
    for number in sorted({term.test for term in terms}):
        test, own = tests[number], [term for term in terms if term.test == number]
        for sign, rows in ((1, test.target), (-1, ~test.target)):
            placed = np.sum(
                [term.weight * _share_below(sign * term.scores[rows], sign * term.scores[~rows]) for term in own],
                axis=0,
            )
            value += float(placed.mean()) / 2  # either class's placements average to the AUC
            ids, members = np.unique(test.groups[rows], return_inverse=True)
            pull = np.bincount(members, placed - placed.mean()) / rows.sum() * np.sqrt(len(ids) / (len(ids) - 1))
            groups.append(ids)
            pulls.append(pull)
            variances.append(pull @ pull)
            counts.append(len(ids))
    members = np.unique(np.concatenate(groups), return_inverse=True)[1]
    error = float(np.linalg.norm(np.bincount(members, np.concatenate(pulls))))
    # Models that separate a test set perfectly show no variance, yet the next row drawn might be misplaced.
    error = max(error, max(abs(term.weight) for term in terms) / (2 * min(counts)))
    parts = np.array(variances) + 1e-30
    freedom = parts.sum() ** 2 / (parts**2 / (np.array(counts) - 1)).sum()
    margin = float(special.stdtrit(freedom, 0.975)) * error
    p = max(2 * float(special.stdtr(freedom, -abs(value - null) / error)), sys.float_info.min)
    lowest, highest = (sum(bound(term.weight, 0) for term in terms) for bound in (min, max))
    return Estimate(value=value, low=max(value - margin, lowest), high=min(value + margin, highest), p=p)


def _share_below(values: Floats, others: Floats) -> Floats:
    """For each value, the share of `others` below it, ties counting half."""
    others = np.sort(others)
    return (np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")) / (2 * len(others))

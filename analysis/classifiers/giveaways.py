"""Features that answer the question by themselves, found on the training rows alone."""

from collections.abc import Iterator, Sequence

import numpy as np

from analysis.classifiers.dataset import Dataset
from analysis.classifiers.features import Bools, Features, Floats, Ints
from analysis.classifiers.report import Giveaway
from analysis.classifiers.scores import auc

TELLING_AUC = 0.98
SUSPECT_AUC = 0.95  # in both cultures: named, but kept
CHANCE = 1e-7  # of a flag that is always yes by luck; small, since thousands of flags are tried
COVERAGE = 0.05  # of the yes rows, for such a flag to be worth naming


def find_giveaways(dataset: Dataset, train: Sequence[Ints], *, keep: bool) -> tuple[list[Giveaway], Bools]:
    """The giveaways, and which features remain.

    One that tells the answer the same way in both cultures is a leak and is removed. One that does so in a single
    culture, or in opposite ways, may be the very difference that is sought, so it is only named.
    """
    rows = np.concatenate(train)
    features, target, culture = dataset.features.take(rows), dataset.target[rows], dataset.culture[rows]
    remain, found = np.ones(len(features.described), dtype=bool), dict[str, Giveaway]()
    # In a few rows a merely good feature can look almost perfect, so there it has to be perfect.
    bars = np.maximum(TELLING_AUC, 1 - np.bincount(culture) / 10_000)
    for name, indices, aucs in _single_aucs(features, target, culture):
        strengths, same_way = np.maximum(aucs, 1 - aucs), (aucs[0] > 0.5) == (aucs[1] > 0.5)
        telling = strengths >= bars
        if (telling.any() or (same_way and strengths.min() >= SUSPECT_AUC)) and remain[indices].all():
            removed = bool(telling.all() and same_way and not keep)
            figures = " and ".join(f"{strengths[index]:.2f} in {dataset.cultures[index]}" for index in (0, 1))
            figures += "" if same_way or not telling.all() else ", in opposite directions"
            found[name] = Giveaway(feature=name, reason=f"alone has an AUC of {figures}", removed=removed)
            remain[indices] = not removed
    counts = features.flags.sum(axis=0)
    rates = np.array([target[culture == index].mean() for index in (0, 1)])
    always = features.flags.T @ target.astype(float) == counts
    unlikely = features.flags.T @ np.log(rates)[culture] < np.log(CHANCE)
    for flag in np.flatnonzero(always & unlikely & (counts >= COVERAGE * target.sum())):
        feature = features.described[features.numbers.shape[1] + flag]
        if feature.column not in found:
            reason = f"comes with a yes in all of its {counts[flag]:,.0f} training rows"
            found.setdefault(feature.name, Giveaway(feature=feature.name, reason=reason, removed=False))
    return list(found.values()), remain


def _single_aucs(features: Features, target: Bools, culture: Ints) -> Iterator[tuple[str, list[int], Floats]]:
    """Each way to read one column or item: its name, its features, and its AUC in each culture."""

    def in_each(scores: Floats) -> Floats:
        return np.array([auc(target[culture == index], scores[culture == index]) for index in (0, 1)])

    edge = features.numbers.shape[1]
    for index, feature in enumerate(features.described[:edge]):
        if feature.kind != "embedding":
            values = features.numbers[:, index]
            missing = np.isnan(values)
            yield feature.name, [index], in_each(np.where(missing, np.median(values[~missing].tolist() or 0), values))
            yield feature.name, [index], in_each(missing.astype(float))
            yield feature.name, [index], in_each(_votes_of_others(values, target))
    categories: dict[str, list[int]] = {}
    for index, feature in enumerate(features.described):
        if feature.kind == "category":
            categories.setdefault(feature.column, []).append(index)
    for column, indices in categories.items():
        levels = features.flags[:, np.array(indices) - edge] @ np.arange(1.0, len(indices) + 1)
        yield column, indices, in_each(_votes_of_others(levels, target))
    # A flag's AUC is one half, plus half the difference between its shares of the yes rows and of the no rows.
    shares = [[features.flags[(culture == c) & (target == answer)].mean(axis=0) for answer in (0, 1)] for c in (0, 1)]
    aucs = np.array([(1 + yes - no) / 2 for no, yes in shares])
    for flag in np.flatnonzero((np.maximum(aucs, 1 - aucs) >= SUSPECT_AUC).any(axis=0)).tolist():
        yield features.described[edge + flag].name, [edge + flag], aucs[:, flag]


def _votes_of_others(levels: Floats, target: Bools) -> Floats:
    """Whether most other rows at the same level are yes (1) or no (0); one half where that says little."""
    members = np.unique(levels, return_inverse=True)[1]
    others = np.bincount(members)[members] - 1
    share = np.divide(
        np.bincount(members, target)[members] - target, others, out=np.full(len(target), 0.5), where=others > 0
    )
    # Leaving a row out tilts its level's share against it, which in a mixed level would read as a perfect predictor.
    return np.select([share >= 0.9, share <= 0.1], [1.0, 0.0], 0.5)

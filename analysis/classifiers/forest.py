"""A random forest (Breiman 2001), tuned on the number of features tried at each split.

The trees are scikit-learn's and the bagging is ours. It draws whole groups, since a row is not out of the bag while
its duplicate is in it; it draws a borrowed row with the probability that is its weight; and it keeps each tree's
votes in place of the tree.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from analysis.classifiers.features import Bools, Features, Floats, Ints
from analysis.classifiers.question import Settings
from analysis.classifiers.scores import auc, best_cutoff
from analysis.classifiers.training import Fit, Training, Workers

SPLIT_FACTORS = (0.25, 0.5, 1.0, 2.0, 4.0)  # times the square root of the number of features
TUNING_TREES = 100
TREES_AT_ONCE = 25
SPARSE_BELOW = 0.05  # the share of filled cells under which the sparse tree builder is the quicker


@dataclass(frozen=True)
class Votes:
    out_of_bag: Floats  # for each training row, the mean vote of the trees that never saw its group
    test: Floats
    importances: Floats


def split_sizes(features: int) -> list[int]:
    if features <= len(SPLIT_FACTORS):
        return list(range(1, features + 1))
    # With few features the factors would round to the same size, so each size keeps a place of its own.
    spare = features - len(SPLIT_FACTORS)
    return [int(np.clip(round(f * features**0.5), place, spare + place)) for place, f in enumerate(SPLIT_FACTORS, 1)]


def fit_forest(training: Training, test: Features, workers: Workers, *, settings: Settings, seed: int) -> Fit:
    """Yes or no is decided at the cut-off with the best balanced accuracy on the out-of-bag votes."""
    forest = Forest(training, workers, seed)
    judged, sizes = training.judged, split_sizes(int(forest.used.sum()))

    def judge(size: int) -> float:
        if settings.forest_tuning == "out-of-bag":
            votes = forest.grow(size, trees=min(TUNING_TREES, settings.trees))
            return auc(training.target[judged], votes.out_of_bag[judged])
        scores = [
            auc(training.target[held], forest.grow(size, trees=settings.trees, rows=taught).out_of_bag[held])
            for taught, held in training.cross_validation()
        ]
        return float(np.mean(scores))

    scores = [judge(size) for size in sizes]
    size = sizes[int(np.argmax(scores))]
    votes = forest.grow(size, trees=settings.trees, test=test)
    cutoff = best_cutoff(training.target[judged], votes.out_of_bag[judged])
    return Fit(
        scores=votes.test,
        said=votes.test > cutoff,
        chosen={"features per split": size, "cut-off": cutoff},
        tuning_auc=max(scores),
        importances=votes.importances,
    )


class Forest:
    """Grows forests on one training set. All of them draw the same bags, so that their scores compare closely."""

    def __init__(self, training: Training, workers: Workers, seed: int) -> None:
        self.training, self.workers, self.seed = training, workers, seed
        self.used = training.features.varying()
        self.used[0] |= not self.used.any()  # a tree needs a column, even one that tells it nothing
        self.sparse = self._matrix(training.features).nnz < SPARSE_BELOW * len(training.target) * self.used.sum()
        self.by_row = self._matrix(training.features, dense=not self.sparse)
        self.by_column = self.by_row.tocsc() if self.sparse else np.asfortranarray(self.by_row)

    def grow(self, size: int, *, trees: int, rows: Ints | None = None, test: Features | None = None) -> Votes:
        """`rows` limits the bags to those rows; the others are then out of every bag."""
        training = self.training
        rows = np.arange(len(training.target)) if rows is None else rows
        ids, members = np.unique(training.groups[rows], return_inverse=True)
        target, class_weights = training.target.astype(np.float64), training.class_weights()
        asked = None if test is None else self._matrix(test, dense=not self.sparse)

        def grow_batch(first: int) -> list[Floats]:
            random = np.random.default_rng([self.seed, first])
            splits = np.random.RandomState(random.integers(2**32))
            bag = np.zeros(len(target))
            votes, voters = np.zeros(len(target)), np.zeros(len(target))
            answers, gains = np.zeros(0 if asked is None else asked.shape[0]), np.zeros((2, self.used.sum()))
            for _ in range(min(TREES_AT_ONCE, trees - first)):
                bag[rows] = np.bincount(random.integers(len(ids), size=len(ids)), minlength=len(ids))[members]
                left_out = bag == 0
                # Of a small, mostly borrowed bag nothing might remain, so its heaviest row always does.
                drawn = random.random(len(bag)) * training.weights[~left_out].max() < training.weights
                # On a 0/1 target the squared error is the Gini impurity, and this tree skips the class checks.
                tree = DecisionTreeRegressor(max_features=size, random_state=splits)
                tree.fit(self.by_column, target, sample_weight=bag * drawn * class_weights, check_input=False)
                votes += left_out * tree.predict(self.by_row, check_input=False)
                voters += left_out
                if asked is not None:
                    answers += tree.predict(asked, check_input=False)
                    gains += _gains(tree.tree_)
            return [votes, voters, answers, gains]

        batches = self.workers.map(grow_batch, range(0, trees, TREES_AT_ONCE))
        votes, voters, answers, (signed, total) = (np.sum(part, axis=0) for part in zip(*batches, strict=True))
        importances = np.zeros(len(self.used))
        importances[self.used] = signed / (total.sum() or 1.0)
        out_of_bag = np.divide(votes, voters, out=np.full(len(votes), 0.5), where=voters > 0)
        return Votes(out_of_bag, answers / trees, importances)

    def _matrix(self, features: Features, *, dense: bool = False) -> Any:
        matrix = features.select(self.used).matrix().astype(np.float32)
        return matrix.toarray() if dense else matrix


def _gains(tree: Any) -> Floats:
    """Each feature's fall in impurity: first with a minus where more of it means no, then plain.

    Splits on noise point either way and cancel in the signed sum, where the plain one would credit them.
    """
    nodes: Bools = tree.children_left >= 0
    left, right = tree.children_left[nodes], tree.children_right[nodes]
    impurity, value = tree.impurity * tree.weighted_n_node_samples, tree.value[:, 0, 0]
    gain = impurity[nodes] - impurity[left] - impurity[right]
    return np.array(
        [
            np.bincount(tree.feature[nodes], g, tree.n_features)
            for g in (gain * np.sign(value[right] - value[left]), gain)
        ]
    )

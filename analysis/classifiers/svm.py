"""An RBF support vector machine, tuned on C and gamma by cross-validation.

Distances between rows are computed once and every kernel is made from them, where a plain grid search has libsvm
compute them again in each of its 200 fits. The scores are the same.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.svm import _libsvm

from analysis.classifiers.features import Bools, Features, Floats, Ints
from analysis.classifiers.scores import auc, balanced_accuracy
from analysis.classifiers.training import Fit, Training, Workers

COSTS = (0.25, 1.0, 4.0, 16.0)
GAMMA_FACTORS = (0.1, 0.3, 1.0, 3.0, 10.0)  # over the mean squared distance between training rows
TEST_ROWS_AT_ONCE = 1_000


@dataclass(frozen=True)
class Machine:
    coefficients: Floats  # one for each training row; 0 unless it is a support vector
    intercept: float

    def decide(self, kernel: Floats) -> Floats:
        """Rounding keeps equal rows tied wherever they lie in the matrix."""
        return np.asarray(kernel @ self.coefficients + self.intercept).round(12)


@dataclass(frozen=True)
class Search:
    gammas: Floats
    auc: Floats  # (costs, gammas), the mean over folds
    balanced_accuracy: Floats

    def best(self, scores: Floats) -> tuple[float, float]:
        """C and gamma; among equals, the smoothest."""
        cost, gamma = np.unravel_index(scores.round(12).argmax(), scores.shape)
        return COSTS[cost], float(self.gammas[gamma])


def gammas_for(distances: Floats) -> Floats:
    return np.asarray(np.divide(GAMMA_FACTORS, distances.mean() or 1.0))


def search_svm(training: Training, distances: Floats, workers: Workers) -> Search:
    gammas, all_weights = gammas_for(distances), training.weights * training.class_weights()

    def score_fold(fold: tuple[Ints, Ints]) -> Floats:
        taught, held = fold
        within, across = distances[np.ix_(taught, taught)], distances[np.ix_(held, taught)]
        target, table = training.target[held], np.empty((2, len(COSTS), len(gammas)))
        kernel, weights = np.empty_like(within), all_weights[taught]
        for column, gamma in enumerate(gammas):
            np.exp(np.multiply(within, -gamma, out=kernel), out=kernel)
            held_kernel = np.exp(-gamma * across)
            for row, cost in enumerate(COSTS):
                machine = _solve(kernel, training.target[taught], weights, cost)
                scores = machine.decide(held_kernel)
                table[:, row:, column] = [[auc(target, scores)], [balanced_accuracy(target, scores > 0)]]
                # C only bounds the coefficients. Once they stay well clear of it, a larger one changes nothing.
                if (np.abs(machine.coefficients) < cost * weights / 2).all():
                    break
        return table

    by_auc, by_accuracy = np.mean(list(workers.map(score_fold, training.cross_validation())), axis=0)
    return Search(gammas, by_auc, by_accuracy)


def fit_svm(training: Training, test: Features, workers: Workers) -> Fit:
    """As in the paper, scores come from the grid's best AUC, and yes or no from its best balanced accuracy."""
    distances = training.features.squared_distances(training.features)
    search = search_svm(training, distances, workers)
    points = [search.best(search.auc), search.best(search.balanced_accuracy)]
    weights = training.weights * training.class_weights()
    machines = [*workers.map(lambda at: _solve(np.exp(-at[1] * distances), training.target, weights, at[0]), points)]

    def answer(rows: Ints) -> Floats:
        across = test.take(rows).squared_distances(training.features)
        return np.array([each.decide(np.exp(-at[1] * across)) for each, at in zip(machines, points, strict=True)])

    count = len(test.numbers)
    chunks = np.array_split(np.arange(count), -(-count // TEST_ROWS_AT_ONCE))
    scores, margins = np.hstack(list(workers.map(answer, chunks)))
    return Fit(
        scores=scores,
        said=margins > 0,
        chosen=dict(zip(("C", "gamma", "C for yes or no", "gamma for yes or no"), points[0] + points[1], strict=True)),
        tuning_auc=float(search.auc.max()),
        importances=np.empty(0),
    )


def _solve(kernel: Floats, target: Bools, weights: Floats, cost: float) -> Machine:
    """What `SVC.fit` calls, without the checks around it: they hold the GIL, and outlast a small fit."""
    _libsvm.set_verbosity_wrap(0)
    support, _, _, duals, intercept, *_ = _libsvm.fit(
        kernel, target.astype(np.float64), kernel="precomputed", C=cost, sample_weight=weights
    )
    coefficients = np.zeros(len(target))
    coefficients[support] = -duals[0]  # libsvm's positive side is the first class, which is no
    return Machine(coefficients, -float(intercept[0]))

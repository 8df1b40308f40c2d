"""What the forest and the SVM have in common: the rows they learn from, the threads they use, what they return."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import joblib
import numpy as np
import sklearn
from threadpoolctl import threadpool_limits

from analysis.classifiers.features import Bools, Features, Floats, Ints
from analysis.classifiers.splits import FOLDS

Item = TypeVar("Item")
Output = TypeVar("Output")


@dataclass(frozen=True)
class Training:
    features: Features  # scaled
    target: Bools
    groups: Ints
    folds: Ints  # -1 for a row that every fold trains on
    judged: Bools  # the rows on which tuning is scored: all but borrowed ones
    weights: Floats  # 1, or less for a borrowed row

    def class_weights(self) -> Floats:
        """For each row, the factor that gives yes and no the same total weight."""
        totals = np.bincount(self.target, self.weights)
        return np.asarray((totals.sum() / 2 / totals)[self.target.astype(int)])

    def cross_validation(self) -> list[tuple[Ints, Ints]]:
        """The rows to train on and the rows to score, for each fold."""
        return [
            (np.flatnonzero(self.folds != fold), np.flatnonzero((self.folds == fold) & self.judged))
            for fold in range(self.folds.max() + 1)
        ]


@dataclass(frozen=True)
class Fit:
    """A tuned model's answers for the test rows. The model itself is not kept."""

    scores: Floats
    said: Bools
    chosen: dict[str, float]
    tuning_auc: float
    importances: Floats  # signed, one for each feature; empty for an SVM


@dataclass(frozen=True)
class Workers:
    executor: ThreadPoolExecutor
    tick: Callable[[], None]

    def map(self, function: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
        """Outputs come in the order of the items, so no result depends on the number of threads."""
        for output in self.executor.map(function, items):
            self.tick()
            yield output


def count_threads() -> int:
    return min(int(joblib.cpu_count()), FOLDS)


@contextmanager
def start_workers(*, threads: int | None = None, tick: Callable[[], None] = lambda: None) -> Iterator[Workers]:
    """Threads suffice, since libsvm and the tree builder release the GIL. `tick` may raise to stop the work."""
    executor = ThreadPoolExecutor(threads or count_threads(), initializer=_skip_repeated_checks)
    try:
        with threadpool_limits(1):
            yield Workers(executor, tick)
    finally:
        executor.shutdown(cancel_futures=True)


def _skip_repeated_checks() -> None:
    """The setting is the thread's own, and checking the same arrays takes as long as a small fit."""
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)

"""The Thai and Cajun-Creole report against scikit-learn's GridSearchCV, on the same cores, rows, folds and grids.

The baseline gets all 2,243 ingredients as a sparse matrix, on which it is several times quicker than on a dense one.
"""

import time
from collections.abc import Callable
from typing import Any

from benchmarks.timing import Comparison, interleave, shared_data

TIMED_FOLDS, TIMED_TREES = 2, 50


def _plan() -> Any:
    from analysis.classifiers.dataset import prepare_dataset
    from analysis.classifiers.plan import make_plan
    from analysis.classifiers.question import Question, Settings
    from lab.tables import read_table

    question = Question("cuisine", ("thai", "cajun_creole"), items="ingredients", contains="sugar")
    return make_plan(prepare_dataset(read_table(shared_data("culture/whats_cooking.json.zip")), question), Settings())


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


class Baseline:
    """One model's searches, as a user of scikit-learn would write them."""

    def __init__(self, plan: Any, model: Any) -> None:
        from analysis.classifiers.experiment import arrange_rows
        from analysis.classifiers.svm import gammas_for
        from analysis.classifiers.training import count_threads

        self.training, self.test = arrange_rows(plan, model)
        in_use = self.training.features.varying() | self.test.varying()
        self.rows, self.test_rows = (part.select(in_use).matrix() for part in (self.training.features, self.test))
        self.weights = self.training.weights * self.training.class_weights()
        self.gammas = list(gammas_for(self.training.features.squared_distances(self.training.features)))
        self.jobs = count_threads()

    def search(self, learner: Any, grid: dict[str, Any], *, folds: int, refit: Any, dense: bool = False) -> Any:
        from sklearn.model_selection import GridSearchCV

        scoring, splits = ["roc_auc", "balanced_accuracy"], self.training.cross_validation()[:folds]
        search = GridSearchCV(learner, grid, scoring=scoring, cv=splits, refit=refit, n_jobs=self.jobs)
        return search.fit(self.rows.toarray() if dense else self.rows, self.training.target, sample_weight=self.weights)

    def search_svm(self, *, folds: int, refit: Any = False, dense: bool = False) -> Any:
        from sklearn.svm import SVC

        from analysis.classifiers.svm import COSTS

        return self.search(SVC(), {"C": COSTS, "gamma": self.gammas}, folds=folds, refit=refit, dense=dense)

    def search_forest(self, *, folds: int, trees: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        from analysis.classifiers.forest import split_sizes

        grid = {"max_features": split_sizes(int(self.training.features.varying().sum()))}
        return self.search(RandomForestClassifier(trees, random_state=0), grid, folds=folds, refit=False)

    def warm_up(self) -> None:
        """Starting its processes is not held against the baseline."""
        self.search_forest(folds=2, trees=2)


def _same_cells(ours: Any, search: Any) -> bool:
    import numpy as np

    theirs = [search.cv_results_[f"mean_test_{score}"] for score in ("roc_auc", "balanced_accuracy")]
    return bool(np.allclose([ours.auc.ravel(), ours.balanced_accuracy.ravel()], theirs, rtol=0, atol=1e-9))


def svm() -> Comparison:
    """One model in full on both sides: 20 points times 10 folds, the refit and the test rows' scores."""
    from dataclasses import replace

    import numpy as np

    from analysis.classifiers.svm import fit_svm, search_svm
    from analysis.classifiers.training import start_workers

    peer = Baseline(_plan(), "both")
    peer.warm_up()
    training = peer.training
    with start_workers() as workers:
        cells = search_svm(training, training.features.squared_distances(training.features), workers)

    def ours() -> Any:
        with start_workers() as workers:
            return fit_svm(training, peer.test, workers).scores

    def baseline() -> Any:
        search = peer.search_svm(folds=10, refit="roc_auc")
        return search, search.decision_function(peer.test_rows)

    def same(scores: Any, theirs: Any) -> bool:
        return _same_cells(cells, theirs[0]) and bool(np.allclose(scores, theirs[1], rtol=0, atol=1e-9))

    result = interleave("classifier.svm", ours, baseline, same=same, rounds=1, warm_up=False)
    dense = 10 * _timed(lambda: peer.search_svm(folds=1, dense=True))[1]
    return replace(result, notes={"baseline_on_dense_rows_s": round(dense, 1), "dense_scaled_from": "1 fold of 10"})


def report() -> Comparison:
    """Ours in full, from the file. After each of our models the baseline does a part of its search for the same one."""
    from analysis.classifiers.experiment import ORDER, Experiment

    plan, ours = _timed(_plan)
    experiment = Experiment(plan)
    peers = {model: Baseline(plan, model) for _, model in ORDER}
    peers["a"].warm_up()
    steps, seconds, first, apart = experiment.run(), {"svm": 0.0, "forest": 0.0}, 0.0, 0.0
    for learner, model in ORDER:
        ours += _timed(lambda: next(steps))[1]
        first = first or ours
        peer, share = peers[model], TIMED_FOLDS / 10
        if learner == "svm":
            search, taken = _timed(lambda peer=peer: peer.search_svm(folds=TIMED_FOLDS))
        else:
            search, taken = _timed(lambda peer=peer: peer.search_forest(folds=TIMED_FOLDS, trees=TIMED_TREES))
            share *= TIMED_TREES / plan.settings.trees
        seconds[learner] += taken / share
        theirs = search.cv_results_["mean_test_roc_auc"].max()
        apart += (experiment.fits[learner, model].tuning_auc - theirs) / len(ORDER)
    steps.close()
    if abs(apart) > 0.05:
        raise AssertionError(f"classifier.report: the two sides' tuning AUCs are {apart:.3f} apart on average.")
    notes = {
        "first_results_s": round(first, 1),
        "baseline_svm_s": round(seconds["svm"]),
        "baseline_forest_s": round(seconds["forest"]),
        "baseline_scaled_from": f"{TIMED_FOLDS} folds of 10 and {TIMED_TREES} trees of 1,000; refits not counted",
        "forest_gain": "comes from out-of-bag tuning",
    }
    return Comparison("classifier.report", ours, sum(seconds.values()), "s", notes)


BENCHMARKS = {"classifier.report": report, "classifier.svm": svm}

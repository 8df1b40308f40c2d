"""Training the models one after another, with a fuller report after each."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from analysis.classifiers.borrowing import weigh_borrowed
from analysis.classifiers.dataset import prepare_dataset
from analysis.classifiers.features import Feature, Features, Floats, Ints
from analysis.classifiers.findings import gather_report
from analysis.classifiers.forest import fit_forest
from analysis.classifiers.plan import Plan, make_plan
from analysis.classifiers.question import Question, Settings
from analysis.classifiers.report import BORROWING, LEARNERS, OWN, Learner, Model, Report, Transfer, name_models
from analysis.classifiers.splits import deal_folds
from analysis.classifiers.svm import fit_svm
from analysis.classifiers.training import Fit, Training, Workers, start_workers
from analysis.classifiers.transfer import map_transfer
from lab.tables import Table, read_table

if TYPE_CHECKING:
    import pandas as pd

MODELS: tuple[Model, ...] = (*OWN, "both", "both_with_culture", *BORROWING)
# The quicker learner first, and the verdict's four models before the rest.
ORDER: tuple[tuple[Learner, Model], ...] = tuple(
    (learner, model) for start in (0, 2, 4) for learner in reversed(LEARNERS) for model in MODELS[start : start + 2]
)


@dataclass
class Experiment:
    """Each step has a seed of its own, so one that resumes with the `fits` so far gives the same report."""

    plan: Plan
    fits: dict[tuple[Learner, Model], Fit] = field(default_factory=dict)
    transfer: Transfer | None = None

    def run(
        self, *, threads: int | None = None, tick: Callable[[], None] = lambda: None
    ) -> Generator[Report, None, None]:
        """`tick` is called several times a second, and may raise to stop."""
        with start_workers(threads=threads, tick=tick) as workers:
            for learner, model in ORDER:
                if (learner, model) not in self.fits:
                    self.fits[learner, model] = fit_model(self.plan, learner, model, workers)
                    if self.transfer is None and len(self.fits) > 1:
                        random = np.random.default_rng([self.plan.settings.seed, len(MODELS)])
                        size = len(self.plan.split.train[0])
                        self.transfer = map_transfer(self.plan.dataset, workers, train_rows=size, random=random)
                    yield self.report()

    def report(self) -> Report:
        return gather_report(self.plan, self.fits, self.transfer, complete=len(self.fits) == len(ORDER))

    def share_done(self) -> float:
        """Of the time, roughly: a forest takes twice as long as an SVM, and both slow down with more rows."""
        costs = {step: len(self.plan.split.rows_of(step[1])) * (2 if step[0] == "forest" else 1) for step in ORDER}
        return sum(costs[step] for step in self.fits) / sum(costs.values())

    def next_step(self) -> str:
        names = name_models(self.plan.dataset.cultures)
        waiting = (
            f"{LEARNERS[learner]}: {names[model]}" for learner, model in ORDER if (learner, model) not in self.fits
        )
        return next(waiting, "")


def compare_cultures(table: "Table | pd.DataFrame", question: Question, settings: Settings | None = None) -> Report:
    """The whole report in one call."""
    if not isinstance(table, Table):
        table = read_table(table.to_json(orient="records", double_precision=15, date_format="iso").encode())
    *_, report = Experiment(make_plan(prepare_dataset(table, question), settings or Settings())).run()
    return report


def fit_model(plan: Plan, learner: Learner, model: Model, workers: Workers) -> Fit:
    training, test = arrange_rows(plan, model)
    if learner == "svm":
        return fit_svm(training, test, workers)
    seed = plan.settings.seed * len(MODELS) + MODELS.index(model)
    return fit_forest(training, test, workers, settings=plan.settings, seed=seed)


def arrange_rows(plan: Plan, model: Model) -> tuple[Training, Features]:
    """A model's training set, and the two test sets one after the other, scaled as the training set is."""
    dataset, rows = plan.dataset, plan.split.rows_of(model)

    def features_of(rows: Ints) -> Features:
        features = dataset.features.take(rows)
        if model != "both_with_culture":
            return features
        # A flag for each culture, as any other category has.
        flags = sparse.csr_array(np.eye(2)[dataset.culture[rows]])
        described = [Feature(name, dataset.question.culture, "category") for name in dataset.cultures[:2]]
        return Features.join([features, Features.of_flags(flags, described)])

    unscaled, target, groups = features_of(rows), dataset.target[rows], dataset.groups[rows]
    features = unscaled.scaled(like=unscaled)
    own = np.ones(len(rows), dtype=bool)
    weights: Floats = np.ones(len(rows))
    if model in BORROWING:
        own = dataset.culture[rows] == BORROWING.index(model)
        weights = weigh_borrowed(features, target, own)
    folds = deal_folds(target, groups, own, np.random.default_rng([plan.settings.seed, MODELS.index(model), 1]))
    test = features_of(np.concatenate(plan.split.test)).scaled(like=unscaled)
    return Training(features, target, groups, folds, own, weights), test

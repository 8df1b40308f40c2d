"""From the models' answers to the report. Every figure is for one culture's test set; the two are never pooled."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from analysis.classifiers.features import Bools, Feature, Floats, Ints
from analysis.classifiers.plan import Plan
from analysis.classifiers.report import (
    BORROWING,
    FORMAT_VERSION,
    LEARNERS,
    OWN,
    Comparison,
    Confusion,
    Contrast,
    Difference,
    Learner,
    Mistake,
    Model,
    Report,
    Result,
    Score,
    Transfer,
    name_models,
)
from analysis.classifiers.scores import Term, Truth, balanced_accuracy, estimate
from analysis.classifiers.training import Fit
from analysis.classifiers.verdict import mind_answers, reach_verdict

Fits = Mapping[tuple[Learner, Model], Fit]

ROC_POINTS = 120
DIFFERENCES = 12
MISTAKES = 8  # for each culture


def gather_report(plan: Plan, fits: Fits, transfer: Transfer | None, *, complete: bool) -> Report:
    dataset = plan.dataset
    tests = truths(plan)
    verdict, differences, mistakes = None, [], []
    if all((learner, model) in fits for learner in LEARNERS for model in OWN):
        scores = [tuple(by_test(plan, fits[learner, model].scores) for model in OWN) for learner in LEARNERS]
        said = [tuple(by_test(plan, fits[learner, model].said) for model in OWN) for learner in LEARNERS]
        verdict = mind_answers(reach_verdict(scores, tests, dataset.cultures), said, tests)
        differences, mistakes = _find_differences(plan, fits), list(_find_mistakes(plan, fits))
    results = [
        Result(
            learner=learner,
            model=model,
            name=name,
            train_rows=len(plan.split.rows_of(model)),
            chosen=fit.chosen,
            tuning_auc=fit.tuning_auc,
            scores=list(map(_score, dataset.cultures, tests, by_test(plan, fit.scores), by_test(plan, fit.said))),
        )
        for learner in LEARNERS
        for model, name in name_models(dataset.cultures).items()
        if (fit := fits.get((learner, model)))
    ]
    return Report(
        format_version=FORMAT_VERSION,
        complete=complete,
        question=dataset.question,
        settings=plan.settings,
        data=plan.data,
        verdict=verdict,
        results=results,
        comparisons=list(_compare(plan, fits, tests)),
        differences=differences,
        mistakes=mistakes,
        transfer=transfer,
    )


def truths(plan: Plan) -> list[Truth]:
    return [Truth(plan.dataset.target[rows], plan.dataset.groups[rows]) for rows in plan.split.test]


def by_test(plan: Plan, answers: NDArray[Any]) -> list[NDArray[Any]]:
    return np.split(answers, [len(plan.split.test[0])])


def _score(culture: str, test: Truth, scores: Floats, said: Bools) -> Score:
    false_yes, true_yes, _ = roc_curve(test.target, scores)
    shown = np.unique(np.linspace(0, len(false_yes) - 1, ROC_POINTS).round().astype(int))
    return Score(
        tested_on=culture,
        auc=estimate([Term(1.0, 0, scores)], [test], null=0.5),
        balanced_accuracy=balanced_accuracy(test.target, said),
        confusion=Confusion(*np.bincount(2 * test.target + said, minlength=4).tolist()),
        false_yes_rate=false_yes[shown].round(4).tolist(),
        true_yes_rate=true_yes[shown].round(4).tolist(),
    )


def _compare(plan: Plan, fits: Fits, tests: list[Truth]) -> Iterator[Comparison]:
    contrasts: dict[Contrast, list[tuple[Model, Model]]] = {
        "own_vs_foreign": [("a", "b"), ("b", "a")],
        "own_vs_both": [(own, "both") for own in OWN],
        "knowing_culture": [("both_with_culture", "both")] * 2,
        "borrowing": list(zip(BORROWING, OWN, strict=True)),
    }
    for contrast, pairs in contrasts.items():
        for test, pair in enumerate(pairs):
            for learner in LEARNERS:
                if all((learner, model) in fits for model in pair):
                    first, second = (by_test(plan, fits[learner, model].scores)[test] for model in pair)
                    difference = estimate([Term(1.0, test, first), Term(-1.0, test, second)], tests)
                    yield Comparison(contrast, learner, plan.dataset.cultures[test], difference)


def _join_opposites(described: Sequence[Feature], importances: Floats) -> Floats:
    """A category of two values is one feature: a tree splits on either flag by chance, and in opposite directions."""
    categories = defaultdict(list)
    for index, feature in enumerate(described):
        if feature.kind == "category":
            categories[feature.column].append(index)
    for first, second in (flags for flags in categories.values() if len(flags) == 2):
        importances[:, second] -= importances[:, first]
        importances[:, first] = 0
    return importances


def _find_differences(plan: Plan, fits: Fits) -> list[Difference]:
    """The features whose signed importance differs most between the two single-culture forests."""
    features = plan.dataset.features
    importances = _join_opposites(features.described, np.array([fits["forest", model].importances for model in OWN]))
    # One dimension of an embedding means nothing to a reader; the mistakes show such data better.
    apart = np.abs(importances[0] - importances[1]) * [feature.kind != "embedding" for feature in features.described]

    def correlation(index: int, rows: Ints) -> float | None:
        column = features.take(rows).select(np.arange(len(apart)) == index)
        values = column.scaled(like=column).matrix().toarray()[:, 0]
        return float(np.corrcoef(values, plan.dataset.target[rows])[0, 1]) if np.ptp(values) else None

    return [
        Difference(
            feature=features.described[index].name,
            importance=importances[:, index].tolist(),
            correlation=[correlation(index, rows) for rows in plan.split.train],
        )
        for index in np.argsort(-apart, kind="stable")[:DIFFERENCES].tolist()
        if apart[index] > 0
    ]


def _find_mistakes(plan: Plan, fits: Fits) -> Iterator[Mistake]:
    for test, rows in enumerate(plan.split.test):
        own, foreign = fits["forest", OWN[test]], fits["forest", OWN[1 - test]]
        target = plan.dataset.target[rows]
        telling = (by_test(plan, own.said)[test] == target) & (by_test(plan, foreign.said)[test] != target)
        apart = np.abs(by_test(plan, own.scores - foreign.scores)[test])
        for row in rows[telling][np.argsort(-apart[telling], kind="stable")[:MISTAKES]]:
            yield Mistake(int(plan.dataset.rows[row]), plan.dataset.cultures[test], bool(plan.dataset.target[row]))

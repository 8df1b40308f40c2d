import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from analysis.classifiers.dataset import prepare_dataset
from analysis.classifiers.experiment import Experiment, arrange_rows, compare_cultures, fit_model
from analysis.classifiers.forest import split_sizes
from analysis.classifiers.plan import make_plan
from analysis.classifiers.question import Settings
from analysis.classifiers.scores import auc
from analysis.classifiers.svm import COSTS, fit_svm, search_svm
from analysis.classifiers.training import start_workers
from lab.errors import InputError
from tests.analysis.classifiers.samples import ASK, QUICK, as_table, dishes


@pytest.fixture
def workers():
    with start_workers() as started:
        yield started


def plan_for(records, effort=QUICK, **question):
    return make_plan(prepare_dataset(as_table(records), replace(ASK, **question)), effort)


def test_the_svm_scores_are_those_of_a_plain_grid_search(workers):
    training, test = arrange_rows(plan_for(dishes()), "a_borrowing")
    search = search_svm(training, training.features.squared_distances(training.features), workers)
    plain = GridSearchCV(
        SVC(),
        {"C": COSTS, "gamma": search.gammas},
        scoring=["roc_auc", "balanced_accuracy"],
        cv=training.cross_validation(),
        refit="roc_auc",
    ).fit(training.features.matrix(), training.target, sample_weight=training.weights * training.class_weights())

    assert search.auc.size == 20
    assert search.auc.ravel() == pytest.approx(plain.cv_results_["mean_test_roc_auc"], abs=1e-9)
    assert search.balanced_accuracy.ravel() == pytest.approx(plain.cv_results_["mean_test_balanced_accuracy"], abs=1e-9)
    assert fit_svm(training, test, workers).scores == pytest.approx(plain.decision_function(test.matrix()), abs=1e-9)


def test_the_forest_votes_like_scikit_learns(workers):
    plan = plan_for(dishes(150), Settings(trees=300))
    (training, test), fit = arrange_rows(plan, "a"), fit_model(plan, "forest", "a", workers)
    plain = RandomForestClassifier(300, max_features=fit.chosen["features per split"], random_state=0)
    votes = plain.fit(training.features.matrix(), training.target).predict_proba(test.matrix())[:, 1]
    assert np.abs(fit.scores - votes).mean() < 0.04


@pytest.mark.parametrize("tuning", ["out-of-bag", "folds"])
def test_copies_of_noise_do_not_look_learnable_to_the_forests_tuning(workers, tuning):
    random = np.random.default_rng(0)
    noise = [record | {"liked": str(random.choice(["yes", "no"]))} for record in dishes(90)]
    plan = plan_for(noise * 4, Settings(trees=10 if tuning == "folds" else 50, forest_tuning=tuning))
    assert fit_model(plan, "forest", "a", workers).tuning_auc < 0.75  # with copies in the bag it would be 1


@pytest.mark.parametrize("features", [5, 6, 22, 1000])
def test_the_forest_tries_five_sizes(features):
    sizes = split_sizes(features)
    assert len(set(sizes)) == 5
    assert 1 <= min(sizes) <= max(sizes) <= features


def test_borrowing_helps_a_scarce_culture_and_discounts_rows_that_contradict_it(workers):
    alike = plan_for(dishes(45, lands=("north",)) + dishes(400, lands=("south",), seed=1))
    opposed = plan_for(dishes(300))
    weights = [(t := arrange_rows(plan, "a_borrowing")[0]).weights[~t.judged].mean() for plan in (alike, opposed)]
    assert weights[0] > 0.8 > 0.65 > weights[1]
    assert len(alike.split.rows_of("a_borrowing")) == 30 + 200
    # Both lands follow one rule, so the larger test set measures either model.
    own, borrowing = (fit_model(alike, "forest", model, workers).scores[15:] for model in ("a", "a_borrowing"))
    target = alike.dataset.target[alike.split.test[1]]
    assert auc(target, borrowing) > auc(target, own)


def test_a_planted_gap_is_found_explained_and_repeated_exactly():
    records = dishes(90, lands=("north", "south", "east"))
    report = compare_cultures(pd.DataFrame(records), ASK, QUICK)

    assert (report.complete, report.verdict.finding) == (True, "gap")
    heat = report.differences[0]
    assert (heat.feature, heat.importance[0] > 0.2, heat.importance[1] < -0.2) == ("heat", True, True)
    assert report.transfer.cultures == ["east", "north", "south"]
    assert (np.array(report.transfer.auc) > 0.5).tolist() == [[1, 0, 1], [0, 1, 0], [1, 0, 1]]
    knowing = [each.difference.value for each in report.comparisons if each.contrast == "knowing_culture"]
    assert np.mean(knowing) > 0.15
    for result in report.results:
        for score, rows in zip(result.scores, report.data.cultures, strict=True):
            assert sum(vars(score.confusion).values()) == rows.test
    *_, again = Experiment(plan_for(records)).run(threads=1)
    assert again == replace(report, data=replace(report.data, source="dishes.csv"))


def test_a_category_of_two_values_is_listed_once():
    records = [record | {"heat": "mild" if record["heat"] > 0 else "hot"} for record in dishes(90)]
    listed = [
        each for each in compare_cultures(pd.DataFrame(records), ASK, QUICK).differences if "heat" in each.feature
    ]
    assert [(each.feature, each.importance[0] > 0.2, each.importance[1] < -0.2) for each in listed] == [
        ("heat: mild", True, True)
    ]


ODD_COLUMNS = {
    "empty in one culture": lambda n, random: round(random.normal(), 3) if n % 2 else "",
    "constant in one culture": lambda n, random: round(random.normal(), 3) if n % 2 else 1,
    "one stray value": lambda n, random: 1e90 if n == 11 else random.normal() * 1e-30,
    "a rare flag": lambda n, random: "rare" if n == 4 else "",
    "two levels": lambda n, random: "ab"[random.integers(2)],
}


@pytest.mark.filterwarnings("error")
@settings(max_examples=12)
@given(st.sets(st.sampled_from(sorted(ODD_COLUMNS)), min_size=1), st.integers(4, 80), st.integers(0, 99))
def test_an_odd_table_gives_a_whole_report_or_a_message(monkeypatch, columns, cooks, seed):
    monkeypatch.setattr("analysis.classifiers.svm.GAMMA_FACTORS", (1.0,))
    random = np.random.default_rng(seed)
    records = [
        {"land": ASK.cultures[n % 2], "liked": int(n % 6 < 2), "cook": random.integers(cooks)}
        | {name: ODD_COLUMNS[name](n, random) for name in sorted(columns)}
        for n in range(100)
    ]
    try:
        plan = plan_for(records, Settings(trees=10, seed=seed), group="cook")
    except InputError:
        reject()
    *_, report = Experiment(plan).run()
    assert json.loads(json.dumps(asdict(report), allow_nan=False))["complete"]

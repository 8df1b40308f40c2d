from dataclasses import replace
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analysis.classifiers.dataset import prepare_dataset
from analysis.classifiers.experiment import MODELS, arrange_rows
from analysis.classifiers.plan import make_plan
from analysis.classifiers.question import Settings
from tests.analysis.classifiers.samples import ASK, QUICK, as_table, dishes


@given(seed=st.integers(0, 1000), cooks=st.integers(25, 200), extra=st.integers(0, 150))
def test_sizes_are_equal_and_no_duplicate_or_group_crosses_a_split_or_a_fold(seed, cooks, extra):
    random = np.random.default_rng(seed)
    records = dishes(70, seed=seed) + dishes(extra, lands=("south",), seed=seed + 1)
    records = [record | {"cook": f"cook {random.integers(cooks)}"} for record in records]
    records += [records[row] | {"land": "north", "cook": ""} for row in random.integers(len(records), size=20)]
    plan = make_plan(prepare_dataset(as_table(records), replace(ASK, group="cook")), Settings(seed=seed))

    def traces(rows):
        chosen = [records[row] for row in plan.dataset.rows[rows]]
        return {(r["heat"], r["price"]) for r in chosen} | {r["cook"] for r in chosen if r["cook"]}

    assert len({len(plan.split.rows_of(model)) for model in MODELS[:4]}) == 1
    for model in MODELS:
        assert traces(plan.split.rows_of(model)).isdisjoint(traces(np.concatenate(plan.split.test)))
    for test, culture in zip(plan.split.test, ASK.cultures, strict=True):
        assert {records[row]["land"] for row in plan.dataset.rows[test]} == {culture}
    for model in ("both", "a_borrowing"):
        rows, (training, _) = plan.split.rows_of(model), arrange_rows(plan, model)
        for taught, held in training.cross_validation():
            assert traces(rows[taught]).isdisjoint(traces(rows[held]))
            assert set(training.target[held]) == set(training.target[taught]) == {False, True}


def test_rows_that_are_alike_by_chance_are_not_duplicates():
    records = [record | {"heat": int(record["heat"] > 0)} for record in dishes()]
    dataset = prepare_dataset(as_table(records), replace(ASK, features=("heat", "colour")))
    assert len(set(dataset.groups)) == 120


def test_the_smallest_table_allowed_still_has_ten_folds():
    records = [record | {"liked": ("no", "yes")[n % 2]} for n, record in enumerate(dishes(30))]
    plan = make_plan(prepare_dataset(as_table(records), ASK), QUICK)
    assert [len(arrange_rows(plan, model)[0].cross_validation()) for model in MODELS] == [10] * 6


def test_scaling_and_folds_know_nothing_of_the_test_rows():
    plan = make_plan(prepare_dataset(as_table(dishes()), ASK), QUICK)
    numbers = plan.dataset.features.numbers.copy()
    numbers[np.concatenate(plan.split.test)] += 1000
    moved = replace(plan, dataset=replace(plan.dataset, features=replace(plan.dataset.features, numbers=numbers)))
    for model in MODELS:
        (before, _), (after, test) = arrange_rows(plan, model), arrange_rows(moved, model)
        assert np.array_equal(before.features.numbers, after.features.numbers)
        assert np.array_equal(before.weights, after.weights)
        assert test.numbers.min() > 100


def test_only_the_fourth_model_sees_the_culture():
    plan = make_plan(prepare_dataset(as_table(dishes()), ASK), QUICK)
    sees = [any(f.column == "land" for f in arrange_rows(plan, model)[0].features.described) for model in MODELS]
    assert sees == [False, False, False, True, False, False]


def test_another_seed_gives_another_split():
    dataset = prepare_dataset(as_table(dishes()), ASK)
    tests = [make_plan(dataset, Settings(seed=seed)).split.test[0].tolist() for seed in range(3)]
    assert all(first != second for first, second in combinations(tests, 2))

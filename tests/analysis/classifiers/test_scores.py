import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from analysis.classifiers.scores import Term, Truth, auc, balanced_accuracy, best_cutoff, estimate
from analysis.classifiers.verdict import mind_answers, reach_verdict

rated_rows = st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=30).map(
    lambda rows: [np.array(column) for column in zip((True, 2), (False, 3), *rows, strict=True)]
)


@given(rated_rows)
def test_auc_and_balanced_accuracy_match_scikit_learn_with_ties(rows):
    target, scores = rows
    assert auc(target, scores) == pytest.approx(roc_auc_score(target, scores))
    assert balanced_accuracy(target, scores > 2) == pytest.approx(balanced_accuracy_score(target, scores > 2))


@given(rated_rows)
def test_no_cutoff_has_a_better_balanced_accuracy_than_the_one_chosen(rows):
    target, scores = rows
    best = max(balanced_accuracy(target, scores > cutoff) for cutoff in range(6))
    assert balanced_accuracy(target, scores > best_cutoff(target, scores)) == pytest.approx(best)


def two_models(rows=80):
    random = np.random.default_rng(1)
    target = np.arange(rows) % 3 == 0
    return target, target + random.normal(size=rows), 0.5 * target + random.normal(size=rows)


def test_the_interval_of_a_difference_is_delongs():
    target, first, second = two_models()
    wins = (first[target, None] > first[~target]).astype(float) - (second[target, None] > second[~target])
    parts = [wins.mean(axis=axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1)]
    freedom = sum(parts) ** 2 / sum(part**2 / (wins.shape[1 - axis] - 1) for axis, part in enumerate(parts))
    expected = stats.t(freedom, wins.mean(), sum(parts) ** 0.5)

    found = estimate([Term(1, 0, first), Term(-1, 0, second)], [Truth(target, np.arange(80))])

    assert (found.value, found.low, found.high) == pytest.approx((wins.mean(), *expected.interval(0.95)))
    assert found.p == pytest.approx(2 * expected.cdf(0))


def test_repeating_every_row_within_its_group_does_not_narrow_the_interval():
    target, scores, _ = two_models()
    once = estimate([Term(1, 0, scores)], [Truth(target, np.arange(80))])
    repeated = estimate([Term(1, 0, scores.repeat(5))], [Truth(target.repeat(5), np.arange(80).repeat(5))])
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))


def test_a_perfect_model_has_an_interval_and_a_p_above_zero():
    target = np.arange(6000) % 2 == 0
    found = estimate([Term(1, 0, target * 1.0)], [Truth(target, np.arange(6000))], null=0.5)
    assert found.low < found.value == found.high == 1
    assert 0 < found.p < 0.001


def verdict_for(skills, random, rows=120):
    """`skills[trained on][tested on]` is how far a model's scores for yes lie above those for no."""
    tests = [Truth(np.arange(rows) % 4 == 0, np.arange(rows) + test * rows) for test in (0, 1)]
    scores = [[skill * tests[0].target + random.normal(size=rows) for skill in model] for model in skills]
    return reach_verdict([scores], tests, ("north", "south"))


def test_a_model_that_is_just_better_everywhere_is_seldom_taken_for_a_culture_gap():
    random = np.random.default_rng(0)
    findings = [verdict_for([[2, 2], [0.3, 0.3]], random).finding for _ in range(600)]
    assert 0 < findings.count("gap") / 600 <= 0.05


@pytest.mark.parametrize(
    ("skills", "rows", "finding"),
    [
        ([[2, 0], [0, 2]], 120, "gap"),
        ([[2, 2], [2, 2]], 4000, "none"),
        ([[1.2, 1.2], [1.2, 1.2]], 60, "unclear"),
        ([[0, 0], [0, 0]], 120, "unlearned"),
        ([[1, 3], [3, 1]], 400, "none"),
    ],
)
def test_the_verdict_tells_no_gap_from_too_little_evidence(skills, rows, finding):
    assert verdict_for(skills, np.random.default_rng(3), rows).finding == finding


@pytest.mark.parametrize(("shift", "words"), [(0, "Models carry over"), (9, "falls from 1.00 to 0.50")])
def test_models_that_keep_the_order_but_always_say_no_are_not_said_to_carry_over(shift, words):
    tests = [Truth(np.arange(200) % 2 == 0, np.arange(200) + test * 200) for test in (0, 1)]
    scores = np.array([[[tests[0].target - shift * (model != test) for test in (0, 1)] for model in (0, 1)]], float)
    verdict = mind_answers(reach_verdict(scores, tests, ("north", "south")), scores > 0.5, tests)
    assert words in verdict.headline + verdict.explanation
    assert (verdict.finding == "none") == (shift == 0)

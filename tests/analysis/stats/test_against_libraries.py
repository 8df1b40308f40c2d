"""What is written here for speed gives what SciPy, statsmodels and published examples give."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis.stats.agreement import cronbach_alpha, rater_agreement
from analysis.stats.anova import FTest, anova, games_howell, tukey, welch_anova
from analysis.stats.assumptions import brown_forsythe
from analysis.stats.bradley_terry import bradley_terry
from analysis.stats.effects import cohen_d, eta_squared
from analysis.stats.repeated import friedman
from analysis.stats.samples import summarise
from analysis.stats.studentized import critical_range, range_tail
from analysis.stats.ttests import one_sample, paired, pearson, welch
from analysis.stats.verdicts import holm

nan = np.nan


def samples(seed, sizes):
    rng = np.random.default_rng(seed)
    return [rng.normal(rng.normal(), rng.uniform(0.5, 2), size) for size in sizes]


@pytest.mark.parametrize(("k", "df"), [(2, 1), (3, 2.5), (4, 12), (6, 108), (20, 5), (20, 1564), (200, 24_000)])
def test_the_studentized_range_is_scipys(k, df):
    points = [0.3, 2.0, 4.5, 7.0, 30.0]
    assert range_tail(points, k, df) == pytest.approx(stats.studentized_range.sf(points, k, df), abs=3e-9)
    assert stats.studentized_range.sf(critical_range(0.05, k, df), k, df) == pytest.approx(0.05, abs=3e-9)


@given(st.integers(0, 10**6), st.lists(st.integers(4, 40), min_size=3, max_size=5))
def test_the_classical_tests_are_scipys(seed, sizes):
    values = samples(seed, sizes)
    summaries = {str(i): summarise(each) for i, each in enumerate(values)}
    x, y, z = (each[: min(sizes)] for each in values[:3])
    checks = [
        (anova(summaries).p, stats.f_oneway(*values)),
        (welch_anova(summaries).p, stats.f_oneway(*values, equal_var=False)),
        (brown_forsythe(values).p, stats.levene(*values)),
        (welch(summaries["0"], summaries["1"]).p, stats.ttest_ind(*values[:2], equal_var=False, alternative="greater")),
        (one_sample(summaries["0"], 0.5).p, stats.ttest_1samp(values[0], 0.5, alternative="greater")),
        (paired(x, y).p_two_sided, stats.ttest_rel(x, y)),
        (pearson(x, y).p, stats.pearsonr(x, y)),
    ]
    if np.ptp(ties := np.column_stack([x, y, z]).round(), axis=1).any():
        checks.append((friedman(ties).p, stats.friedmanchisquare(*ties.T)))
    assert [ours for ours, _ in checks] == pytest.approx([theirs.pvalue for _, theirs in checks], rel=1e-8)


@pytest.mark.parametrize(("ours", "equal_var"), [(tukey, True), (games_howell, False)])
def test_pairwise_comparisons_of_unequal_samples_are_scipys(ours, equal_var):
    values = samples(1, [7, 19, 12])
    theirs = stats.tukey_hsd(*values, equal_var=equal_var)
    limits, found = theirs.confidence_interval(), ours({str(i): summarise(v) for i, v in enumerate(values)})
    assert len(found) == 3
    for each in found:
        at = int(each.a), int(each.b)
        expected = theirs.pvalue[at], limits.low[at], limits.high[at]
        assert (each.test.p, each.test.lwr, each.test.upr) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("t", "df"), [(-2.1, 9), (0.0, 30), (28.0, 391), (400.0, 99_999)])
def test_an_interval_for_d_leaves_the_right_tails(t, df):
    size = cohen_d(t, df, 0.5)
    assert stats.nct.cdf(t, df, [2 * size.lwr, 2 * size.upr]) == pytest.approx([0.975, 0.025], abs=1e-6)


def test_an_interval_for_eta_squared_leaves_the_right_tails_and_stops_at_zero():
    size = eta_squared(FTest(6.5, 3, 56, 0))
    shifts = [60 * end / (1 - end) for end in (size.lwr, size.upr)]
    assert stats.ncf.cdf(6.5, 3, 56, shifts) == pytest.approx([0.975, 0.025], abs=1e-6)
    assert eta_squared(FTest(0.9, 3, 56, 0)).lwr == 0
    assert eta_squared(FTest(2e5, 3, 4e5, 0)).lwr == pytest.approx(0.6, abs=0.005)


def test_agreement_is_that_of_the_published_examples():
    # Shrout and Fleiss (1979), table 2: four judges and six targets.
    judges = np.array([[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]], float)
    agreement = rater_agreement(judges)
    assert (agreement.icc_single, agreement.icc_average) == pytest.approx((0.29, 0.62), abs=0.005)
    alpha = cronbach_alpha(judges.T)
    assert (alpha.estimate, alpha.lwr, alpha.upr) == pytest.approx((0.91, 0.68, 0.99), abs=0.005)
    # Krippendorff (2011), "Computing Krippendorff's alpha-reliability": four observers, with gaps.
    observers = [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, nan, nan, nan],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, nan, 3],
        [nan, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, nan],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, nan],
    ]
    assert rater_agreement(np.array(observers)).krippendorff_alpha == pytest.approx(0.849, abs=0.0005)


def test_bradley_terry_and_its_clustered_intervals_are_a_logistic_regressions():
    import statsmodels.api as sm

    pairs, people = [("a", "b"), ("a", "c"), ("b", "c")], 40
    won = (np.random.default_rng(3).random((people, 3)) < [0.7, 0.8, 0.4]).astype(float)
    design = np.tile([[-1, 0], [0, -1], [1, -1]], (people, 1))
    clusters = {"groups": np.repeat(range(people), 3), "use_correction": False}
    fit = sm.Logit(won.ravel(), design).fit(disp=False, cov_type="cluster", cov_kwds=clusters)
    found = bradley_terry(won, pairs, "abc").abilities
    assert [found["b"].ability, found["c"].ability] == pytest.approx(fit.params)
    se = float(fit.t_test([2 / 3, -1 / 3]).sd.item()) * np.sqrt(people / (people - 1))
    assert found["b"].upr - found["b"].centred == pytest.approx(stats.t.ppf(0.975, people - 1) * se)


def test_holms_adjustment_is_hand_arithmetic():
    assert holm([0.04, 0.01, 0.9, 0.03]) == pytest.approx([0.09, 0.04, 0.9, 0.09])

"""The three answers. benchmarks/error_rates.py runs the same simulations at full length."""

import math
from dataclasses import replace

import numpy as np
import pytest

from analysis.stats.answers import Score
from analysis.stats.betting import STAKES, CovarianceGame, DifferenceGame, MeanGame, confidence_sequence
from analysis.stats.claims import Advantage, Association, Difference, Hypothesis
from analysis.stats.planning import dry_run, general_power, plan, watched_power
from analysis.stats.simulation import Scenario, simulate
from analysis.stats.strata import Stratum
from analysis.stats.verdicts import Stage, evidence_path, judge, paper_answer, safe_answer
from benchmarks import error_rates
from tests.analysis.stats.tables import RATING, rated

CLEAR = Scenario(effect=1.2, people=120, pictures=8)


def test_an_e_value_is_the_mean_wealth_over_the_stakes():
    scores = [0.75, 0.5, 1.0, 0.25, 1.0]
    by_hand = np.mean([math.prod(1 + stake * (score - 0.5) / 0.5 for score in scores) for stake in STAKES])
    assert math.exp(MeanGame(np.array(scores)).above(0.5)) == pytest.approx(by_hand)


def test_the_simulations_bet_as_the_dashboard_does():
    needed = next(n for n in range(1, 99) if MeanGame(np.full(n, 0.75)).above(0.5) >= math.log(20))
    power = watched_power(np.array([0.75]), 0.05, 99, 1, np.random.default_rng(0))
    assert list(power) == [0] * (needed - 1) + [1] * (100 - needed)


def test_confidence_sequences_hold_the_truth_and_narrow():
    rng, widths = np.random.default_rng(0), []
    for n in (200, 3200):
        x = rng.random(n)
        y = (x + rng.random(n)) / 2
        truths = [(MeanGame(x), 0.5), (DifferenceGame(x, y / 2), 0.25), (CovarianceGame(x, y), 1 / 24)]
        limits = [confidence_sequence(game, 0.05) for game, _ in truths]
        assert all(low < truth < high for (low, high), (_, truth) in zip(limits, truths, strict=True))
        widths.append(np.ptp(limits, axis=1))
    assert (widths[1] < widths[0] / 3).all()


@pytest.mark.parametrize("name", ["win share", "rating difference", "very skewed", "subsets, 4 of 12"])
def test_watching_answer_2_after_every_person_errs_at_most_one_time_in_twenty(name):
    assert error_rates.SAFE[name](1000, np.random.default_rng(1))["ever"] <= 0.05


@pytest.mark.parametrize("name", ["two strata", "correlation"])
def test_watching_a_difference_between_strata_or_a_correlation_is_safe_too(name):
    assert error_rates.SAFE[name](160, np.random.default_rng(1))["ever"] <= 0.05


def test_answer_2_finds_a_share_of_55_per_cent_by_392_people():
    assert error_rates.SAFE["power, share .55"](1000, np.random.default_rng(1))["ever"] > 0.85


def test_answer_3_is_not_fooled_by_pictures_that_differ_while_the_papers_test_is():
    rates = error_rates.general_rates(error_rates.GENERAL["pictures SD 0.3"](), 200, np.random.default_rng(2))
    assert rates["paper"] > 0.25
    assert rates["one-tailed"] <= 0.08  # Two standard errors above 5%.
    assert rates["no fit"] == 0


@pytest.mark.parametrize("scenario", [Scenario(effect=0.4, people=50), Scenario("pairs", 0.1, 60, 10, 5, 0.45, 0.7)])
def test_the_planners_power_is_that_of_a_dry_run(scenario):
    tried = dry_run(scenario, 150, np.random.default_rng(3))
    assert general_power(scenario) == pytest.approx(tried.general / tried.runs, abs=0.1)


def test_the_planner_gives_the_least_that_is_enough_and_knows_when_people_cannot_help():
    scenario = Scenario(effect=0.5, people=392, pictures=4)
    found = plan(scenario)
    assert found.people_general is None
    enough, too_few = (general_power(replace(scenario, pictures=found.pictures_general - k)) for k in (0, 1))
    assert too_few < 0.8 <= enough
    assert found.people_safe < plan(scenario, hypotheses=4).people_safe


def test_answer_3_waits_for_the_planned_people_and_then_stays_with_them():
    answers, hypotheses = simulate(CLEAR, np.random.default_rng(0)), [Hypothesis("H", "", CLEAR.claim)]

    def general(people, **stage):
        return judge(answers.take(slice(people)), hypotheses, Stage(**stage))[0].primary.general

    assert "Held back until 100 people" in general(99, closed=False, planned_n=100).reason
    assert "until the study closes" in general(120, closed=False).reason
    assert general(100, closed=False, planned_n=100).verdict == "supported"
    assert general(120, closed=False, planned_n=100) == general(100, closed=False, planned_n=100)
    assert general(60, closed=True, planned_n=100).n_participants == 60


def test_declared_hypotheses_are_adjusted_together_and_later_ones_do_not_weaken_them():
    answers, score = simulate(CLEAR, np.random.default_rng(0)), CLEAR.claim.score
    reverse = Advantage(replace(score, group="B", versus="A"))
    declared = [Hypothesis("H1", "", CLEAR.claim, confirmatory=True), Hypothesis("H2", "", reverse, confirmatory=True)]
    first, second, later = (o.primary for o in judge(answers, [*declared, Hypothesis("H3", "", CLEAR.claim)]))
    assert (first.safe.threshold, later.safe.threshold) == (40, 20)
    assert first.safe.lwr < later.safe.lwr
    assert first.general.p_adjusted == pytest.approx(2 * first.general.p)
    assert [each.verdict for each in (first.safe, second.safe, second.general)] == ["supported", "opposite", "opposite"]
    assert second.paper.p > 0.999  # The direction is the declared one, never the data's.


def test_strata_differ_in_the_declared_direction_only():
    rng, young = np.random.default_rng(0), np.arange(300) < 150
    answers = rated(A=rng.integers(1, 4, (300, 4)) + 2 * young[:, None], B=rng.integers(1, 6, (300, 4)))
    claim = Difference(Score(RATING, "A", "B"), Stratum("y", "Young", young), Stratum("o", "Old", ~young))
    for direction, verdict in (("either", "supported"), ("greater", "supported"), ("less", "opposite")):
        finding = judge(answers, [Hypothesis("H", "", replace(claim, direction=direction))])[0].primary
        assert (finding.safe.verdict, finding.general.verdict) == (verdict, verdict)
        assert finding.safe.lwr < 2 < finding.safe.upr


def test_generous_raters_correlate_raw_ratings_but_not_differences():
    answers, claim = error_rates.generous_raters(np.random.default_rng(0))
    result = paper_answer(answers, claim).classical
    assert result.raw.r > 0.4
    assert abs(result.test.r) < 0.12
    assert safe_answer(answers, claim).verdict == "undecided"
    assert safe_answer(answers, claim.raw).verdict == "supported"
    assert "these pictures only" in judge(answers, [Hypothesis("H3", "", claim)])[0].primary.general.reason
    opposed = Association(claim.x, Score(claim.x.question, "B", "C"), "less")
    assert safe_answer(answers, opposed).verdict == "supported"


def test_evidence_over_time_starts_at_one_and_ends_at_the_e_value():
    answers = simulate(CLEAR, np.random.default_rng(0))
    path = evidence_path(answers, CLEAR.claim)
    assert path[0] == (0, 0)
    assert path[-1] == (120, pytest.approx(safe_answer(answers, CLEAR.claim).log10_e))

"""Where a test has no answer, it says why. Nothing is ever NaN, infinite or p = 0."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from analysis.results.display.cards import make_cards
from analysis.results.display.claim_figures import evidence_figure
from analysis.results.display.explore import explore_panels
from analysis.results.display.paper import paper_panels
from analysis.stats.answers import Answers, Item, Score
from analysis.stats.claims import Advantage, Association, Difference, Hypothesis
from analysis.stats.exploration import explore
from analysis.stats.inquiry import Inquiry
from analysis.stats.outcomes import to_json
from analysis.stats.samples import summarise
from analysis.stats.strata import Stratum
from analysis.stats.ttests import paired, welch
from tests.analysis.stats.tables import CHOICE, RATING, flat, rated

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ABOVE = Advantage(Score(RATING, "A", "B"))
nan = np.nan


def results(answers, claim=ABOVE, strata=()):
    return Inquiry(answers, strata, [Hypothesis("H", "", claim)]).document()


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ([], [], "Nobody has answered"),
        ([[4, 5]], [[2, 3]], "Only one person"),
        ([[3, 3]] * 9, [[3, 3]] * 9, "do not vary"),
        ([[5, 5]] * 9, [[1, 1]] * 9, "do not vary"),
    ],
)
def test_too_little_or_too_uniform_data_gives_reasons(a, b, reason):
    document = results(rated(A=a, B=b))
    cell, finding = document["ratings"]["like"]["all"]["all"], document["hypotheses"][0]["primary"]
    for test in (cell["anova"], cell["welch"][0], finding["paper"]):
        assert reason in test["reason"]
    for test in (cell["paired"][0], cell["rm_anova"], document["lmer"]["like"]["all"], finding["general"]):
        assert test["reason"].endswith(".")


def test_unanimity_has_no_t_test_but_is_still_evidence():
    items = [Item(CHOICE, (f"a{i}", f"b{i}"), ("A", "B")) for i in range(3)]
    document = results(Answers(items, np.ones((12, 3)), {"A": "A", "B": "B"}), Advantage(Score(CHOICE, "A")))
    share = document["pairs"]["like"]["all"]["all"]["A"]
    assert (share["n"], share["mean"], "p" in share) == (12, 1, False)
    assert "is the same" in share["reason"]
    assert document["hypotheses"][0]["primary"]["safe"]["verdict"] == "supported"


def test_an_empty_stratum_is_named():
    answers = rated(A=[[4, 5], [3, 3], [5, 2]], B=[[2, 3], [1, 3], [2, 2]])
    young, old = Stratum("young", "Under 30", np.zeros(3, bool)), Stratum("old", "Over", np.ones(3, bool))
    document = results(answers, Difference(ABOVE.score, young, old), [young, old])
    assert "Nobody" in document["ratings"]["like"]["all"]["young"]["anova"]["reason"]
    assert document["ratings"]["like"]["all"]["old"] == document["ratings"]["like"]["all"]["all"]
    assert "Nobody in “Under 30”" in document["hypotheses"][0]["primary"]["safe"]["reason"]


def test_a_missing_answer_costs_only_the_tests_that_need_it():
    cell = results(rated(A=[[4, nan], [3, 2], [5, 5]], B=[[2, 3], [nan, nan], [1, 1]]))["ratings"]["like"]["all"]["all"]
    assert [(each["n"], each["mean"]) for each in cell["descriptives"].values()] == [(3, 11.5 / 3), (2, 1.75)]
    assert (cell["paired"][0]["df"], cell["paired"][0]["diff"]) == (1, 2.75)


def test_one_picture_a_group_says_nothing_of_the_kind():
    general = results(rated(A=[4, 5, 3], B=[2, 2, 1]))["hypotheses"][0]["primary"]["general"]
    assert "only one picture" in general["reason"]


def test_rounding_is_not_mistaken_for_variance():
    assert "do not vary" in welch(summarise([0.04] * 10), summarise([0.04] * 30)).reason
    thirds = np.arange(4, 14) / 3
    assert "is the same" in paired(thirds, np.arange(3, 13) / 3).reason


def test_an_overwhelming_difference_has_a_p_above_zero():
    rng = np.random.default_rng(0)
    answers = rated(A=rng.integers(4, 6, (3000, 3)), B=rng.integers(1, 3, (3000, 3)))
    document = results(answers)
    assert all(value > 0 for path, value in flat(document).items() if path[-1] == "p")
    json.dumps(document, allow_nan=False)


@settings(max_examples=50)
@given(st.data())
def test_any_small_study_gives_strict_json_and_pages_without_nan(data):
    people = data.draw(st.integers(0, 7))
    ratings = data.draw(arrays(float, (people, 5), elements=st.sampled_from([1, 2, 5, nan])))
    choices = data.draw(arrays(float, (people, 3), elements=st.sampled_from([0, 1, nan])))
    young = data.draw(arrays(bool, people))
    items = [Item(RATING, (f"p{i}",), (group,)) for i, group in enumerate("AABBC")]
    items += [Item(CHOICE, pair, ("A", "B")) for pair in (("p0", "p2"), ("p1", "p3"), ("p0", "p3"))]
    answers = Answers(items, np.hstack([ratings, choices]), {g: g for g in "ABC"}, first_on_left={5: young * 1.0})
    strata, share = [Stratum("y", "Young", young), Stratum("o", "Old", ~young)], Score(CHOICE, "A")
    claims = [ABOVE, Advantage(share), Difference(ABOVE.score, *strata), Difference(share, *strata)]
    claims.append(Association(ABOVE.score, Score(RATING, "C")))
    inquiry = Inquiry(answers, strata, [Hypothesis(f"H{i}", "", claim, (ABOVE,)) for i, claim in enumerate(claims)])

    outcomes, found = (
        inquiry.outcomes(),
        {question: explore(answers, question, by=strata) for question in (RATING, CHOICE)},
    )
    document = to_json([inquiry.document(["repeated", "lmer"]), outcomes, list(found.values())])
    json.dumps(document, allow_nan=False)
    assert all(0 < value <= 1 for path, value in flat(document).items() if path[-1] == "p")
    cards = make_cards(inquiry, outcomes, {})
    panels = paper_panels(inquiry) + [p for q, each in found.items() for p in explore_panels(answers, q, each, "", {})]
    text = " ".join(part.plain for part in (*cards, *panels))
    assert not {"nan", "inf", "None"} & {word.strip("[],.;()−") for word in text.split()}
    blocks = [
        evidence_figure(inquiry, outcomes),
        *(f for c in cards for f in c.figures),
        *(b for p in panels for b in p.blocks),
    ]
    json.dumps([getattr(block, "spec", None) for block in blocks], allow_nan=False)

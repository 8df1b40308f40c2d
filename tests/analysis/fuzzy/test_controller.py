import itertools
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.fuzzy.controller import Controller, paper_controller
from analysis.fuzzy.coverage import check_coverage
from analysis.fuzzy.explanation import explain
from analysis.fuzzy.fitting import fit_controller, rising_rules
from analysis.fuzzy.names import graded
from analysis.fuzzy.scores import Scores
from analysis.fuzzy.variables import NoAnswer
from benchmarks.fuzzy_oracle import control_system
from lab.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:skfuzzy")

MIXED = """
age has centres 30, 55 and 80
hearing is ordered: poor, fair, good
setting is one of home, ward
If individualism is low and age is not medium then distance is near
If individualism is high and age is medium then distance is very near
If individualism is low and age is medium or setting is ward then distance is medium
If individualism is high and age is low or high then distance is very far and speech rate is fast
If hearing is at most fair then volume is loud and speech rate is slow
If hearing is good then volume is quiet
"""


def test_the_shipped_controller_agrees_with_scikit_fuzzy():
    oracle = control_system(paper_controller().map_for("distance").base, points=301)
    for score in np.linspace(0, 100, 81):
        scores = {"individualism": score}
        assert paper_controller().evaluate(scores) == pytest.approx(oracle(scores), abs=0.05)


def test_several_variables_of_every_kind_agree_with_scikit_fuzzy():
    controller = fit_controller(MIXED)
    oracle = control_system(controller.map_for("distance").base, points=751)
    random = np.random.default_rng(1)
    for _ in range(25):
        scores = {"individualism": random.uniform(0, 100), "age": random.uniform(20, 95), "setting": "home"}
        assert controller.evaluate(scores) == pytest.approx(oracle(scores), abs=0.05)
        scores["setting"] = "ward"
        assert explain(controller, scores, "distance").centre_of_area == pytest.approx(oracle(scores), abs=0.05)


def test_one_full_rule_gives_its_shapes_centroid():
    # Quiet is level from 40 to 64 and falls to 0 at 76: (24 × 52 + 6 × 68) / 30.
    assert fit_controller(MIXED).evaluate({"hearing": "Good"}, "volume") == pytest.approx(55.2)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.integers(2, 6))
def test_rising_rules_never_step_back_on_any_data(seed, clusters):
    random = np.random.default_rng(seed)
    sample = random.normal(random.choice(random.uniform(-50, 300, clusters), 40), random.uniform(0.5, 30))
    scores = Scores((), {"x": sample.tolist()})
    controller = fit_controller(rising_rules(scores, "x", clusters=clusters), scores)
    (x,) = controller.variables
    distances = [controller.evaluate({"x": value}) for value in np.linspace(x.low, x.high, 500)]
    assert np.diff(distances).min() > -1e-9
    assert distances[-1] - distances[0] > 30


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 10_000))
def test_any_monotone_rule_base_of_two_variables_gives_a_monotone_surface(seed):
    random = np.random.default_rng(seed)
    table = np.minimum(random.integers(0, 2, (3, 3)).cumsum(0).cumsum(1), 4)
    table[0, 0], table[2, 2] = 0, 4
    inputs, outputs = graded(3, "low", "high"), graded(5, "near", "far")
    rules = [
        f"If a is {inputs[i]} and b is {inputs[2 - j]} then distance is {outputs[table[i, j]]}"
        for i, j in itertools.product(range(3), repeat=2)
    ]
    controller = fit_controller("\n".join(["a has centres 20, 40, 80", "b has centres 20, 60, 80", *rules]))
    a, b = np.sort(random.uniform(0, 100, (2, 30)))
    surface = np.array([[controller.evaluate({"a": x, "b": y}) for y in b] for x in a])
    assert np.diff(surface, axis=0).min() > -1e-9
    assert np.diff(surface, axis=1).max() < 1e-9


def test_levelling_removes_a_reversal_that_plain_inference_has_and_says_so():
    controller = fit_controller(
        """a has centres 20, 80
        b has centres 20, 80
        If a is high and b is high then distance is far
        If a is low and b is low then distance is near
        If a is low and b is high then distance is near
        If a is high and b is low then distance is near"""
    )
    base = controller.map_for("distance").base
    assert base.infer([47, 50]) > base.infer([47, 80]) + 0.5
    assert controller.evaluate({"a": 47, "b": 50}) <= controller.evaluate({"a": 47, "b": 80})
    assert "levelled" in explain(controller, {"a": 47, "b": 50}, "distance").steps[-1]


def test_rules_may_rise_in_one_setting_and_fall_in_another():
    controller = fit_controller(
        """setting is one of home, ward
        If setting is home and idv is low or setting is ward and idv is high then distance is near
        If setting is home and idv is high or setting is ward and idv is low then distance is far"""
    )
    at = {(s, x): controller.evaluate({"setting": s, "individualism": x}) for s in ("home", "ward") for x in (0, 100)}
    assert max(at["home", 0], at["ward", 100]) < 66
    assert min(at["home", 100], at["ward", 0]) > 99


@pytest.mark.parametrize(
    ("score", "message"),
    [(None, "no individualism score"), (float("nan"), "no individualism score"), ("many", "not a number"),
     (101, "outside the range of individualism, 0 to 100"), (float("-inf"), "outside the range")],
)  # fmt: skip
def test_a_bad_score_gets_a_reason_and_no_default(score, message):
    with pytest.raises(NoAnswer, match=message):
        paper_controller().evaluate({"individualism": score})


def test_a_gap_is_pointed_out_and_gives_no_answer():
    controller = fit_controller("setting is one of a, b, c\nIf idv is low and setting is not c then distance is near")
    coverage = check_coverage(controller)[0]
    assert (coverage.uncovered, set(coverage.gaps)) == (4, {"setting is c", "individualism is high"})
    assert controller.evaluate({"individualism": 10, "setting": "a"}) < 66
    for scores in ({"individualism": 90, "setting": "a"}, {"individualism": 10, "setting": "c"}):
        with pytest.raises(NoAnswer, match="No rule for distance fires"):
            controller.evaluate(scores)


def test_rules_that_disagree_are_pointed_out():
    controller = fit_controller("If idv is low or high then distance is near\nIf idv is high then distance is far")
    assert check_coverage(controller)[0].conflicts == ("individualism is high",)


def of_levels(*counts):
    lines = [f"v{n} is one of {', '.join(f'a{i}' for i in range(count))}" for n, count in enumerate(counts)]
    return "\n".join([*lines, *(f"If v{n} is a0 then distance is near" for n in range(len(counts)))])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rule yet"),
        ("If idv is low", "Line 1: This rule has no conclusion"),
        ("\nIf idv is tiny then distance is near", "Line 2: “tiny” is not a value of individualism. Use low or high"),
        ("If wealth is low then distance is near", "“wealth” is not a variable"),
        ("If idv is low then smell is near", "“smell” is not a behaviour"),
        ("If idv is low then distance is loud", "“loud” is not a value of distance"),
        ("If idv low then distance is near", "needs the word “is”"),
        ("If idv is not low or high then distance is near", "can never hold"),
        ("s is one of a, b\nIf s is at least a then distance is near", "have no order"),
        ("distance runs from 0.45 to 1.2\nIf idv is low then distance is near", "between 10 and 500 cm"),
        ("distanse runs from 50 to 90\nIf idv is low then distance is near", "“distanse”"),
        ("x\n" * 501, "500 lines"),
        ("x" * 1001, "1000 characters"),
        ("age has centres 1, 2, 3, 4, 5, 6, 7, 8", "2 to 7 different centres"),
        (of_levels(51), "2 to 50 different values"),
        (of_levels(*[2] * 7), "may use 6 variables"),
        (of_levels(41, 41, 3), "5,043 ways"),
    ],
)
def test_a_faulty_sentence_is_named_with_its_remedy(text, message):
    with pytest.raises(InputError, match=message):
        fit_controller(text)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*MIXED.split(), "\n", "\nIf", "0", "has 1 values", "runs from", "to"]), max_size=14))
def test_any_edit_gives_a_controller_or_a_message(words):
    try:
        controller = fit_controller(MIXED + " ".join(words))
    except InputError as error:
        assert str(error).endswith((".", "”."))  # noqa: PT017
    else:
        assert len(controller.rules) >= 8


def test_a_stored_controller_opens_unchanged_and_a_newer_format_is_refused():
    controller = fit_controller(MIXED).calibrated(intercept=20, slope=0.5)
    document = json.loads(json.dumps(controller.to_document()))
    assert Controller.from_document(document) == controller
    with pytest.raises(InputError, match="format 2"):
        Controller.from_document({**document, "format": 2})


def test_threads_share_a_controller():
    inputs = [{"individualism": x % 100, "age": 20 + x % 70, "setting": ("home", "ward")[x % 2]} for x in range(2000)]
    expected = list(map(fit_controller(MIXED).evaluate, inputs))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fit_controller(MIXED).evaluate, inputs)) == expected

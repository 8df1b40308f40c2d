from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import InputError
from survey.definition import Definition, Rule
from survey.layout import Layout
from survey.plans import Plan, make_plan
from survey.records import Respondent, flag_names, pack, unpack
from survey.simulation import Effects, simulate
from tests.survey.studies import asking, cast, choice, define, en, every_kind, pairs, rating

SEEDS = st.integers(0, 2**53)


def plans_for(layout, people, seed=0):
    counts, plans = Counter(), []
    for number in range(people):
        plans.append(make_plan(layout, seed + number, counts))
        counts.update(plans[-1].places())
    return plans


def records_of(layout, people):
    return unpack(layout, *pack(layout, people), ids=range(len(people)), version=1)


def keys(prefix, n):
    return [f"{prefix}{i}" for i in range(n)]


@given(SEEDS)
def test_a_plan_follows_from_its_seed_and_survives_being_stored(seed):
    layout = Layout(Definition.parse(every_kind()))
    plan = make_plan(layout, seed, {})
    assert plan == make_plan(layout, seed, {}) == Plan.load(layout, plan.dump())


def test_screens_and_options_come_in_every_order():
    layout = Layout(define(choice("pet", "cat", "dog", "eel", shuffle=True), rating(keys("o", 3)), **cast(3)))
    plans = plans_for(layout, 100)
    assert len({tuple(step.screen.key for step in plan.steps) for plan in plans}) == 6
    assert len({tuple(sorted(plan.steps[0].shown.items())) for plan in plans}) == 6


@given(st.integers(1, 9), st.integers(1, 20), SEEDS)
def test_sides_are_even_within_each_person_and_for_each_pair(n, people, seed):
    plans = plans_for(Layout(define(pairs(keys("g", n)), **cast(n))), people, seed)
    by_pair = Counter()
    for plan in plans:
        assert sum(step.flipped for step in plan.steps) in (n // 2, (n + 1) // 2)
        by_pair.update({step.screen.key: 1 if step.flipped else -1 for step in plan.steps})
    assert {abs(lead) for lead in by_pair.values()} == {people % 2}


@given(st.integers(1, 14), st.integers(1, 25), SEEDS)
def test_a_sample_of_all_pairs_shows_each_pair_equally_often(each, people, seed):
    layout = Layout(define(pairs(keys("o", 6), pairing="all", per_person=each), **cast(6)))
    shown = Counter(step.screen.key for plan in plans_for(layout, people, seed) for step in plan.steps)
    times = [shown[screen.key] for screen in layout.screens]
    assert (len(times), sum(times)) == (15, each * people)
    assert max(times) - min(times) <= 1


def test_a_subset_gives_each_person_as_many_of_one_group_as_of_the_other():
    layout = Layout(define(rating(keys("o", 10) + keys("g", 10), per_person=6), **cast(10)))
    for plan in plans_for(layout, 30):
        assert Counter(step.screen.stimuli[0].group for step in plan.steps) == {"original": 3, "generated": 3}


def test_conditions_fill_evenly_up_to_their_quotas_and_get_their_own_sections():
    conditions = [{"key": "a", "quota": 2}, {"key": "b", "quota": 4}]
    layout = Layout(define(choice("both"), choice("only_b", conditions=["b"]), conditions=conditions))
    plans = plans_for(layout, 6)
    assert Counter(plan.condition for plan in plans[:4]) == {"a": 2, "b": 2}
    assert Counter((plan.condition, len(plan.steps)) for plan in plans) == {("a", 1): 2, ("b", 2): 4}
    assert make_plan(layout, 0, {"condition a": 2, "condition b": 4}) is None


@pytest.mark.parametrize("negate", [False, True])
@pytest.mark.parametrize(
    ("rule", "passes", "fails"),
    [
        ({"section": "pet", "any_of": ["cat", "dog"]}, {"pet": "dog"}, {"pet": "none"}),
        (
            {"section": "rooms", "any_of": ["hall"]},
            {"rooms.hall": 1, "rooms.study": 1},
            {"rooms.hall": 0, "rooms.study": 1},
        ),
        ({"section": "height", "at_least": 1.5, "at_most": 1.8}, {"height": 1.8}, {"height": 1.81}),
        ({"section": "country", "any_of": ["NA"]}, {"country": "NA"}, {"country": "IT"}),
    ],
)
def test_a_rule_means_the_same_for_one_person_and_for_many(rule, passes, fails, negate):
    layout, rule = Layout(Definition.parse(every_kind())), Rule(**rule, negate=negate)
    expected = [not negate, negate, False]
    assert [layout.passes(rule, values) for values in (passes, fails, {})] == expected
    assert records_of(layout, [Respondent(values) for values in (passes, fails, {})]).passing(rule).tolist() == expected


def test_flags_name_speeding_straight_lining_one_sidedness_and_failed_checks():
    check = choice("check", "blue", "red", type="attention", correct="blue")
    layout = Layout(define(check, rating(keys("o", 10)), pairs(keys("g", 10)), **cast(10)))
    careful = {"check": "blue"}
    for i in range(10):
        careful |= {
            f"rate.o{i}.like": 1 + i % 5,
            f"choose.g{i}.like": f"g{i}",
            f"choose.g{i}:side": f"{'og'[i % 2]}{i}",
        }

    def person(changes, ms=1000):
        return Respondent(careful | changes, [(screen.key, ms) for screen in layout.screens])

    people = [
        person({}),
        person({}, ms=999),
        person({f"rate.o{i}.like": 3 for i in range(10)}),
        person({f"choose.g{i}:side": f"o{i}" for i in range(10)}),
        person({"check": "red"}),
        Respondent({"rate.o1.like": 3}),
    ]
    flags = [flag_names(raised) for raised in records_of(layout, people).flags]
    assert flags == [[], ["speeding"], ["straight_lining"], ["one_sided"], ["failed_check"], []]


@pytest.mark.parametrize(
    "values",
    [{"pet": "eel"}, {"taste.a": 4}, {"taste.a": True}, {"height": float("nan")}, {"distance": 50.5}, {"x": 1}],
)
def test_a_value_that_its_column_does_not_allow_is_never_packed(values):
    with pytest.raises(InputError):
        pack(Layout(Definition.parse(every_kind())), [Respondent(values)])


@given(SEEDS)
def test_simulated_people_answer_everything_required_of_any_study(seed):
    layout = Layout(Definition.parse(every_kind()))
    people = simulate(layout, 3, seed=seed, drop_outs=1, effects=Effects(careless=0.3))
    complete = [person for person in people if person.complete]
    records = records_of(layout, complete)
    assert (len(people), len(records)) == (4, 3)
    assert not any(np.isnan(records.column(column.key)).any() for column in layout.columns if column.required)
    assert records.code_matrix(layout.select("tick")).any(axis=1).all()


def test_simulated_people_follow_the_rules_and_show_the_effect_asked_for():
    sections = [choice("adult"), choice("pet"), asking("number", "pets", show_if={"section": "pet", "any_of": ["yes"]})]
    definition = define(
        *sections, rating(["o0", "g0"]), **cast(1), title=en("x"), screen_out=[{"section": "adult", "any_of": ["no"]}]
    )
    effects = Effects(means={("like", "original"): 0.5}, picture_sd=0)
    people = simulate(Layout(definition), 1000, effects=effects)
    assert {person.values["adult"] for person in people} == {"yes"}
    assert {(person.values["pet"], "pets" in person.values) for person in people} == {("yes", True), ("no", False)}
    lead = np.mean([person.values["rate.o0.like"] - person.values["rate.g0.like"] for person in people])
    assert lead == pytest.approx(0.5, abs=0.15)

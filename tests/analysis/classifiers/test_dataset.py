import json
from dataclasses import replace

import numpy as np
import pytest

from analysis.classifiers import dataset as datasets
from analysis.classifiers.dataset import prepare_dataset
from analysis.classifiers.plan import make_plan
from analysis.classifiers.question import Question, Settings
from lab.errors import InputError
from lab.tables import read_table
from tests.analysis.classifiers.samples import ASK, QUICK, as_table, dishes


def names(dataset):
    return [feature.name for feature in dataset.features.described]


def recipes(yes=("eggs", "Egg yolk"), no=("eggplant", "rice")):
    random = np.random.default_rng(0)
    return [
        {"id": 7 * n, "land": ("north", "south")[n // 40], "items": [(*yes, *no)[n % 4], *pantry]}
        for n in range(80)
        if (pantry := [f"spice {number}" for number in random.choice(30, 5, replace=False)])
    ]


def contains(word, records):
    question = Question("land", ("north", "south"), items="items", contains=word)
    return prepare_dataset(read_table(json.dumps(records).encode(), "recipes.json"), question)


def test_a_word_counts_whole_and_every_item_that_mentions_it_is_removed():
    dataset = contains("EGG", recipes())
    assert dataset.target.tolist() == [True, True, False, False] * 20
    assert dataset.removed_items == ["Egg yolk", "eggplant", "eggs"]
    assert {name.split()[0] for name in names(dataset)} == {"rice", "spice"}
    assert 'Ask for *egg* to count "eggplant"' in dataset.notes[0]


@pytest.mark.parametrize(
    ("word", "yes", "no"),
    [
        ("*nut*", ("walnuts", "nutmeg"), ("rice", "oil")),
        ("nut*", ("nuts", "nutmeg"), ("walnut", "oil")),
        ("anchovy", ("anchovies", "anchovy paste"), ("rice", "oil")),
        ("eggs", ("eggs", "egg whites"), ("rice", "eggplant")),
        ("tomatoes", ("tomatoes", "tomato paste"), ("rice", "oil")),
        ("糖", ("白糖", "糖浆"), ("米", "油")),
        ("soy sauce", ("dark soy  sauce", "Soy Sauce"), ("soy milk", "fish sauce")),
    ],
)
def test_words_are_found_as_a_cook_would_expect(word, yes, no):
    dataset = contains(word, recipes(yes, no))
    assert dataset.target.tolist() == [True, True, False, False] * 20
    assert not set(yes) & set(names(dataset))


def test_other_columns_that_mention_the_word_go_too():
    records = [r | {"egg count": n % 4 < 2, "course": ("egg dish", "soup")[n % 2]} for n, r in enumerate(recipes())]
    assert [name for name in names(contains("egg", records)) if "egg" in name.lower()] == []


@pytest.mark.parametrize("write", ["; ".join, ", ".join, repr, json.dumps])
def test_a_list_in_a_csv_cell_reads_like_one_in_json(write):
    question = Question("land", ("north", "south"), items="items", contains="egg")
    found = prepare_dataset(as_table([record | {"items": write(record["items"])} for record in recipes()]), question)
    expected = contains("egg", recipes())
    assert names(found) == names(expected)
    assert (found.features.flags != expected.features.flags).nnz == 0


def test_identifiers_and_free_text_are_no_features_but_lists_and_categories_are():
    records = [
        record | {"row": n, "cook_id": n // 3, "title": f"Dish {n // 2}, hot", "tags": ("a; b", "b", "c; a")[n % 3]}
        for n, record in enumerate(dishes())
    ]
    dataset = prepare_dataset(as_table(records), ASK)
    assert names(dataset) == ["heat", "price", "colour: green", "colour: red", "colour: white", "a", "b", "c"]
    assert 'identifiers or free text: "cook_id", "row", "title"' in dataset.notes[0]
    assert any(note.startswith('"title" repeats in 60 rows') for note in dataset.notes)


def test_spelling_of_cultures_answers_and_categories_makes_no_difference():
    clean = dishes(lands=("cajun_creole", "thai"))
    spellings = {"yes": ("Yes", "TRUE", "1", "1.0"), "no": ("NO ", "n", "0", "false")}
    untidy = [
        r
        | {"liked": spellings[r["liked"]][n % 4]}
        | ({k: f" {r[k].title()}" for k in ("land", "colour")} if n % 5 == 0 else {})
        for n, r in enumerate(clean)
    ]
    question = replace(ASK, cultures=("Cajun-Creole", "THAI"))
    found, expected = (prepare_dataset(as_table(records), question) for records in (untidy, clean))
    assert (found.cultures, names(found)) == (("cajun_creole", "thai"), names(expected))
    assert found.target.tolist() == [record["liked"] == "yes" for record in clean]


@pytest.mark.parametrize("form", ["{} kg", "${}", "{}%", "accounts"])
def test_formatted_numbers_and_moved_columns_read_like_plain_ones(form):
    def write(number):
        return form.format(number) if form != "accounts" else f"({-number})" if number < 0 else number

    dressed = [dict(reversed((record | {"heat": write(record["heat"])}).items())) for record in dishes()]
    found, expected = (prepare_dataset(as_table(records), ASK) for records in (dressed, dishes()))
    assert np.array_equal(found.features.numbers, expected.features.numbers)


def test_dates_with_full_stops_are_not_taken_for_numbers():
    records = [record | {"day": f"{n % 28 + 1:02}.{n % 11 + 1:02}.2021"} for n, record in enumerate(dishes())]
    assert prepare_dataset(as_table(records), ASK).notes == [
        'Not used as features, being identifiers or free text: "day".'
    ]


def test_yes_may_be_several_points_of_a_scale():
    records = [record | {"liked": n % 5 + 1} for n, record in enumerate(dishes())]
    dataset = prepare_dataset(as_table(records), replace(ASK, yes=("4", "5")))
    assert (dataset.target_name, dataset.target[:5].tolist()) == ("liked is 4 or 5", [False] * 3 + [True] * 2)


@pytest.mark.parametrize(
    ("change", "question", "message"),
    [
        (lambda n, r: r, {"culture": "nation"}, 'no column "nation". It has "land"'),
        (lambda n, r: r, {"features": ("salt",)}, 'no column "salt"'),
        (lambda n, r: r, {"cultures": ("north", "west")}, 'no culture "west". It has "north", "south"'),
        (lambda n, r: r, {"cultures": ("north", "North")}, 'Both cultures are "north"'),
        (lambda n, r: r, {"group": "land"}, "must be different columns"),
        (lambda n, r: r, {"yes": ("maybe",)}, 'is never "maybe"'),
        (lambda n, r: r | {"liked": "yse" if n == 7 else r["liked"]}, {}, 'such as "yse" in row 9'),
        (
            lambda n, r: r | {"liked": "no" if n >= 60 else r["liked"]},
            {},
            '"south" has only one class: 0 yes and 60 no',
        ),
        (lambda n, r: r | {"land": "east" if n >= 80 else r["land"]}, {}, '"south" has too few rows'),
        (lambda n, r: r | {"price": "cheap" if n == 3 else r["price"]}, {}, 'row 5, .*"cheap" is not a number'),
        (lambda n, r: r | {"price": f"{n} {'kg' if n % 2 else 'g'}"}, {}, '"0 g" is not a number'),
        (lambda n, r: r | {"price": 1}, {"features": ("price",)}, "No feature differs"),
        (lambda n, r: r | {"cook": n // 30}, {"group": "cook"}, "form only 2 groups"),
        (lambda n, r: r | {"copy": r["liked"]}, {"features": ("copy",)}, '"copy" gives the target away'),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused_with_its_cause(change, question, message):
    table = as_table([change(n, record) for n, record in enumerate(dishes())])
    with pytest.raises(InputError, match=message):
        make_plan(prepare_dataset(table, replace(ASK, **question)), QUICK)


@pytest.mark.parametrize("setting", [{"train_rows": 19}, {"train_rows": 3_001}, {"trees": 9}, {"trees": 5_001}])
def test_a_setting_past_its_limit_is_refused(setting):
    with pytest.raises(InputError, match="Choose one from"):
        replace(QUICK, **setting)


@pytest.mark.parametrize(("limit", "size"), [("MAX_ROWS", 119), ("MAX_NUMBERS", 239), ("MAX_FEATURES", 4)])
def test_a_table_past_a_limit_is_refused(monkeypatch, limit, size):
    monkeypatch.setattr(datasets, limit, size)
    with pytest.raises(InputError, match=f"the limit is {size}"):
        prepare_dataset(as_table(dishes()), ASK)


@pytest.mark.parametrize(
    "leak",
    [
        lambda n, yes: 5 - yes + n / 1000,
        lambda n, yes: ("bad", "good")[yes],
        lambda n, yes: ("a", "b", "c", "d", "e", "f")[n % 3 * 2 + yes],
        lambda n, yes: n % 3 * 2 + yes,
        lambda n, yes: n / 7 if yes else "",
    ],
    ids=["number", "category", "six categories", "coded categories", "filled in only for yes"],
)
def test_a_column_that_gives_the_target_away_is_named_and_removed(leak):
    records = [record | {"stars": leak(n, record["liked"] == "yes")} for n, record in enumerate(dishes(90))]
    dataset = prepare_dataset(as_table(records), ASK)
    plan, keeping = make_plan(dataset, QUICK), make_plan(dataset, Settings(keep_giveaways=True))
    assert [(giveaway.feature, giveaway.removed) for giveaway in plan.data.giveaways] == [("stars", True)]
    assert plan.data.columns == ["heat", "price", "colour"]
    assert "stars" in keeping.data.columns
    assert keeping.data.giveaways[0].feature == "stars"


def test_a_feature_that_decides_in_opposite_ways_is_the_gap_itself_and_stays():
    records = [r | {"liked": "yes" if (r["heat"] > 0) == (r["land"] == "north") else "no"} for r in dishes()]
    plan = make_plan(prepare_dataset(as_table(records), ASK), QUICK)
    assert [(giveaway.feature, giveaway.removed) for giveaway in plan.data.giveaways] == [("heat", False)]


def test_an_item_that_always_means_yes_is_named():
    records = dishes(150)
    records = [
        r | {"has": "salt; sugar" if r["liked"] == "yes" and n % 2 else "salt; oil"} for n, r in enumerate(records)
    ]
    plan = make_plan(prepare_dataset(as_table(records), ASK), QUICK)
    assert [giveaway.feature for giveaway in plan.data.giveaways] == ["sugar"]


def test_honest_features_are_not_accused():
    for seed in range(10):
        assert make_plan(prepare_dataset(as_table(dishes(70, seed=seed)), ASK), QUICK).data.giveaways == []


def test_a_large_culture_is_tested_on_5000_rows():
    plan = make_plan(prepare_dataset(as_table(dishes(6401)), ASK), replace(QUICK, train_rows=100))
    assert [len(rows) for rows in plan.split.test] == [5000, 5000]

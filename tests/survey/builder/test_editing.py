import json
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import InputError
from survey.builder.documents import differences, revert
from survey.builder.editing import document_of, edit_draft, read_operation
from survey.builder.offers import Offers
from survey.faults import find_faults
from survey.models import Study
from survey.studies import create_study, share
from tests.survey.studies import asking, choice, define, en, every_kind

AGE = ("sections", "age", "prompt", "en")


def test_two_editors_changes_to_different_parts_both_stay(study, send, researcher, colleague, client_for):
    share(study, colleague, "edit", by=researcher)
    send(study, "move", "sections", "age", by=1, client=client_for(colleague))
    send(study, "set", *AGE, value="Your age?", was="How old are you?")
    assert [section.key for section in study.draft.sections[:2]] == ["travel", "age"]
    assert study.draft.section["age"].prompt == en("Your age?")


def test_a_change_to_the_same_field_is_refused_with_the_other_text(study, send):
    send(study, "set", *AGE, value="First", was="How old are you?")
    assert send(study, "set", *AGE, value="Second", was="How old are you?", status=409)["theirs"] == "First"
    assert study.draft.section["age"].prompt == en("First")


def test_ticks_from_two_tabs_are_merged(study, send):
    path, was = ("strata", "under30", "rule", "any_of"), ["under-20", "20-29"]
    send(study, "set", *path, value=["20-29"], was=was)
    send(study, "set", *path, value=[*was, "30-39"], was=was)
    assert study.draft.strata[0].rule.any_of == ["20-29", "30-39"]


@pytest.mark.django_db(transaction=True)
def test_edits_sent_at_the_same_moment_are_all_kept(researcher):
    study = create_study(owner=researcher, name="Busy")

    def add(number):
        operation = read_operation({"op": "add", "path": ["conditions"], "lines": f"Arm {number}"})
        edit_draft(Study.objects.get(pk=study.pk), operation, by=researcher)
        connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(18)))
    study.refresh_from_db()
    assert {condition.key for condition in study.draft.conditions} == {f"arm-{number}" for number in range(18)}


def test_an_edit_that_is_sent_again_is_made_once(study, send):
    answers = [send(study, "add", "sections", value={"type": "number"}, after="age", token="once") for _ in range(2)]
    assert answers[0] == answers[1]
    assert [section.key for section in study.draft.sections[:3]] == ["age", "number1", "travel"]


def test_undoing_a_deletion_restores_its_pictures_and_keeps_later_work(study, send):
    before = study.draft
    send(study, "remove", "sections", "pairs")
    assert len(study.draft.stimuli) == 4 < len(before.stimuli)
    deletion = study.edits.get()
    send(study, "set", "planned_n", value=50)
    send(study, "undo", edit=deletion.pk)
    assert study.draft == before.changed(planned_n=50)


def test_undo_steps_back_through_ones_own_edits_and_never_over_a_later_one(study, send):
    send(study, "set", *AGE, value="One")
    send(study, "set", *AGE, value="Two")
    assert "changed again" in send(study, "undo", edit=study.edits.last().pk, status=409)["message"]
    send(study, "undo")
    send(study, "undo")
    assert study.draft.section["age"].prompt == en("How old are you?")
    assert "nothing to undo" in send(study, "undo", status=400)["message"]


def test_typing_is_one_edit_but_wiping_a_text_can_be_undone(study, send):
    for text in ("A", "A long", "A long question?", ""):
        send(study, "set", *AGE, value=text)
    assert study.edits.count() == 2
    send(study, "undo")
    assert study.draft.section["age"].prompt == en("A long question?")


def test_renaming_a_section_or_a_question_carries_rules_and_hypotheses_along(study, send):
    assert send(study, "set", "sections", "age", "key", value="years")["page"].endswith("/sections/years/")
    send(study, "set", "sections", "ratings", "questions", "like", "key", value="liking")
    assert find_faults(study.draft) == []
    assert study.draft.strata[0].rule.section == "years"
    assert [(c.section, c.question) for c in study.draft.hypotheses[1].secondary[-3::2]] == [
        ("ratings", "liking"),
        ("pairs", "like"),
    ]


def test_a_new_section_never_takes_the_place_of_a_deleted_one_in_a_rule(researcher, send):
    definition = define(choice("choice1"), screen_out=[{"section": "choice1", "any_of": ["no"]}])
    study = create_study(owner=researcher, name="Rules", definition=definition)
    send(study, "remove", "sections", "choice1")
    assert send(study, "add", "sections", value={"type": "choice"})["made"] == ["sections", "choice2"]


def test_a_pasted_list_becomes_options_with_distinct_keys(study, send):
    lines = "Yes\r\n\r\n yes \nはい\nいいえ"
    send(study, "add", "sections", "travel", "options", lines=lines, into=["label", "en"])
    added = [(option.key, option.label["en"]) for option in study.draft.section["travel"].options[3:]]
    assert added == [("yes", "Yes"), ("yes-2", "yes"), ("option1", "はい"), ("option2", "いいえ")]


def test_a_longer_scale_keeps_the_labels_of_its_ends(researcher, send):
    scale = {"points": 3, "labels": [en("No"), en("Maybe"), en("Yes")]}
    study = create_study(owner=researcher, name="Scale", definition=define(asking("scale", "taste", scale=scale)))
    send(study, "set", "sections", "taste", "scale", "points", value=5)
    assert study.draft.sections[0].scale.labels == [en("No"), en("Maybe"), {}, {}, en("Yes")]


def test_a_stratums_name_follows_its_rule_until_someone_names_it(study, send):
    send(study, "add", "strata", value=Offers(study.draft).first_stratum)
    send(study, "set", "strata", "stratum1", "rule", "negate", value=True)
    send(study, "set", "strata", "under30", "rule", "any_of", value=["20-29"])
    assert [stratum.label for stratum in study.draft.strata] == ["Under 30", "30 and over", "not Under 20"]


def test_generated_pictures_bring_their_sources_and_are_grouped_by_culture(researcher, vases, send):
    study = create_study(owner=researcher, name="Pairs", definition=define({"type": "pairs", "key": "pairs"}))
    send(study, "add_pictures", section="pairs", pictures=[picture.pk for picture in vases.pictures.all()])
    draft = study.draft
    labels = {group.key: group.label for group in draft.groups}
    shown = [draft.stimulus[key] for key in draft.sections[0].stimuli]
    assert [(labels[draft.stimulus[s.source].group], labels[s.group]) for s in shown] == (
        [("Greek", "Greek→Chinese")] * 3 + [("Chinese", "Chinese→Greek")] * 3
    )
    send(study, "remove", "stimuli", shown[0].source)
    assert (len(study.draft.stimuli), len(study.draft.sections[0].stimuli)) == (10, 5)


def test_more_pictures_join_the_templates_own_groups(study, vases, send):
    send(study, "add_pictures", section="ratings", pictures=[picture.pk for picture in vases.pictures.all()])
    assert sorted(stimulus.group for stimulus in study.draft.stimuli) == sorted(["E", "O", "E2O", "O2E"] * 3)


def test_every_kind_of_hypothesis_starts_out_testable(study):
    offers = Offers(study.draft)
    contrasts = [contrast for contrast, _ in offers.kinds(offers.first_contrast)]
    assert len(contrasts) == 5
    hypotheses = [{"key": contrast["kind"], "primary": contrast} for contrast in contrasts]
    assert find_faults(study.draft.changed(hypotheses=hypotheses)) == []


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("sections", "ratings", "questions", "like", "scale", "points"), 500, "less than or equal to 101"),
        (("sections", "age", "key"), "my age", "Use letters"),
        (("sections", "age", "key"), "travel", "used twice"),
        (("recruitment", "completion_url"), "javascript:alert(1)", "starts with https://"),
        (("recruitment", "completion_code"), "https://app.prolific.com/?cc=A", "Copy the code alone"),
        (("sections", "gone", "prompt", "en"), "Words", "no longer in the study"),
        (AGE, "a\0b", "NUL"),
        (("name",), " ", "needs a name"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause_and_changes_nothing(study, send, path, value, message):
    assert message in send(study, "set", *path, value=value, status=400)["message"]
    assert study.draft_revision == 0


def paths_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from paths_in(inner, (*path, inner["key"] if isinstance(inner, dict) and "key" in inner else step))


WHOLE = define(**{name: value for name, value in every_kind().items() if name != "sections"}).changed(
    sections=every_kind()["sections"], strata=[{"key": "cats", "label": "", "rule": {"section": "pet"}}]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 200) | st.sampled_from(["", "pet", "o0", "rating", "a b"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["key", "type", "en", "rule", "section", "labels"]), inner, max_size=2)
    ),
    max_leaves=4,
)
PATHS = st.sampled_from([list(path) for path in paths_in(WHOLE.dump()) if path])
EDITS = st.one_of(
    st.fixed_dictionaries({"op": st.sampled_from(["set", "add"]), "path": PATHS, "value": VALUES}),
    st.fixed_dictionaries({"op": st.sampled_from(["remove", "copy"]), "path": PATHS}),
    st.fixed_dictionaries({"op": st.just("move"), "path": PATHS, "by": st.integers(-3, 3)}),
)


@given(edits=st.lists(EDITS, min_size=10, max_size=10))
def test_any_edits_are_made_or_refused_in_words_and_can_all_be_undone(researcher, edits):
    study = create_study(owner=researcher, name="Any", definition=WHOLE)
    start = document_of(study)
    for edit in edits:
        before = document_of(study)
        try:
            edit_draft(study, read_operation(json.dumps(edit).encode()), by=researcher)
        except InputError:
            assert document_of(study) == before
    whole_way = deepcopy(document_of(study))
    revert(whole_way, list(differences(start, whole_way)))
    assert whole_way == start
    for _ in range(study.edits.count()):
        edit_draft(study, read_operation({"op": "undo"}), by=researcher)
    assert document_of(study) == start

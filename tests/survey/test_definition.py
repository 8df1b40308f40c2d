import subprocess
import sys

import pytest

from lab.errors import InputError
from survey.definition import Definition
from survey.faults import find_faults
from survey.layout import Layout
from survey.wording import INTERFACE_LANGUAGES, interface_words, render_markdown
from tests.survey.studies import asking, cast, choice, define, en, every_kind, pairs, rating


def test_a_definition_survives_being_stored():
    definition = Definition.parse(every_kind())
    assert Definition.parse(definition.dump()) == definition
    assert definition.dump()["format"] == 1


def test_definitions_plans_and_simulation_work_without_django():
    code = "import sys, survey.simulation, survey.faults, survey.paper_design; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"format": 2}, "newer Brushstroke"),
        ({"sections": [choice("a"), choice("a")]}, "“a” is used twice"),
        ({"sections": [choice("a.b")]}, "sections › 0 › choice › key"),
        ({"sections": [{"type": "video", "key": "a"}]}, "video"),
        ({"sections": [asking("scale", "a", scale={"points": 5, "labels": [en("x")] * 3})]}, "both ends"),
        ({"title": en("a\0b")}, "NUL"),
        ({"recruitment": {"completion_url": "javascript:alert(1)"}}, "completion_url"),
        ({"planed_n": 3}, "planed_n"),
        ([], "At the top"),
    ],
)
def test_a_malformed_definition_is_refused_with_the_place(document, message):
    with pytest.raises(InputError, match=message):
        Definition.parse(document)


def hypothesis(**contrast):
    return {"hypotheses": [{"key": "H1", "primary": {"section": "rate", "question": "like", **contrast}}], **cast(1)}


@pytest.mark.parametrize(
    ("sections", "more", "message"),
    [
        ([], {}, "asks nothing"),
        ([choice("a", show_if={"section": "b"}), choice("b")], {}, "doesn't come before it"),
        ([choice("a"), choice("b", show_if={"section": "a", "any_of": ["maybe"]})], {}, "“maybe”"),
        ([choice("a"), choice("b", show_if={"section": "a", "at_least": 3})], {}, "not a number"),
        ([choice("a", conditions=["x"])], {}, "condition “x”"),
        ([choice("a", type="attention")], {}, "no right answer"),
        ([asking("number", "a", minimum=3, maximum=2)], {}, "minimum above"),
        ([rating([])], {}, "no pictures"),
        ([rating(["x"])], {}, "not among the study's pictures"),
        ([pairs(["o0"])], cast(1), "source of “o0”"),
        ([pairs([f"o{i}" for i in range(101)], pairing="all")], cast(101), "5,000 pairs"),
        ([choice("a")], {"screen_out": [{"section": "b"}]}, "screening rule"),
        ([rating(["o0"])], hypothesis(kind="rated_higher", group="original", than="generated"), "“generated”"),
        ([rating(["o0"])], hypothesis(kind="wins_pairs", group="original"), "not a pair section"),
    ],
)
def test_parts_that_do_not_fit_together_are_named(sections, more, message):
    (fault,) = find_faults(define(*sections, **more), for_participants=False)
    assert message in fault.message


def test_only_a_study_for_participants_needs_pictures_and_a_completion_code():
    definition = define(rating(["o0"]), **cast(1), recruitment={"platform": "prolific"})
    assert find_faults(definition, for_participants=False) == []
    assert len(find_faults(definition)) == 2


def test_the_order_of_columns_is_fixed_because_stored_records_depend_on_it():
    layout = Layout(Definition.parse(every_kind()))
    assert [column.key for column in layout.code_columns] == [
        "pet", "pet.cat:place", "pet.dog:place", "pet.none:place", "rooms.kitchen", "rooms.hall", "rooms.study",
        "country", "taste.a", "taste.b", "taste.a:place", "taste.b:place", "rate.o0.seven", "rate.o0.eleven", "check",
        "choose.g0.like", "choose.g0:side", "rooms2.g1.like", "rooms2.g1:side", "distance:start", "comment",
    ]  # fmt: skip
    assert [column.key for column in layout.float_columns] == ["height", "distance"]
    assert [screen.key for screen in layout.screens[:4]] == ["intro", "pet", "height", "taste"]


def test_a_section_for_other_people_never_shares_a_screen():
    layout = Layout(define(choice("a"), choice("b", same_screen=True, show_if={"section": "a", "any_of": ["yes"]})))
    assert [screen.key for screen in layout.screens] == ["a", "b"]


def test_markdown_runs_no_script_and_loads_nothing_from_elsewhere():
    html = render_markdown("<script>x</script> ![a](https://example.org/a.png) [b](javascript:alert(1)) **c**")
    assert "<script" not in html
    assert "<img" not in html
    assert 'href="javascript' not in html
    assert "<strong>c</strong>" in html


@pytest.mark.parametrize("language", INTERFACE_LANGUAGES[1:])
def test_every_interface_language_has_every_sentence_with_its_blanks(language):
    def blanks(words):
        return {key: sorted(part.partition("}")[0] for part in text.split("{")[1:]) for key, text in words.items()}

    assert blanks(interface_words(language)) == blanks(interface_words("en"))
    assert interface_words(language)["next"] != "Next"

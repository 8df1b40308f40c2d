import pytest

from lab.pictures.models import Picture
from survey.builder.checks import check_draft
from survey.builder.summary import summarize
from survey.studies import create_study, publish, save_draft
from tests.survey.studies import cast, choice, define, en, pairs, rating

CONSENT = {"consent": {"text": en("Please.")}}


@pytest.fixture
def check(researcher):
    def check(*sections, **more):
        study = create_study(owner=researcher, name="Checked", definition=define(*sections, **CONSENT | more))
        return check_draft(study, study.draft)

    return check


def test_a_sound_study_has_no_findings(check, make_picture):
    assert check(choice("pet"), pairs(["g0"]), **cast(1, make_picture, size=(400, 300))) == []


def test_it_names_an_empty_group(check, make_picture):
    [finding] = check(rating(["o0"]), **cast(1, make_picture, size=(400, 300)))
    assert finding.message == "The group “generated” is empty: no section shows a picture of it."


def test_it_names_a_missing_translation(check):
    both = {"en": "Hello", "it": "Ciao"}
    [finding] = check(choice("pet", prompt=both), languages=["en", "it"], title=both, consent={"text": both})
    assert finding.message.startswith("Italian lacks the translation of 2 texts")
    assert finding.message.endswith("section “pet” › option “yes” › label.")


@pytest.mark.parametrize("size", [(300, 400), (800, 600)])
def test_it_names_pair_members_that_differ_in_size(check, make_picture, size):
    pictures = cast(1, make_picture, size=(400, 300))
    pictures["stimuli"][1]["picture"] = make_picture(size=size, name="odd.png").sha256
    [finding] = check(pairs(["g0"]), **pictures)
    assert f"original-o0.png (400 × 300) and odd.png ({size[0]} × {size[1]})" in finding.message
    assert finding.section == "choose"


def test_a_picture_that_left_the_library_blocks_publishing(study, researcher_client):
    Picture.objects.filter(sha256=study.draft.stimulus["vase_E2O_1"].picture).delete()
    assert "Not ready to publish" in researcher_client.get(f"/studies/{study.pk}/").text
    assert "no longer in the library" in researcher_client.post(f"/api/v1/studies/{study.pk}/publish/").text


def test_a_rule_that_turns_everyone_away_blocks_publishing(researcher, researcher_client):
    definition = define(choice("pet"), screen_out=[{"section": "pet"}])
    study = create_study(owner=researcher, name="Nobody", definition=definition)
    assert "turns away everyone" in researcher_client.post(f"/api/v1/studies/{study.pk}/publish/").text


def test_rewording_a_live_question_warns_of_pooling_and_of_its_translation(researcher):
    def worded(english):
        return define(choice("pet", prompt={"en": english, "it": "Animale?"}), languages=["en", "it"])

    study = create_study(owner=researcher, name="Live", definition=worded("A pet?"))
    publish(study, by=researcher)
    save_draft(study, worded("A cat?"))
    messages = [finding.message for finding in check_draft(study, study.draft)]
    assert messages[0] == "“pet” has changed, so answers to 1 item won't be pooled with those of version 1."
    assert messages[1].startswith("You reworded 1 text since version 1, but not in Italian.")


def test_the_estimate_follows_subsets_and_the_longest_condition():
    keys = [f"o{number}" for number in range(50)]
    short, long = rating(keys, "short", per_person=5, conditions=["a"]), rating(keys, per_person=20, conditions=["b"])
    summary = summarize(define(short, long, conditions=[{"key": "a"}, {"key": "b"}], **cast(50)))
    # 20 screens of 2 s to look and 2 s to answer, and 15 characters to read once.
    assert (summary.screens, summary.seconds) == (20, 80.75)


def test_it_warns_of_a_study_that_takes_hours(check, make_picture):
    pictures = cast(20, make_picture, size=(400, 300))
    everything = [stimulus["key"] for stimulus in pictures["stimuli"]]
    [finding] = check(pairs(everything, pairing="all"), **pictures)
    assert (finding.section, finding.blocking) == ("choose", False)
    assert "about 78 minutes" in finding.message  # 780 pairs of 6 s.
    assert check(pairs(everything, pairing="all", per_person=30), **pictures) == []

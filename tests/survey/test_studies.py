"""A study's life, its stored answers, the paper's template and the API."""

import numpy as np
import pytest
from django.core.files.storage import default_storage

from lab.errors import InputError
from lab.members.models import AuditEntry
from lab.pictures.library import delete_pictures
from lab.pictures.models import Picture, PictureSet
from lab.pictures.renditions import rendition_folder
from survey import reading, studies
from survey.demo import FICTIONAL_COUNTRIES, create_demo_study
from survey.faults import find_faults
from survey.layout import Layout
from survey.models import Origin, Participation, Record, Share, Study
from survey.paper import paper_study
from survey.reading import iter_unfinished, list_cohorts, read_pooled, read_records
from survey.records import Respondent
from survey.responses import repack, set_excluded, store_respondents
from survey.simulation import simulate
from tests.survey.studies import Visitor, cast, choice, define, en, every_kind, paper_set, published, rating


def test_editing_a_live_study_makes_a_version_and_keeps_every_past_column(researcher):
    study = published(researcher, choice("kept"), choice("reworded"), choice("dropped"))
    first, early, underway = study.current, Visitor(study).start().finish(), Visitor(study).start()
    assert studies.publish(study, by=researcher) == first

    studies.save_draft(study, define(choice("added"), choice("kept"), choice("reworded", prompt=en("Really?"))))
    assert study.has_changes
    assert Visitor(study).start().script == early.script
    second = studies.publish(study, by=researcher)
    Visitor(study).start().answer(1).answer(1).answer(1)
    underway.finish()

    assert [(cohort.version.number, cohort.people) for cohort in list_cohorts(study)] == [(2, 1), (1, 2)]
    assert read_records(first, "real").column("dropped").tolist() == [0, 0]
    pooled = read_pooled([first, second], "real")
    assert (pooled.version.tolist(), pooled.column("kept").tolist()) == ([1, 2, 1], [0, 1, 0])
    assert np.isnan(pooled.column("reworded")).tolist() == [True, False, True]
    assert pooled.unpooled == {1: ["reworded"]}


def test_a_draft_with_a_fault_is_kept_but_not_published(researcher):
    study = studies.create_study(owner=researcher, name="Draft", definition=define(rating([])))
    with pytest.raises(InputError, match=r"Section 1 .* has no pictures"):
        studies.publish(study, by=researcher)
    with pytest.raises(InputError, match="still a draft"):
        studies.close(study, by=researcher)


def test_two_editors_do_not_overwrite_each_other(researcher):
    study = studies.create_study(owner=researcher, name="Draft")
    studies.save_draft(study, define(choice("a")), based_on=0)
    with pytest.raises(InputError, match="changed elsewhere"):
        studies.save_draft(study, define(choice("b")), based_on=0)
    assert list(Study.objects.get().draft.section) == ["a"]


def test_a_published_picture_cannot_be_deleted_until_its_study_is(researcher, admin, make_picture):
    study = published(researcher, rating(["o0"]), **cast(1, make_picture))
    copy = studies.duplicate(study, by=admin)
    Visitor(study).start().finish()
    with pytest.raises(InputError, match="a study uses it"):
        delete_pictures(Picture.objects.all(), by=admin)
    studies.delete_study(study, by=researcher)
    delete_pictures(Picture.objects.all(), by=admin)
    assert (copy.state, copy.owner, Participation.objects.count()) == ("draft", admin, 0)
    with pytest.raises(InputError, match="no longer in the library"):
        studies.publish(copy, by=admin)


def test_a_large_studys_pictures_are_made_by_a_job(researcher, make_picture, run_jobs, monkeypatch):
    monkeypatch.setattr(studies, "PIXELS_MADE_ON_DEMAND", 0)
    study = published(researcher, rating(["o0"]), **cast(1, make_picture, size=(77, 55)))
    run_jobs()
    assert "77x55c-r0-q85.webp" in default_storage.listdir(rendition_folder(study.current.pictures()["o0"]))[1]


def test_stored_people_read_back_the_same_in_any_chunks_and_after_repacking(researcher, monkeypatch):
    parts = every_kind()
    version = studies.create_imported_study(
        owner=researcher, name="Old", definition=define(*parts.pop("sections"), **parts)
    )
    people = simulate(version.layout, 60, drop_outs=5)
    store_respondents(version, people, origin=Origin.SIMULATED)
    whole = read_records(version, "simulated", with_traces=True)
    assert whole.column("height").tolist() == [person.values["height"] for person in people if person.complete]
    assert (version.study.state, len(read_records(version, "real"))) == ("closed", 0)
    assert sum(map(len, iter_unfinished(version, "simulated"))) == 5

    monkeypatch.setattr(reading, "CHUNK_BYTES", 1)
    Record.objects.update(data=b"", trace=b"")
    repack(version)
    again = read_records(version, "simulated", with_traces=True)
    for name in ("ids", "codes", "floats", "order", "ms", "flags", "seconds"):
        np.testing.assert_array_equal(getattr(again, name), getattr(whole, name))


def test_one_bad_value_stores_nobody(researcher):
    study = published(researcher, choice("a"))
    with pytest.raises(InputError, match="'maybe' is not an answer"):
        store_respondents(
            study.current, [Respondent({"a": "yes"})] * 600 + [Respondent({"a": "maybe"})], origin=Origin.IMPORTED
        )
    assert not Participation.objects.exists()


def test_exclusion_is_reversible_logged_and_moves_the_change_counter(researcher):
    study, other = published(researcher, choice("a")), published(researcher, choice("a"))
    revisions = [study.revision]
    Visitor(study).start().finish()
    ids = list(Participation.objects.values_list("pk", flat=True))
    assert set_excluded(other, ids, excluded=True, by=researcher) == 0
    for excluded in (True, False):
        revisions.append(Study.objects.get(pk=study.pk).revision)
        assert set_excluded(study, ids, excluded=excluded, by=researcher, reason="A test run") == 1
        assert len(read_records(study.current, "real")) == (not excluded)
        assert read_records(study.current, "real", with_excluded=True).excluded.tolist() == [excluded]
    assert len({*revisions, Study.objects.get(pk=study.pk).revision}) == 4
    assert {entry.action for entry in AuditEntry.objects.filter(subject__contains="A test run")} == {
        "excluded",
        "included again",
    }


def test_the_template_gives_the_papers_41_screens_74_answers_and_four_hypotheses(make_picture):
    paper = paper_study([paper_set(make_picture)], own_cultures=["european"], languages=["it", "en"])
    layout = Layout(paper.definition)
    assert (paper.missing, find_faults(paper.definition)) == ([], [])
    assert (len(layout.screens), sum(column.is_answer for column in layout.columns)) == (41, 74)
    assert [hypothesis.key for hypothesis in paper.definition.hypotheses] == ["H1", "H2", "H3", "H4"]
    shown = [stimulus.key for screen in layout.screens for stimulus in screen.stimuli]
    assert len(shown) == len(set(shown)) == 64
    compared = sorted(tuple(s.group for s in screen.stimuli) for screen in layout.screens[17:])
    assert compared == [("E", "E2O")] * 8 + [("GCult", "PCult")] * 8 + [("O", "O2E")] * 8
    assert layout.column["age"].prompt == "Quanti anni hai?"


def test_the_template_uses_what_there_is_and_says_what_is_missing(make_picture):
    pictures = PictureSet.objects.create(name="Generated")
    with pytest.raises(InputError, match="No picture"):
        paper_study([pictures], own_cultures=["Japanese"])
    make_picture(into=pictures, culture="Greek", made_from=make_picture(object_class="Teapot", culture="Japanese"))
    make_picture(into=pictures)
    paper = paper_study([pictures], own_cultures=["Japanese"], adjective="Japanese")
    assert find_faults(paper.definition) == []
    assert list(paper.definition.section) == ["age", "travel", "ratings", "pairs"]
    assert [group.key for group in paper.definition.groups] == ["E", "E2O"]
    assert "Europe" not in str(paper.definition.dump())
    said = " ".join(paper.missing)
    for lack in (
        "1 of the pictures fit no group",
        "0 of 1 pictures to rate in group O→E",
        "sofa",
        "0 of 8 rooms",
        "H3, H4",
    ):
        assert lack in said


def test_the_demo_has_392_simulated_people_apart_from_whoever_tries_its_link(admin, make_picture):
    study = create_demo_study(admin, [paper_set(make_picture, classes=["vase"], rooms=1)])
    Visitor(study).start().finish()
    assert {cohort.origin: cohort.people for cohort in list_cohorts(study)} == {"simulated": 392, "real": 1}
    records = read_records(study.current, "simulated")
    scores = np.array(list(FICTIONAL_COUNTRIES.values()))[records.column("home").astype(int)]
    assert np.corrcoef(scores, records.column("distance"))[0, 1] > 0.3


def test_the_api_gives_columns_and_answers_but_no_token_or_recruitment_id(researcher, researcher_client):
    study = published(researcher, choice("pet"))
    visitor = Visitor(study, query="code=robot77").start().answer(1, ms=2500)
    api = f"/api/v1/studies/{study.pk}"
    (column,) = researcher_client.get(f"{api}/columns/").json()
    assert (column["key"], column["levels"]) == ("pet", ["yes", "no"])
    page = researcher_client.get(f"{api}/responses/")
    (person,) = page.json()["results"]
    assert (person["state"], person["answers"], person["screens"]) == (
        "complete",
        {"pet": "no"},
        [{"screen": "pet", "ms": 2500}],
    )
    assert researcher_client.get(f"{api}/responses/{person['id']}/").json() == person
    assert visitor.token not in page.text
    assert "robot77" not in page.text
    assert researcher_client.get(f"{api}/responses/?origin=robots").status_code == 400
    assert researcher_client.delete(f"{api}/responses/{person['id']}/").status_code == 204
    assert not Participation.objects.exists()


def test_the_api_adds_and_removes_simulated_people_for_editors_only(researcher, make_member, client_for, make_picture):
    study, colleague = published(researcher, rating(["o0"]), **cast(1, make_picture)), make_member("colleague")
    client, api = client_for(colleague), f"/api/v1/studies/{study.pk}"
    Visitor(study).start()

    def ask(group="original"):
        effects = [{"question": "like", "group": group, "points": 1}]
        return client.post(f"{api}/simulations/", {"people": 5, "effects": effects}, "application/json").status_code

    assert (ask(), client.get(f"{api}/responses/").status_code) == (404, 404)
    studies.share(study, colleague, Share.Role.VIEW, by=researcher)
    assert (ask(), client.get(f"{api}/responses/").status_code) == (403, 200)
    studies.share(study, colleague, Share.Role.EDIT, by=researcher)
    assert (ask("unknown"), ask()) == (400, 201)
    assert client.get(f"{api}/responses/?origin=simulated").json()["count"] == 5
    assert (client.delete(f"{api}/simulations/").json(), Participation.objects.count()) == ({"people": 5}, 1)

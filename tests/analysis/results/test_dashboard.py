"""What the results pages and the API say of a study."""

import html
import json
import re
from dataclasses import replace

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from scipy import stats

from analysis.results import live
from survey.definition import Exclusions, Hypothesis, RatedHigher
from survey.demo import EFFECTS
from survey.models import Origin, Participation
from survey.responses import set_excluded, withdraw
from survey.simulation import simulate
from survey.studies import close, create_study, publish, save_draft
from tests.survey.studies import Visitor, asking, cast, choice, every_kind, published, rating

PAGES = ["", "tables/", "explore/", "comments/", "planner/", "publish/"]


@pytest.fixture
def get(researcher_client):
    def get(study, path="", **options):
        response = researcher_client.get(f"/results/{study.pk}/{path}", **options)
        assert response.status_code == 200
        return html.unescape(response.text)

    return get


@pytest.fixture
def api(researcher_client):
    return lambda study, path="", **query: researcher_client.get(
        f"/api/v1/studies/{study.pk}/results/{path}", query
    ).json()


def counted(page):
    return int(re.search(r'id="people-counted">(\d+)', page)[1])


def test_the_tables_are_scipys_on_the_answers_as_given(study, add_people, api):
    people = simulate(study.current.layout, 30, effects=EFFECTS)
    add_people(study, people)
    young = [person.values for person in people if person.values["age"] in ("under-20", "20-29")]
    layout, document = study.current.layout, api(study)

    def means(group):
        keys = [c.key for c in layout.select("rating", question="like") if c.stimuli[0].group == group]
        return [sum(values[key] for key in keys) / len(keys) for values in young]

    cell = document["ratings"]["like"]["all"]["under30"]
    assert cell["anova"]["F"] == pytest.approx(stats.f_oneway(*map(means, ("E", "O", "E2O", "O2E"))).statistic)
    assert cell["pearson"]["r"] == pytest.approx(stats.pearsonr(means("E"), means("O2E")).statistic)
    rooms = [column.key for column in layout.select("pair", section="scenes")]
    shares = [sum("GCult" in person.values[key] for key in rooms) / len(rooms) for person in people]
    assert document["scenes"]["realistic"]["all"]["GCult"]["t"] == pytest.approx(
        stats.ttest_1samp(shares, 0.5).statistic
    )

    sides = [(c.key, f"{c.screen}:side") for c in layout.select("pair", section="scenes")]
    left = [person.values[key] == person.values[side] for person in people for key, side in sides]
    assert api(study, "explore/", question="scenes:realistic")["side_bias"]["left_share"] == pytest.approx(
        sum(left) / 90
    )


@pytest.mark.parametrize("people", [0, 1, 2, 45])
def test_every_page_opens_whatever_the_number_of_people(study, add_people, get, people):
    add_people(study, people)
    for path in [*PAGES, "explore/?question=pairs:like&by=travel", "report/"]:
        page = get(study, path).partition("<script>")[0]
        assert not re.search(r"\b(nan|NaN|inf|None)\b", page), path
    assert counted(get(study)) == people
    assert ("Nobody has finished yet" in get(study)) == (people == 0)


def test_a_draft_points_to_the_planner(researcher, get, api):
    draft = create_study(owner=researcher, name="Empty")
    for path in PAGES:
        assert ("is a draft" in get(draft, path)) == (path != "planner/")
    assert "Publish or pilot it" in api(draft)["error"]["message"]


def test_answer_3_comes_at_the_planned_number_or_on_closing(study, add_people, get, api, researcher):
    add_people(study, 39)
    assert "Held back until 40 people" in get(study)
    close(study, by=researcher)
    assert "Held back" not in get(study)
    assert [each["key"] for each in api(study)["hypotheses"] if "verdict" in each["primary"]["general"]] == [
        "H1",
        "H2",
        "H4",
    ]


def test_a_hypothesis_added_or_changed_later_is_exploratory(study, add_people, api, researcher):
    add_people(study, 5)
    draft = study.draft
    swapped = draft.hypotheses[0].model_copy(update={"primary": draft.hypotheses[0].secondary[0]})
    added = Hypothesis(key="H5", primary=RatedHigher(section="ratings", question="like", group="O", than="E"))
    save_draft(study, draft.changed(hypotheses=[swapped, added], planned_n=5))
    expected = [("H1", True), ("H2", True), ("H3", True), ("H4", True), ("H1′", False), ("H5", False)]
    assert [(each["key"], each["confirmatory"]) for each in api(study)["hypotheses"]] == expected
    publish(study, by=researcher)
    add_people(study, 3)
    pooled = api(study)
    assert [(each["key"], each["confirmatory"]) for each in pooled["hypotheses"]] == expected
    assert "until 40 people" in pooled["hypotheses"][0]["primary"]["general"]["reason"]
    assert [each["confirmatory"] for each in api(study, version=2)["hypotheses"]] == [True, True]


def test_origins_never_mix_and_imported_answers_are_exploratory(study, add_people, get, api):
    add_people(study, 6, origin=Origin.SIMULATED)
    assert "No person gave these answers" in get(study)
    add_people(study, 4, origin=Origin.IMPORTED)
    Visitor(study).start().finish()
    assert [counted(get(study, query)) for query in ("", "?origin=imported", "?origin=simulated")] == [1, 4, 6]
    assert not any(each["confirmatory"] for each in api(study, origin="imported")["hypotheses"])


def test_versions_pool_only_the_items_that_did_not_change(study, add_people, get, api, researcher):
    add_people(study, 5)
    document = study.draft.dump()
    next(each for each in document["sections"] if each["key"] == "ratings")["questions"][1]["prompt"] = {"en": "Nice?"}
    save_draft(study, study.draft.parse(document))
    publish(study, by=researcher)
    add_people(study, 3)
    ratings = api(study)["ratings"]
    assert [ratings[key]["all"]["all"]["descriptives"]["E"]["n"] for key in ("european", "like")] == [8, 3]
    assert "left out where the item has since changed" in get(study)
    assert list(api(study, "explore/", by=":version")["between_strata"]["E"]["means"]) == ["1", "2"]


def test_an_unchanged_poll_is_a_304_from_one_query(
    study, add_people, get, researcher_client, django_assert_num_queries
):
    changes, stamp = re.search(r'data-changes="(.+?)" data-stamp="(".+?")"', get(study)).groups()
    with django_assert_num_queries(1):
        assert researcher_client.get(changes, headers={"If-None-Match": stamp}).status_code == 304
    add_people(study, 1)
    assert researcher_client.get(changes, headers={"If-None-Match": stamp}).status_code == 204
    assert Client().get(changes[:-3] + "xx/").status_code == 404


def test_a_busy_server_delays_new_people_but_never_a_withdrawal_or_exclusion(study, add_people, get, researcher):
    ids, refresh = add_people(study, 5), {"headers": {"X-Refresh": "1"}}
    get(study)
    live.allowance.spend(1000)
    add_people(study, 1)
    assert counted(get(study, **refresh)) == 5
    assert counted(get(study)) == 6
    set_excluded(study, ids[:1], excluded=True, by=researcher)
    assert counted(get(study, **refresh)) == 5
    withdraw(Participation.objects.get(pk=ids[1]))
    assert counted(get(study, **refresh)) == 4


def test_queries_do_not_grow_with_the_people(study, add_people, get):
    counts = []
    for people in (3, 60):
        add_people(study, people)
        get(study, "publish/")
        with CaptureQueriesContext(connection) as queries:
            for path in PAGES[:3]:
                get(study, path)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_outsiders_find_no_results(study, make_member, client_for):
    outsider = client_for(make_member("other"))
    for path in [*PAGES, "report/"]:
        assert outsider.get(f"/results/{study.pk}/{path}").status_code == 404
        assert Client().get(f"/results/{study.pk}/{path}").status_code == 302
    for path in ("", "explore/", "comments/", "report/", "links/"):
        assert outsider.get(f"/api/v1/studies/{study.pk}/results/{path}").status_code == 404


def test_explore_filters_by_class_picture_stratum_and_cut_points(study, add_people, api, get):
    add_people(study, 40)
    tables = api(study)["ratings"]["like"]
    found = api(study, "explore/", question="ratings:like", object_class="lamp", only="under30")
    assert found["tests"]["anova"] == tables["lamp"]["under30"]["anova"]
    banded = api(study, "explore/", question="ratings:like", by="age", cut="30–39")["between_strata"]["E"]["means"]
    assert list(banded.values()) == [tables["all"][key]["descriptives"]["E"] for key in ("under30", "30plus")]
    picture = found["pictures"][0]["pictures"][0]
    assert [each["pictures"] for each in api(study, "explore/", picture=picture)["pictures"]] == [[picture]]
    assert "Mean ratings" in get(study, f"explore/?picture={picture}&by=age")
    assert "has no “sofa” here. It has: vase, lamp" in get(study, "explore/?object_class=sofa")
    assert "no level “31”" in api(study, "explore/", by="age", cut="31")["error"]["message"]


def test_every_kind_of_question_can_be_explored_by_every_kind_of_trait(researcher, make_picture, add_people, api, get):
    parts = every_kind(make_picture)
    study = published(researcher, *parts.pop("sections"), conditions=[{"key": "a"}, {"key": "b"}], **parts)
    people = simulate(study.current.layout, 30)
    add_people(study, people)
    choices = api(study, "explore/")["choices"]
    assert set(choices["by"]) >= {"condition", "pet", "rooms.hall", "height", "country", "taste", "distance"}
    for question, by in zip([*choices["question"]] * 2, choices["by"], strict=False):
        assert "Answers</p>" in get(study, f"explore/?question={question}&by={by}")
    scale = api(study, "explore/", question="scores:taste", by="height", cut="1 1.5")
    assert scale["mean"]["mean"] == pytest.approx(
        sum(p.values["taste.a"] + 4 - p.values["taste.b"] for p in people) / 60
    )
    assert list(scale["between_strata"][""]["means"]) == ["under 1", "1 to under 1.5", "1.5 and over"]
    assert "declares no hypotheses" in get(study)


def test_every_kind_of_hypothesis_gets_a_card(researcher, make_picture, add_people, api, get):
    pictures, score = cast(3, make_picture), {"section": "rate", "question": "like"}
    sides = {
        side: {"key": key, "label": key.title(), "rule": {"section": "culture", "any_of": [key]}}
        for side, key in (("first", "north"), ("second", "south"))
    }
    contrasts = [
        {"kind": "strata_differ", "score": score, **sides},
        {"kind": "depends_on_culture", **score, "group": "original", "than": "generated", **sides},
        {"kind": "strata_differ", "score": {"section": "height"}, **sides},
        {"kind": "correlates", "x": score, "y": {"section": "distance"}},
    ]
    sections = [choice("culture", "north", "south"), asking("number", "height"), asking("distance", "distance")]
    hypotheses = [{"key": f"H{i}", "primary": contrast} for i, contrast in enumerate(contrasts)]
    shown = rating(each["key"] for each in pictures["stimuli"])
    study = published(researcher, *sections, shown, hypotheses=hypotheses, planned_n=20, **pictures)
    add_people(study, simulate(study.current.layout, 24))
    answered = [
        ["reason" not in each["primary"][key] for key in ("paper", "safe", "general")]
        for each in api(study)["hypotheses"]
    ]
    assert answered == [[True] * 3, [True] * 3, [True, False, False], [True, True, False]]
    page = get(study)
    assert "differs between “North” and “South”" in page
    assert "No sound method exists for a number without limits" in page


def test_comments_are_shown_as_text_and_go_with_their_writer(study, add_people, researcher_client, api, researcher):
    texts = ["First", "<script>alert(1)</script>"]
    people = simulate(study.current.layout, 2)
    ids = add_people(study, [replace(p, values={**p.values, "why": t}) for p, t in zip(people, texts, strict=True)])
    assert [each["text"] for each in api(study, "comments/")["results"]] == texts[::-1]
    assert "&lt;script&gt;alert(1)" in researcher_client.get(f"/results/{study.pk}/comments/").text
    set_excluded(study, ids[1:], excluded=True, by=researcher)
    assert "alert(1)" not in researcher_client.get(f"/results/{study.pk}/comments/").text


def test_the_methods_paragraph_tells_the_design_and_the_exclusions(study, add_people, get, researcher):
    save_draft(study, study.draft.changed(exclusions=Exclusions(exclude=["speeding"])))
    publish(study, by=researcher)
    calm = replace(EFFECTS, careless=0)
    ids = add_people(study, simulate(study.current.layout, 9, effects=calm, drop_outs=2))
    add_people(study, 3, effects=replace(EFFECTS, careless=1))
    finished = Participation.objects.filter(pk__in=ids, state="complete").values_list("pk", flat=True)
    set_excluded(study, [finished[0]], excluded=True, by=researcher)
    page = get(study, "publish/")
    for words in (
        "14 people began the study online, and 12 completed (2 did not finish).",
        "Rules fixed beforehand (a median of under 1 s a screen) excluded 3 people.",
        "The researchers excluded 1 person after seeing the answers.",
        "The analysis is of 8 people, of 40 planned.",
        "rated 8 pictures (2 E, 2 O, 2 E→O and 2 O→E)",
        "The primary contrasts of H1, H2, H3 and H4 were fixed before collection",
    ):
        assert words in page


def test_the_planner_starts_from_the_draft_and_stores_nothing(study, get, researcher_client):
    page = get(study, "planner/")
    assert re.search(r'name="people" value="40".*name="pictures" value="2".*name="hypotheses" value="4"', page, re.S)
    assert "Of 100 simulated studies" in get(study, "planner/?kind=pairs&people=20&pictures=3&seed=1")
    assert "where 80 is needed" in get(study, "planner/?seed=1")
    assert "less than or equal to 5000" in get(study, "planner/?kind=pairs&people=5001")
    planned = researcher_client.get("/api/v1/planner/", {"people": 50, "pictures": 8, "taste_sd": 0}).json()
    assert 0.85 < planned["plan"]["power_general"] < 0.95
    assert not Participation.objects.exists()


def test_the_api_answers_304_to_its_own_etag(study, researcher_client):
    path = f"/api/v1/studies/{study.pk}/results/"
    first = researcher_client.get(path, {"parts": "hypotheses"})
    assert "ratings" not in json.loads(first.content)
    assert researcher_client.get(path, headers={"If-None-Match": first["ETag"]}).status_code == 304
    assert researcher_client.get(path, {"parts": "everything"}).status_code == 400

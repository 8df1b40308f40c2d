"""The server's side of a sitting, through the requests that the participant's script makes."""

import io
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from survey import limits, studies
from survey.commits import _waiting, commit
from survey.models import Answer, Participation, Record, RecruitmentId, Study, Tally
from survey.preview import preview_link
from survey.reading import read_records, read_texts
from survey.recruitment import entry_link
from survey.responses import delete_expired, set_excluded
from tests.sites import wait_for
from tests.survey.studies import Visitor, asking, cast, choice, define, en, every_kind, pairs, published, rating

AB = [{"key": "a"}, {"key": "b"}]
PROLIFIC = {"platform": "prolific", "completion_code": "DONE1", "screened_out_code": "OUT1"}


@pytest.fixture
def short(researcher):
    return published(researcher, choice("one"), choice("two"), choice("three"))


@pytest.fixture
def varied(researcher, make_picture):
    parts = every_kind(make_picture)
    return published(researcher, *parts.pop("sections"), **parts)


def answers():
    return {key: value for answer in Answer.objects.all() for key, value in answer.given.items()}


def leave_idle(**time):
    Participation.objects.update(seen_at=timezone.now() - timedelta(**time))


def together(work, n):
    def run(number):
        try:
            return work(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(min(n, 12)) as pool:
        return list(pool.map(run, range(n)))


def test_every_kind_of_answer_reaches_the_results_with_what_was_shown(varied):
    visitor = Visitor(varied).start()
    forms = visitor.script["forms"]
    for reply in ([], [1, [0, 2]], [1.75, "NA"], [3, 1], [-3, 10], [1], [0], [1], [88], ["Très bien 👍"]):
        assert visitor.answer(*reply, ms=1234).status == 200
    records = read_records(varied.current, "real", with_traces=True)
    code = {column.key: records.column(column.key)[0] for column in records.layout.columns}
    assert visitor.outcome == "complete"
    assert [code[key] for key in ("pet", "rooms.kitchen", "rooms.hall", "rooms.study")] == [1, 1, 0, 1]
    assert [code[key] for key in ("height", "country", "taste.a", "taste.b", "distance")] == [1.75, 516, 3, 1, 88]
    assert [code["rate.o0.seven"], code["rate.o0.eleven"]] == [-3, 10]
    assert code["choose.g0.like"] == code["choose.g0:side"]
    assert code["rooms2.g1.like"] == 1 - code["rooms2.g1:side"]
    assert [code[f"pet.{label.lower()}:place"] for _, label in forms[1]["parts"][0]["options"]] == [1, 2, 3]
    assert code["distance:start"] == forms[8]["parts"][0]["start"]
    assert records.ms.tolist() == [[1234] * 10]
    assert records.flagged("failed_check").tolist() == [True]
    assert [comment.text for comment in read_texts(records)] == ["Très bien 👍"]


def test_the_recorded_order_and_sides_are_those_of_the_pictures_sent(researcher, make_picture, client):
    study = published(researcher, pairs([f"g{i}" for i in range(6)]), **cast(6, make_picture))
    visitor = Visitor(study).start().finish()
    picture_at = {f"/s/picture/{s.token}": s.picture.sha256 for s in study.current.showings.all()}
    key_of = {stimulus.picture: stimulus.key for stimulus in study.current.definition.stimuli}
    records = read_records(study.current, "real", with_traces=True)
    for place, step in enumerate(visitor.script["steps"], 1):
        left = key_of[picture_at[step["pictures"][0]]]
        screen = f"choose.g{left[1:]}"
        assert answers()[f"{screen}:side"] == answers()[f"{screen}.like"] == left
        assert records.order[0, records.layout.screen_index[screen]] == place


def test_nothing_sent_to_a_participant_tells_a_pictures_group(researcher, make_picture, client):
    parts = cast(1, make_picture, size=(300, 200))
    parts["stimuli"][1]["picture"] = make_picture(size=(100, 120), name="generated.png").sha256
    study = published(researcher, pairs(["g0"]), **parts, conditions=[{"key": "placebo"}])
    page, visitor = client.get(studies.study_link(study)), Visitor(study).start()
    files = [client.get(address) for address in visitor.script["steps"][0]["pictures"]]
    sent = page.content.decode() + json.dumps(visitor.report) + str([dict(file.headers) for file in files])
    secrets = ["original", "generated", "placebo", '"g0"', *(stimulus["picture"] for stimulus in parts["stimuli"])]
    assert [secret for secret in secrets if secret in sent] == []
    images = [Image.open(io.BytesIO(file.content)) for file in files]
    assert [(image.format, image.height) for image in images] == [("WEBP", 120)] * 2
    assert images[0].size == images[1].size
    assert "immutable" in files[0]["Cache-Control"]
    assert (page.cookies, visitor.client.cookies, page["Referrer-Policy"]) == ({}, {}, "no-referrer")


def test_starting_or_sending_twice_changes_nothing(short):
    visitor = Visitor(short).start().start()
    visitor.answer(0, position=0).answer(1, position=0)
    assert (visitor.position, Participation.objects.count(), answers()) == (1, 1, {"one": "yes"})
    visitor.finish().answer(1, position=2)
    assert (visitor.outcome, Record.objects.count(), answers()["three"]) == ("complete", 1, "yes")


def test_nobody_is_complete_with_a_screen_missing(short):
    visitor = Visitor(short).start().answer().answer(position=2)
    assert visitor.error == (409, "out_of_turn")
    assert "screen 1 is" in visitor.report["error"]["message"]
    assert (visitor.resume().position, visitor.outcome, Record.objects.count()) == (1, None, 0)


@pytest.mark.parametrize(
    ("position", "reply", "cause"),
    [
        (0, [1], "list of 0 answers"),
        (1, [3, [0]], "question 1: Give an option's index, from 0 to 2"),
        (1, [0, []], "question 2: An answer is required"),
        (1, [True, [0]], "index"),
        (2, [2.6, "IT"], "from 0.5 to 2.5"),
        (2, [1.8, "Italy"], "ISO code"),
        (4, [0, 10.5], "whole number from 0 to 10"),
        (6, [2], "from 0 to 1"),
        (9, ["x" * 2001], "2,000 characters"),
        (9, ["\ud800"], "characters"),
        (10, [], "positions 0 to 9"),
    ],
)
def test_an_answer_outside_the_plan_is_refused_with_the_cause(varied, position, reply, cause):
    visitor = Visitor(varied).start().post("save", screens=[{"position": position, "answers": reply, "ms": 1}])
    assert visitor.error == (400, "invalid")
    assert cause in visitor.report["error"]["message"]
    assert not Answer.objects.exists()


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)


def test_no_body_makes_the_server_fail(varied):
    visitor = Visitor(varied).start()

    @given(
        st.integers(0, 9),
        st.lists(ANY_JSON, max_size=2),
        ANY_JSON,
        st.sampled_from(["token", "language", "query", "version"]),
    )
    def send(position, reply, junk, name):
        assert visitor.post("save", screens=[{"position": position, "answers": reply, "ms": 1}]).status in (
            200,
            400,
            409,
        )
        assert visitor.post("save", screens=[junk]).status == 400
        assert visitor.start(**{name: junk}).status in (200, 400, 409)

    send()


def test_requests_past_the_limits_are_refused(short, client, monkeypatch):
    visitor = Visitor(short).start()
    assert client.get("/s/save/").status_code == 405
    assert client.post("/s/save/", "[" * 100_000, "application/json").status_code == 400
    assert visitor.post("save", screens=[], padding="x" * limits.MAX_BODY_BYTES).error == (413, "too_large")
    assert visitor.post("save", screens=[{}] * 201).error == (400, "invalid")
    assert Visitor(short).resume().error == (404, "unknown")
    monkeypatch.setattr("survey.endpoints.STARTS", limits.Rate(2, 0.001, "starts"))
    assert [Visitor(short).start().status for _ in range(3)] == [200, 200, 429]
    assert visitor.answer().status == 200


def test_nothing_is_stored_without_consent_to_this_version_and_the_age_gate(researcher):
    study = published(researcher, choice("a"), consent={"minimum_age": 18})
    assert Visitor(study).start(consent=False).error == (400, "invalid")
    assert Visitor(study).start(adult=False).error == (403, "too_young")
    assert Visitor(study).start(version=0).error == (409, "changed")
    assert not Participation.objects.exists()
    Visitor(study).start()
    person = Participation.objects.get()
    assert (person.version, person.consented_at is not None) == (study.current, True)


def test_a_skipped_section_is_neither_asked_nor_accepted(researcher):
    study = published(
        researcher, choice("pet"), choice("cat", show_if={"section": "pet", "any_of": ["yes"]}), choice("last")
    )
    assert Visitor(study).start().answer(0).position == 1
    Answer.objects.all().delete()
    visitor = Visitor(study).start().answer(1).answer(0, position=1)
    assert visitor.resume().script["steps"][1]["when"] is False
    assert (visitor.finish().outcome, answers()) == ("complete", {"pet": "no", "last": "yes"})


def test_someone_who_leaves_only_optional_questions_counts_and_may_still_answer_them(researcher):
    study = published(researcher, choice("a"), asking("free_text", "comment"))
    visitor = Visitor(study).start().answer()
    assert (visitor.outcome, len(read_records(study.current, "real"))) == (None, 1)
    assert visitor.answer("Thanks").outcome == "complete"
    assert [comment.text for comment in read_texts(read_records(study.current, "real"))] == ["Thanks"]


def test_screening_ends_the_sitting_even_within_a_batch_sent_after_being_offline(researcher):
    rule = {"section": "age", "at_most": 17}
    study = published(researcher, asking("number", "age"), choice("b"), screen_out=[rule], recruitment=PROLIFIC)
    visitor = Visitor(study, query="PROLIFIC_PID=p1").start()
    assert "17" not in json.dumps(visitor.script)
    visitor.post("save", screens=[{"position": i, "answers": [answer], "ms": 5} for i, answer in enumerate((17, 0))])
    assert (visitor.outcome, answers(), Record.objects.count()) == ("screened_out", {"age": 17}, 0)
    assert visitor.report["ending"]["redirect"] == "https://app.prolific.com/submissions/complete?cc=OUT1"


def test_a_quota_counts_active_people_and_takes_back_a_drop_outs_place(researcher):
    quota = {"key": "owners", "label": "Pet owners", "limit": 1, "rule": {"section": "pet", "any_of": ["yes"]}}
    study = published(researcher, choice("pet"), choice("b"), quotas=[quota])
    assert [Visitor(study).start().answer(answer).outcome for answer in (0, 0, 1)] == [None, "over_quota", None]
    leave_idle(minutes=31)
    assert Visitor(study).start().answer(0).finish().outcome == "complete"
    leave_idle(minutes=31)
    assert Visitor(study).start().answer(0).outcome == "over_quota"


def test_balance_recovers_from_drop_outs_returns_exclusions_and_withdrawals(researcher):
    study = published(researcher, choice("one"), choice("two"), conditions=AB)
    visitors = [Visitor(study).start() for _ in range(6)]
    in_a = [v for v in visitors if Participation.objects.get(token=v.token).condition == "a"]
    in_b = [v.finish() for v in visitors if v not in in_a]
    assert Tally.objects.get().counts == {"condition a": 3, "condition b": 3}

    leave_idle(minutes=31)
    later = [Visitor(study).start().token for _ in range(3)]
    assert {person.condition for person in Participation.objects.filter(token__in=later)} == {"a"}

    in_a[0].answer()
    in_b[0].post("withdraw")
    set_excluded(study, [Participation.objects.get(token=in_b[1].token).pk], excluded=True, by=researcher)
    assert Tally.objects.get().counts == {"condition a": 4, "condition b": 1}


@pytest.mark.django_db(transaction=True)
def test_a_class_of_300_behind_one_address_starts_together_and_stays_balanced(researcher, make_picture):
    conditions = [{"key": key} for key in "abc"]
    study = published(
        researcher, rating([f"o{i}" for i in range(5)], per_person=1), **cast(5, make_picture), conditions=conditions
    )
    visitors = [Visitor(study) for _ in range(300)]
    assert set(together(lambda number: visitors[number].start().status, 300)) == {200}
    cells = Counter(Participation.objects.values_list("condition", "screen"))
    assert (len(cells), set(cells.values())) == (15, {20})


@pytest.mark.django_db(transaction=True)
def test_the_same_screen_sent_many_times_at_once_is_stored_once(short):
    token = Visitor(short).start().token
    tabs = [Visitor(short) for _ in range(8)]
    together(lambda n: tabs[n].post("save", token=token, screens=[{"position": 0, "answers": [n % 2], "ms": 1}]), 8)
    assert ({tab.position for tab in tabs}, Answer.objects.count()) == ({1}, 1)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("failing", [None, 2])
def test_writes_that_wait_together_share_a_commit_but_not_a_failure(researcher, failing):
    transactions = []

    def write(number):
        def work():
            wait_for(lambda: transactions or len(_waiting) == 4)
            transactions.append(connection.atomic_blocks[0])
            studies.create_study(owner=researcher, name=str(number))
            if number == failing:
                raise LookupError
            return number

        with suppress(LookupError):
            return commit(work)

    assert together(write, 4) == [None if number == failing else number for number in range(4)]
    assert sorted(int(study.name) for study in Study.objects.all()) == [n for n in range(4) if n != failing]
    assert (len(set(transactions)) == 1) == (failing is None)


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It fills the database through SQLite's own limit.")
@pytest.mark.django_db(transaction=True)
def test_a_full_disk_gives_no_completion_code_and_the_answer_can_be_sent_again(researcher):
    study = published(researcher, asking("free_text", "essay", required=True, max_length=10_000), recruitment=PROLIFIC)
    visitor = Visitor(study, query="PROLIFIC_PID=p1").start()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")
        try:
            visitor.answer("é" * 10_000)
        finally:
            cursor.execute("PRAGMA max_page_count = 1073741823")
    assert (visitor.error, Answer.objects.count()) == ((503, "not_saved"), 0)
    assert visitor.answer("é" * 10_000).report["ending"]["code"] == "DONE1"


def test_people_may_resume_for_ever_unless_the_study_says_otherwise(short, researcher):
    strict = published(researcher, choice("one"), choice("two"), choice("three"), resume_hours=2)
    patient, late = Visitor(short).start().answer(), Visitor(strict).start().answer()
    leave_idle(hours=1)
    assert late.resume().outcome is None
    leave_idle(hours=30)
    assert (patient.resume().position, patient.outcome) == (1, None)
    assert (late.answer().outcome, Answer.objects.filter(participation__token=late.token).count()) == ("timed_out", 2)


@pytest.mark.parametrize("action", [studies.pause, studies.close])
def test_pausing_and_closing_stop_new_people_but_lose_no_answer(short, researcher, action):
    underway = Visitor(short).start()
    action(short, by=researcher)
    assert Visitor(short).start().error == (403, short.state)
    assert underway.finish().outcome == "complete"
    studies.reopen(short, by=researcher)
    assert Visitor(short).start().status == 200


def test_a_study_closes_at_its_date(short):
    studies.schedule_closing(short, timezone.now() + timedelta(days=1))
    assert Visitor(short).start().status == 200
    Study.objects.update(closes_at=timezone.now())
    assert Visitor(short).start().error == (403, "closed")
    studies.close_due_studies()
    assert Study.objects.get().state == "closed"


def test_a_study_closes_at_its_planned_n_not_counting_pilots_or_those_its_rules_exclude(researcher):
    study = published(
        researcher, choice("a"), planned_n=2, close_at_planned_n=True, exclusions={"exclude": ["speeding"]}
    )
    studies.pilot(study, by=researcher)
    for visitor, ms in ((Visitor(study, pilot=True), 3000), (Visitor(study), 100), (Visitor(study), 3000)):
        visitor.start().finish(ms)
    assert Study.objects.get().state == "open"
    assert Participation.objects.get(excluded=True).exclusion_reason == "By the study's rules: speeding"
    Visitor(study).start().finish()
    assert Visitor(study).start().error == (403, "closed")
    assert (len(read_records(study.current, "real")), len(read_records(study.piloted, "pilot"))) == (2, 1)


def test_prolific_in_and_out_with_one_participation_for_each_id(researcher, client):
    study = published(researcher, choice("one"), choice("two"), recruitment=PROLIFIC)
    assert entry_link(study).endswith(
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    assert (
        Visitor(study).start().error
        == Visitor(study, query="PROLIFIC_PID={{%PROLIFIC_PID%}}").start().error
        == (400, "no_id")
    )
    query = "PROLIFIC_PID=5f3a9c&STUDY_ID=s1&SESSION_ID=x9"
    phone = Visitor(study, query=query).start().answer()
    assert "DONE1" not in json.dumps(phone.resume().report) + client.get(f"/s/{study.slug}?{query}").content.decode()

    laptop = Visitor(study, query=query).start()
    assert (laptop.position, laptop.report["token"]) == (1, phone.token)
    assert phone.finish().report["ending"]["redirect"] == "https://app.prolific.com/submissions/complete?cc=DONE1"
    again = Visitor(study, query=query).start()
    assert (again.outcome, again.report["token"], Participation.objects.count()) == ("complete", None, 1)
    assert list(RecruitmentId.objects.values_list("identifier", "details")) == [
        ("5f3a9c", {"STUDY_ID": "s1", "SESSION_ID": "x9"})
    ]
    assert "5f3a9c" not in str([*Participation.objects.values(), *Answer.objects.values()])


def test_sona_gets_its_survey_code_back(researcher):
    address = "https://lab.sona-systems.com/webstudy_credit.aspx?experiment_id=7&credit_token=abc&survey_code="
    study = published(researcher, choice("a"), recruitment={"platform": "sona", "completion_url": address + "XXXX"})
    assert entry_link(study).endswith("?id=%SURVEY_CODE%")
    assert Visitor(study, query="id=40123").start().finish().report["ending"]["redirect"] == address + "40123"


@pytest.mark.django_db(transaction=True)
def test_withdrawal_leaves_nothing_in_the_database_or_its_files(researcher):
    study = published(researcher, asking("free_text", "comment"), recruitment=PROLIFIC)
    visitor = Visitor(study, query="PROLIFIC_PID=quetzal42").start().answer("my parrot Zanzibar")
    Visitor(study, query="PROLIFIC_PID=other").start().answer("someone else")
    before = Study.objects.get()
    assert visitor.post("withdraw").status == 200
    assert [model.objects.count() for model in (Participation, Answer, Record, RecruitmentId)] == [1] * 4
    assert Study.objects.get().retractions > before.retractions
    assert visitor.resume().error == visitor.post("withdraw").error == (404, "unknown")
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        stored = b"".join(file.read_bytes() for file in database.parent.glob(f"{database.name}*"))
        assert [word for word in (b"Zanzibar", b"quetzal42", b"someone else") if word in stored] == [b"someone else"]


def test_answers_are_deleted_when_their_retention_period_ends(researcher, short):
    study = published(researcher, choice("a"), consent={"retention_days": 30})
    old = [Visitor(study).start().finish().token, Visitor(short).start().token]
    recent = Visitor(study).start().token
    Participation.objects.filter(token__in=old).update(consented_at=timezone.now() - timedelta(days=31))
    assert delete_expired() == 1
    assert set(Participation.objects.values_list("token", flat=True)) == {old[1], recent}


def test_the_ending_credits_the_pictures_that_the_person_saw(researcher, make_picture):
    parts = cast(1, make_picture, author="A Museum", licence="CC BY 4.0", title="Krater")
    parts["stimuli"][1]["picture"] = make_picture(author="Unseen").sha256
    visitor = Visitor(published(researcher, rating(["o0"]), **parts)).start()
    assert "A Museum" not in json.dumps(visitor.report)
    credits = visitor.finish().report["ending"]["credits"]
    assert [(credit["title"], credit["author"], credit["licence"]) for credit in credits] == [
        ("Krater", "A Museum", "CC BY 4.0")
    ]


def test_the_page_is_in_the_links_language_or_the_browsers(researcher, client):
    study = published(researcher, choice("a"), languages=["it", "ar", "pt-BR"], title={"it": "Vasi", "ar": "مزهريات"})

    def opening(query="", accept=""):
        return client.get(f"/s/{study.slug}{query}", headers={"Accept-Language": accept}).content.decode()

    assert '<html lang="it" dir="ltr">' in opening(accept="fr")
    assert '<html lang="ar" dir="rtl">' in opening(accept="fr,ar-EG;q=0.8,it;q=0.5")
    assert '<html lang="pt-BR" dir="ltr">' in opening("?lang=pt", accept="ar")
    assert "<h1>Vasi</h1>" in opening("?lang=pt")


def test_a_draft_has_no_page_but_its_preview_shows_what_works_and_names_what_does_not(researcher, client, make_picture):
    draft = define(rating(["o0"]), rating([], key="empty"), **cast(1, make_picture), debriefing=en("Bye"))
    study = studies.create_study(owner=researcher, name="Draft", definition=draft)
    assert [client.get(f"/s/{slug}").status_code for slug in (study.slug, study.pilot_slug)] == [404, 404]
    assert client.get(preview_link(study).replace(f"/{study.pk}:", f"/{study.pk + 1}:")).status_code == 404
    assert "has no pictures" in client.get(preview_link(study, section="empty")).content.decode()
    (step,) = client.get(preview_link(study)).context["settings"]["script"]["steps"]
    assert client.get(step["pictures"][0])["Content-Type"] == "image/webp"
    assert client.get(step["pictures"][0] + "x").status_code == 404

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from lab.members.models import AuditEntry
from survey.models import Origin, Participation
from survey.reading import read_records
from survey.responses import store_respondents
from survey.simulation import simulate
from tests.survey.studies import Visitor, choice, published


@pytest.fixture
def running(researcher):
    """Two careful people, one who sped, one screened out, one who left at the second screen, and one answering."""
    study = published(
        researcher,
        choice("adult"),
        choice("pet"),
        screen_out=[{"section": "adult", "any_of": ["no"]}],
        conditions=[{"key": "a"}, {"key": "b"}],
        quotas=[{"key": "adults", "label": "Adults", "rule": {"section": "adult", "any_of": ["yes"]}, "limit": 9}],
    )
    for ms in (2000, 4000, 100):
        Visitor(study).start().finish(ms=ms)
    Visitor(study).start().answer(1)
    Visitor(study).start().answer()
    Participation.objects.filter(state="active").update(seen_at=timezone.now() - timedelta(hours=1))
    Visitor(study).start()
    return study


def progress_of(client, study, query=""):
    return client.get(f"/api/v1/studies/{study.pk}/progress/{query}").json()


def test_it_counts_people_drop_outs_times_balance_and_flags(running, researcher_client):
    progress = progress_of(researcher_client, running)
    assert progress["counts"] == {
        "started": 6, "completed": 3, "excluded": 0, "answering": 1, "left": 1, "screened_out": 1, "over_quota": 0,
        "flagged": 1,
    }  # fmt: skip
    assert [(row["key"], row["left"], row["median_seconds"]) for row in progress["sections"]] == [
        ("adult", 0, 2.0),
        ("pet", 1, 2.0),
    ]
    assert [row["included"] + row["answering"] for row in progress["conditions"]] == [2, 2]
    assert [(row["taken"], row["limit"]) for row in progress["quotas"]] == [(3, 9)]
    assert {row["key"]: row["people"] for row in progress["flags"] if row["people"]} == {"speeding": 1}
    assert sum(row["people"] for row in progress["durations"]) == 3


def test_simulated_people_are_labelled_and_never_counted_with_real_ones(running, researcher_client):
    with CaptureQueriesContext(connection) as few:
        researcher_client.get(f"/studies/{running.pk}/monitor/")
    store_respondents(running.current, simulate(running.current.layout, 40, drop_outs=5), origin=Origin.SIMULATED)
    with CaptureQueriesContext(connection) as many:
        page = researcher_client.get(f"/studies/{running.pk}/monitor/?origin=simulated").text
    assert 'value="simulated" selected>Simulated participants' in page
    assert '<dd id="completed">40<' in page
    assert '<dd id="answering">0<' in page
    assert len(many) <= len(few) + 1
    assert progress_of(researcher_client, running)["counts"]["started"] == 6


def test_exclusion_is_reversible_and_logged(running, researcher_client):
    here, speeder = f"/studies/{running.pk}", Participation.objects.get(flags__gt=0)
    listed = researcher_client.get(f"{here}/people/").context["latest"]
    Visitor(running).start().finish(ms=100)
    researcher_client.post(
        f"{here}/exclude/?show=speeding", {"up_to": listed, "choice": "exclude", "reason": "Too fast"}
    )
    assert list(Participation.objects.filter(excluded=True)) == [speeder]
    assert len(read_records(running.current, "real")) == 3
    assert progress_of(researcher_client, running)["counts"]["excluded"] == 1
    page = researcher_client.post(f"{here}/exclude/", {"people": speeder.pk, "choice": "include"}, follow=True).text
    assert len(read_records(running.current, "real")) == 4
    assert f"<td>Excluded {speeder.pk}</td><td>Too fast</td>" in page
    assert f"<td>Included again {speeder.pk}</td>" in page
    assert [entry.action for entry in AuditEntry.objects.all()[:2]] == ["included again", "excluded"]


def test_another_studys_people_cannot_be_excluded(running, researcher, researcher_client):
    other, person = published(researcher, choice("pet")), Participation.objects.first()
    sent = {"participations": [person.pk], "excluded": True}
    refusal = researcher_client.post(f"/api/v1/studies/{other.pk}/exclusions/", sent, "application/json")
    assert (refusal.status_code, Participation.objects.filter(excluded=True).count()) == (400, 0)

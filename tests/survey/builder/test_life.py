from datetime import timedelta

import pytest
from django.utils import timezone

from lab.members.models import AuditEntry
from survey.builder.build_views import PARTS
from survey.builder.urls import urlpatterns
from survey.models import Participation, Study
from survey.studies import create_study, publish, share
from tests.survey.studies import Visitor, choice, define, every_kind, published


@pytest.fixture
def press(researcher_client):
    def press(study, button, **form):
        here = f"http://testserver/studies/{study.pk}/"
        page = researcher_client.post(f"{here}{button}/", form, headers={"Referer": here}, follow=True).text
        study.refresh_from_db()
        return page

    return press


def test_a_study_is_piloted_published_paused_and_closed(study, press):
    assert f"/s/{study.pilot_slug}" in press(study, "pilot")
    Visitor(study, pilot=True).start().finish()
    assert study.status == "draft"
    page = press(study, "publish", revision=0)
    assert f"/s/{study.slug}" in page
    assert "1 completed" in page
    assert "<dd>0 <small" in page
    for button, status, starts in (("pause", "paused", False), ("reopen", "open", True), ("close", "closed", False)):
        press(study, button)
        assert (study.status, Visitor(study).start().status == 200) == (status, starts)


def test_nobody_publishes_an_edit_that_they_have_not_seen(study, press, send):
    send(study, "set", "title", "en", value="Half-do")
    assert "changed since you checked it" in press(study, "publish", revision=0)
    assert study.current is None


def test_editing_a_live_study_makes_a_version_that_can_be_put_back(study, press, send, researcher_client):
    press(study, "publish")
    first = study.current
    send(study, "set", "sections", "age", "prompt", "en", value="Age?")
    assert "The draft has unpublished changes" in researcher_client.get(f"/studies/{study.pk}/").text
    assert "Version 2 is published" in press(study, "publish")
    page = researcher_client.get(f"/studies/{study.pk}/versions/").text
    assert '<del dir="auto">How old are you?</del> <ins dir="auto">Age?</ins>' in page
    press(study, f"versions/{first.pk}/restore")
    assert (study.draft, study.current.number) == (first.definition, 2)


def test_a_closing_date_must_lie_ahead(study, press):
    press(study, "publish")
    assert "already passed" in press(study, "schedule", closes_at="2001-01-01T10:00")
    when = (timezone.now() + timedelta(days=3)).replace(second=0, microsecond=0)
    press(study, "schedule", closes_at=f"{when:%Y-%m-%dT%H:%M}")
    assert study.closes_at == when


def test_a_study_with_answers_is_deleted_only_by_typing_its_name(researcher, researcher_client):
    study = published(researcher, choice("pet"))
    Visitor(study).start().finish()
    assert "nothing was deleted" in researcher_client.post(f"/studies/{study.pk}/delete/", {"name": "yes"}).text
    researcher_client.post(f"/studies/{study.pk}/delete/", {"name": "A study"})
    assert (Study.objects.count(), Participation.objects.count()) == (0, 0)
    assert AuditEntry.objects.first().action == "deleted the study"


def test_outsiders_find_nothing_viewers_change_nothing_and_only_owners_share(study, researcher, colleague, client_for):
    version, client = publish(study, by=researcher), client_for(colleague)
    values = {"<int:pk>": study.pk, "<slug:part>": "history", "<slug:key>": "ratings", "<slug:kind>": "svg"}
    values |= {"<int:version_pk>": version.pk, "<slug:name>": "pause"}

    def statuses():
        found = {}
        for route in urlpatterns:
            if (path := str(route.pattern)).startswith("<int:pk>"):
                for slot, value in values.items():
                    path = path.replace(slot, str(value))
                found[route.name] = client.post(f"/studies/{path}").status_code
        return found

    assert set(statuses().values()) == {404}
    share(study, colleague, "view", by=researcher)
    refused = {name for name, status in statuses().items() if status == 403}
    assert refused == {"edit", "picker", "recruits", "exclude", "restore", "schedule", "step", "share", "delete"}
    share(study, colleague, "edit", by=researcher)
    assert {name for name, status in statuses().items() if status == 403} == {"share", "delete"}


def test_the_owner_shares_and_takes_back(study, press, colleague, client_for):
    press(study, "share", member=colleague.pk, role="view")
    assert "Shared by researcher" in client_for(colleague).get("/studies/").text
    press(study, "share", member=colleague.pk, role="")
    assert "No studies yet" in client_for(colleague).get("/studies/").text


def test_every_page_keeps_a_users_text_as_text(researcher, researcher_client, make_picture, send):
    hostile = '"><b>x</b>'
    parts = every_kind(make_picture)
    draft = define(*parts.pop("sections"), **parts, conditions=[{"key": "a", "label": hostile}], languages=["en", "ar"])
    study = create_study(owner=researcher, name=hostile, definition=draft)
    for path in (("sections", "pet", "prompt", "en"), ("groups", "original", "label"), ("stimuli", "o0", "name")):
        send(study, "set", *path, value=hostile)
    publish(study, by=researcher)
    Visitor(study).start().finish()
    pages = ["", "preview/", "recruit/", "monitor/", "people/?show=all", "versions/", "delete/"]
    pages += [f"build/{part}/" for part in PARTS] + [f"build/sections/{section.key}/" for section in draft.sections]
    for path in pages:
        page = researcher_client.get(f"/studies/{study.pk}/{path}").text
        assert "&quot;&gt;&lt;b&gt;x" in page, path
        assert "<b>x" not in page, path


def test_prolific_gets_its_link_and_a_list_of_whom_to_pay(researcher, researcher_client):
    study = published(researcher, choice("pet"), recruitment={"platform": "prolific", "completion_code": "C0DE"})
    Visitor(study, query="PROLIFIC_PID=zed").start().finish()
    Visitor(study, query="PROLIFIC_PID=abe").start()
    assert "?PROLIFIC_PID={{%PROLIFIC_PID%}}&amp;" in researcher_client.get(f"/studies/{study.pk}/recruit/").text
    assert researcher_client.get(f"/studies/{study.pk}/recruits.csv").content.decode("utf-8-sig").splitlines() == [
        "id,platform,origin,outcome,flags",
        "abe,prolific,real,Not finished,",
        "zed,prolific,real,Completed,",
    ]


def test_the_qr_code_reads_as_the_link(study, researcher_client):
    import cv2
    import numpy as np

    png = researcher_client.get(f"/studies/{study.pk}/qr-code.png").content
    picture = cv2.resize(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE), None, fx=0.25, fy=0.25)
    assert cv2.QRCodeDetectorAruco().detectAndDecode(picture)[0] == f"http://testserver/s/{study.slug}"

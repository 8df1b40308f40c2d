import pytest

from tests.survey.studies import Visitor, choice, define


@pytest.fixture
def call(researcher_client):
    def call(method, path, body=None, status=200, client=researcher_client):
        response = getattr(client, method)(f"/api/v1/studies/{path}", body, content_type="application/json")
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    return call


def test_a_script_runs_a_study_from_the_template_to_its_deletion(call, vases):
    made = call("post", "", {"name": "Mine", "paper": {"sets": [vases.pk], "own_cultures": ["Greek"]}}, 201)
    assert "Without those pictures the study can't test H4." in made["missing"]
    here = f"{made['id']}/"
    call("post", here + "edits/", {"op": "set", "path": ["planned_n"], "value": 20})
    check = call("get", here + "check/")
    assert (check["screens"], any(finding["blocking"] for finding in check["findings"])) == (9, False)
    call("post", here + "publish/", {"revision": 0}, 409)
    assert call("post", here + "publish/", {"revision": check["revision"]})["version"] == 1
    assert [version["number"] for version in call("get", here + "versions/")["results"]] == [1]
    assert call("patch", here, {"name": "Ours", "closes_at": "2999-01-01T00:00Z"})["name"] == "Ours"
    assert call("post", here + "close/")["status"] == "closed"
    assert call("post", here + "duplicate/", status=201)["status"] == "draft"
    call("delete", here, status=204)
    assert [study["name"] for study in call("get", "")["results"]] == ["Ours (copy)"]


def test_a_whole_draft_is_replaced_only_by_someone_who_has_read_the_latest(call, study):
    body = {"revision": 0, "definition": define(choice("pet")).dump()}
    assert call("put", f"{study.pk}/draft/", body)["revision"] == 1
    assert call("put", f"{study.pk}/draft/", body, 409)["error"]["code"] == "conflict"


def test_a_viewer_sees_flagged_people_and_the_log_but_cannot_exclude(call, study, colleague, client_for):
    here, viewer = f"{study.pk}/", client_for(colleague)
    call("post", here + "publish/")
    Visitor(study).start().finish(ms=100)
    call("get", here + "people/", status=404, client=viewer)
    call("post", here + "shares/", {"member": "colleague", "role": "view"}, 204)
    [person] = call("get", here + "people/?show=speeding", client=viewer)["results"]
    decision = {"participations": [person["id"]], "excluded": True, "reason": "Sped"}
    call("post", here + "exclusions/", decision, 403, client=viewer)
    assert call("post", here + "exclusions/", decision) == {"changed": 1}
    [logged] = call("get", here + "exclusions/", client=viewer)["results"]
    assert logged.items() >= (decision | {"member": "researcher"}).items()


def test_bad_requests_name_their_cause(call, vases):
    assert (
        "own_cultures"
        in call("post", "", {"name": "A", "paper": {"sets": [vases.pk], "own_cultures": ["Maya"]}}, 400)["error"][
            "message"
        ]
    )
    assert "sections" in call("post", "", {"name": "A", "definition": {"sections": 3}}, 400)["error"]["message"]

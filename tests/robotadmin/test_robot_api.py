import csv
import io
import time

import jsonschema
import pytest
from django.test import Client
from django.urls import reverse
from PIL import Image

from analysis.distances.controllers import add_version, shipped_controller
from analysis.distances.models import Controller
from lab.members.keys import digest
from robotadmin import credentials
from robotadmin.manners import set_policy
from robotadmin.models import Event, Person, Robot
from robotadmin.people import delete_person, save_person
from robotadmin.robots import direct_robot
from robotadmin.sequences import approve_variant, set_original, set_variant


def change(person, **fields):
    Person.objects.filter(pk=person.pk).update(**fields)


def test_an_unchanged_state_is_a_304_in_three_reads_and_no_write(lab, django_assert_num_queries):
    first = lab.client.get("/robot/state")
    assert not first.cookies
    with django_assert_num_queries(3):
        assert lab.client.get("/robot/state", headers={"If-None-Match": first["ETag"]}).status_code == 304
    change(lab.person, stated_distance_cm=120)
    assert lab.client.get("/robot/state", headers={"If-None-Match": first["ETag"]}).json()["distance_m"] == 1.2


def test_the_state_has_the_fields_that_openapi_documents(lab, admin_client):
    schema = admin_client.get("/api/v1/schema/").json()
    assert schema["paths"]["/robot/state"]["get"]["security"] == [{"robotKey": []}]
    state = lab.state()
    assert state.keys() == schema["components"]["schemas"]["State"]["properties"].keys()
    del state["choice"]
    schema["components"]["schemas"]["State"]["required"].remove("choice")
    jsonschema.validate(state, {**schema, "$ref": "#/components/schemas/State"})


def test_distance_is_stated_then_the_active_controllers_then_the_constant(lab, admin):
    def distance():
        state = lab.state()
        return state["distance_m"], state["distance_source"]

    paper = add_version(Controller(name="Mine"), rules=shipped_controller().latest().rules, by=admin)
    assert distance() == (0.8, "constant")
    set_policy(constant_cm=90, version=paper, by=admin)
    add_version(paper.controller, rules="If idv is low or high then distance is near", by=admin)
    assert distance() == (pytest.approx(1.007, abs=0.005), "controller")
    change(lab.person, scores={})
    assert distance() == (0.9, "constant")
    assert "no individualism score" in lab.state()["distance_reason"]
    change(lab.person, scores={"individualism": 67}, stated_distance_cm=55)
    assert distance() == (0.55, "stated")


def test_a_controller_sets_speech_too_and_its_distance_is_held_to_the_safe_range(lab, admin):
    rules = "distance runs from 10 to 60\nIf idv is high then distance is near and volume is quiet"
    set_policy(constant_cm=80, version=add_version(Controller(name="Close"), rules=rules, by=admin), by=admin)
    state = lab.state()
    assert (state["distance_m"], state["speech"]) == (
        0.45,
        {"language": "zh", "rate_percent": 100, "volume_percent": 55},
    )


def test_the_robot_gets_the_approved_variant_else_the_original(lab, make_picture):
    def shown():
        picture = lab.state()["picture"]
        return picture["url"].rpartition("/")[2].removesuffix(".jpg"), picture["fallback"]

    assert shown() == (lab.variant.picture.sha256, False)
    assert Image.open(io.BytesIO(Client().get(lab.state()["picture"]["url"]).content)).format == "JPEG"
    change(lab.person, preferred_pictures="original")
    assert shown() == (lab.first.picture.sha256, False)
    change(lab.person, preferred_pictures="")
    set_original(lab.first, make_picture())
    assert shown() == (lab.first.picture.sha256, True)
    approve_variant(lab.variant)
    assert shown() == (lab.variant.picture.sha256, False)


def test_a_caption_without_a_translation_is_spoken_in_its_own_language(lab):
    assert (lab.state()["caption"], lab.state()["speech"]["language"]) == ("拿一个水桶", "zh")
    state = lab.tap("next")
    assert (state["caption"], state["speech"]["language"]) == ("Take a mop", "en")


def test_a_repeated_tap_moves_one_step(lab):
    revision = lab.state()["revision"]
    steps = [lab.post("taps", button="next", revision=revision).json()["step"]["number"] for _ in range(2)]
    assert steps == [2, 2]
    assert lab.tap("next")["step"] is None


def test_a_robot_sees_only_its_own_people_and_approved_pictures(lab, make_picture):
    stranger = Person.objects.create(name="Stranger")
    assert lab.client.get("/robot/serving").json()["people"] == [{"id": lab.person.pk, "name": "Sample"}]
    assert lab.post("serving", person=stranger.pk).status_code == 400
    unapproved = set_variant(lab.second, "chinese", make_picture(), approved=False).picture
    for picture in (unapproved, make_picture()):
        url = reverse("robot:picture", args=[credentials.tablet_token(lab.robot), picture.sha256])
        assert Client().get(url).status_code == 404
    save_person(lab.person, robots=[])
    assert lab.state()["person"] is None


def test_a_key_is_stored_as_a_hash_and_revoking_it_ends_every_link(lab, admin):
    state = lab.state()
    assert Robot.objects.get().key_digest == digest(lab.key)
    tablet = Client(headers={"Authorization": f"Bearer {state['tablet_url'].rpartition('/')[2]}"})
    assert (tablet.get("/robot/state").status_code, tablet.get("/robot/serving").status_code) == (200, 403)
    assert lab.client.get("/api/v1/robots/").status_code == 401
    credentials.revoke_key(lab.robot, by=admin)
    assert [client.get("/robot/state").status_code for client in (lab.client, tablet, Client())] == [401] * 3
    assert [Client().get(url).status_code for url in (state["tablet_url"], state["picture"]["url"])] == [404] * 2


def test_the_simulator_is_logged_apart_and_its_token_expires(lab, monkeypatch):
    simulator = Client(headers={"Authorization": f"Bearer {credentials.simulator_token(lab.robot)}"})
    assert simulator.get("/robot/state").status_code == 200
    assert (Robot.objects.get().last_seen, Event.objects.get().simulated) == (None, True)
    later = time.time() + credentials.SIMULATOR_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert simulator.get("/robot/state").status_code == 401


def test_a_person_sets_their_own_preferences_by_pairs(lab):
    direct_robot(lab.robot, person_id=lab.person.pk, sequence_id=lab.sequence.pk, ask="pictures")
    while choice := lab.state()["choice"]:
        lab.tap("left" if lab.first.picture.sha256 in choice["options"][0]["picture_url"] else "right")
    assert lab.state()["picture"]["culture"] == "original"
    direct_robot(lab.robot, person_id=lab.person.pk, ask="distance")
    while choice := lab.state()["choice"]:
        left, right = (abs(option["distance_m"] - 1.0) for option in choice["options"])
        lab.tap("left" if left < right else "right")
    assert (lab.state()["distance_m"], lab.state()["distance_source"]) == (pytest.approx(1, abs=0.05), "stated")


def test_the_log_exports_what_was_shown_with_the_code_and_no_name(lab, admin, admin_client):
    revision = lab.state()["revision"]
    lab.tap("next")
    assert lab.post("events", kind="spoke", revision=revision, detail="=1+1", seconds_ago=5).status_code == 204
    assert lab.post("events", kind="spoke", revision="unknown").status_code == 400
    text = b"".join(admin_client.get(reverse("robots:export")).streaming_content).decode("utf-8-sig")
    rows = [
        (r["event"], r["code"], r["step"], r["picture_culture"], r["detail"]) for r in csv.DictReader(io.StringIO(text))
    ]
    code = lab.person.code
    assert rows == [
        ("sent", code, "1", "chinese", ""),
        ("tapped", code, "1", "chinese", "next"),
        ("sent", code, "2", "original", ""),
        ("spoke", code, "1", "chinese", "'=1+1"),
    ]
    assert "Sample" not in text
    delete_person(lab.person, by=admin)
    assert not Event.objects.exists()

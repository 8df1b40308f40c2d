import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from analysis.distances.controllers import shipped_controller
from culturize.translators.files import install_starter
from lab.jobs.models import Job
from lab.pictures.library import add_picture
from robotadmin.drawings import draw_step
from robotadmin.models import Person, Robot
from robotadmin.robots import direct_robot, register_robot
from robotadmin.sequences import add_step, delete_step, move_step, set_original, set_variant
from survey.models import RecruitmentId
from tests.survey.studies import Visitor, published


def test_researchers_see_nothing_of_robots_or_their_people(lab, researcher_client):
    for url in ("/robots/", "/robots/people/", "/robots/log/log.csv", "/api/v1/robot-people/", "/api/v1/robot-log/"):
        assert researcher_client.get(url).status_code == 403


def test_the_key_is_shown_once(admin_client):
    key = re.search(r'id="key" readonly value="(.+?)"', admin_client.post("/robots/", {"name": "Pepper"}).text)[1]
    assert Client(headers={"Authorization": f"Bearer {key}"}).get("/robot/state").json()["robot"] == "Pepper"
    page = admin_client.get(Robot.objects.get().get_absolute_url()).text
    assert (key in page, "Online" in page) == (False, True)


def test_a_controller_is_activated_on_a_page_that_says_it_is_untested(lab, admin_client):
    url = reverse("robots:activate", args=[shipped_controller().latest().pk])
    page = admin_client.get(url).text
    assert ("has not been tested" in page, "Activate anyway" in page) == (True, True)
    assert lab.state()["distance_source"] == "constant"
    admin_client.post(url)
    assert lab.state()["distance_source"] == "controller"
    admin_client.post(reverse("robots:policy"), {"constant_cm": 95, "deactivate": ""})
    assert (lab.state()["distance_source"], lab.state()["distance_m"]) == ("constant", 0.95)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"stated_distance_cm": "0.8"}, "greater than or equal to 45"),
        ({"stated_distance_cm": "201"}, "less than or equal to 200"),
        ({"score:individualism": "670"}, "outside the range"),
    ],
)
def test_a_profile_refuses_a_slip(admin_client, fields, message):
    assert message in admin_client.post(reverse("robots:new_person"), {"name": "A", "language": "en", **fields}).text
    assert not Person.objects.exists()


def test_a_sequence_takes_200_steps_of_300_characters(lab, admin_client):
    def add(caption):
        return admin_client.post(reverse("robots:add_step", args=[lab.sequence.pk]), {"caption": caption}, follow=True)

    for number in range(3, 200):
        add_step(lab.sequence, caption=f"Step {number}")
    assert "up to 300 characters" in add("x" * 301).text
    add("x" * 300)
    assert "may have 200 steps" in add("One more").text
    assert lab.sequence.steps.count() == 200


def test_steps_stay_numbered_without_gaps(lab):
    third = add_step(lab.sequence, caption="Fill it")
    move_step(third, 1)
    delete_step(lab.first)
    lab.sequence.refresh_from_db()
    assert list(lab.sequence.steps.values_list("number", "caption")) == [(1, "Fill it"), (2, "Take a mop")]
    assert (lab.sequence.length, lab.state()["step"]) == (2, None)


def test_a_variant_can_be_uploaded_and_a_caption_translated(lab, admin_client, picture_bytes):
    file = SimpleUploadedFile("mop.png", picture_bytes())
    admin_client.post(reverse("robots:pick", args=[lab.second.pk]) + "?culture=Chinese", {"file": file})
    admin_client.post(reverse("robots:step", args=[lab.second.pk]), {"caption": "A mop", "translations": "ZH：拖把\n"})
    state = lab.tap("next")
    assert (state["picture"]["culture"], state["caption"]) == ("chinese", "拖把")


def test_pages_take_no_more_queries_as_the_lab_grows(lab, admin, admin_client):
    def counts():
        found = []
        for url in ("/robots/", "/robots/people/", "/robots/log/", lab.sequence.get_absolute_url(), "/api/v1/robots/"):
            with CaptureQueriesContext(connection) as queries:
                assert admin_client.get(url).status_code == 200
            found.append(len(queries))
        return found

    lab.state()
    before = counts()
    for number in range(3):
        robot = register_robot(f"Robot {number}", by=admin)[0]
        person = robot.people.create(name=f"Person {number}", culture=f"culture {number}")
        direct_robot(robot, person_id=person.pk, sequence_id=lab.sequence.pk)
        set_variant(add_step(lab.sequence, caption="More", picture=lab.first.picture), "greek", lab.second.picture)
        lab.tap("next")
    assert counts() == before


def test_a_notebook_can_set_up_a_robot(admin_client, make_picture):
    def send(path, method="post", **body):
        reply = getattr(admin_client, method)(f"/api/v1/{path}/", body, "application/json")
        assert reply.status_code < 300, reply.text
        return reply.json()

    person = send("robot-people", name="A", culture="Greek", scores={"IDV": 38})["id"]
    robot = send("robots", name="Pepper", people=[person], may_move=True)
    sequence = send("robot-sequences", name="Tea")["id"]
    step = send(f"robot-sequences/{sequence}/steps", caption="Boil water", picture=make_picture().pk)["id"]
    send(f"robot-steps/{step}/variants", culture="greek", picture=make_picture().pk)
    send("robot-policy", "patch", version=shipped_controller().latest().pk)
    send(f"robots/{robot['id']}/state", person=person, sequence=sequence)
    state = Client(headers={"Authorization": f"Bearer {robot['key']}"}).get("/robot/state").json()
    assert (state["picture"]["culture"], state["may_move"]) == ("greek", True)
    assert state["distance_m"] == pytest.approx(0.699, abs=0.005)
    assert admin_client.get("/api/v1/robot-log/", {"person": person}).json()["count"] == 1


def test_a_missing_variant_is_generated_with_one_click_and_shown_only_once_approved(lab, admin_client, run_jobs):
    install_starter()
    set_original(lab.second, add_picture(draw_step(1).reduce(4), name="bucket.png"))
    assert lab.tap("next")["picture"]["fallback"]
    for _ in range(2):
        admin_client.post(reverse("robots:change_step", args=[lab.second.pk]), {"generate": "chinese"})
    assert Job.objects.count() == 1
    run_jobs()
    variant = lab.second.variants.get()
    assert variant.picture.made_from.culture == ""
    assert (variant.picture.made_from, variant.picture.culture) == (lab.second.picture, "Chinese")
    assert lab.state()["picture"]["fallback"]
    admin_client.post(reverse("robots:change_variant", args=[variant.pk]), {"approve": ""})
    assert variant.picture.sha256 in lab.state()["picture"]["url"]
    refusal = admin_client.post(
        f"/api/v1/robot-steps/{lab.second.pk}/variants/", {"culture": "Inca"}, "application/json"
    )
    assert "No translator leads to “inca”" in refusal.json()["error"]["message"]


def test_a_persons_questionnaire_link_stores_the_code_that_the_log_has(lab, admin, admin_client):
    study = published(admin, {"type": "distance", "key": "robot", "prompt": {"en": "Drag the robot."}})
    link = re.search(r'id="link-\d+" readonly value="(.+?)"', admin_client.get(lab.person.get_absolute_url()).text)[1]
    Visitor(study, query=link.partition("?")[2]).start()
    assert study.slug in link
    assert RecruitmentId.objects.get().identifier == lab.person.code

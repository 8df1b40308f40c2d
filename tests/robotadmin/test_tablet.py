from pathlib import Path

import esprima
from django.conf import settings
from playwright.sync_api import expect

from robotadmin.credentials import revoke_key, tablet_token
from robotadmin.models import Event, Person
from tests.sites import wait_for


def test_the_tablets_script_is_es5():
    kinds = set()

    def note(node, _):
        kinds.update([node.type, node.kind, "generator" if node.generator or node.isAsync else None])

    esprima.parseScript(Path(settings.ASSETS_DIR, "static/robotadmin/tablet.js").read_text(), delegate=note)
    later = ("Arrow", "Template", "Class", "Spread", "Rest", "ForOf", "Pattern", "let", "const", "generator")
    assert "var" in kinds
    assert [kind for kind in kinds if kind and any(word in kind for word in later)] == []


def test_a_person_steps_through_a_sequence_on_the_tablet(page, live_server, lab, admin):
    page.set_viewport_size({"width": 1280, "height": 800})
    lab.second.caption = "<b>Take</b> a mop"
    lab.second.save()
    page.goto(f"{live_server.url}/robot/tablet/{tablet_token(lab.robot)}")
    expect(page.locator("#caption")).to_have_text("拿一个水桶")
    wait_for(lambda: Event.objects.filter(kind="showed", scene__picture=lab.variant.picture.sha256).exists())
    page.get_by_role("button", name="Next").dblclick()
    expect(page.locator("#caption")).to_have_text("<b>Take</b> a mop")
    assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [1280, 800]
    wait_for(lambda: Event.objects.filter(kind="showed").count() == 2)
    revoke_key(lab.robot, by=admin)
    expect(page.get_by_role("alert")).to_contain_text("link has ended")


def test_an_admin_with_no_robot_tries_the_pairs_in_the_simulator(page, live_server, lab, sign_in):
    sign_in(page, live_server.url)
    page.get_by_role("link", name="Robots", exact=True).click()
    page.get_by_role("link", name="Open the simulator").click()
    expect(page.locator(".now")).to_contain_text("80 cm, the constant")
    page.get_by_label("First ask them to choose").select_option("distance")
    page.get_by_role("button", name="Start").click()
    tablet = page.frame_locator("iframe")
    for pair in (1, 2, 3):
        expect(tablet.locator("#place")).to_have_text(f"{pair} / 3")
        tablet.locator("#option-0").click()
    expect(page.locator(".now")).to_contain_text("Their own stated distance")
    expect(tablet.locator("#caption")).to_have_text("拿一个水桶")
    assert 45 < Person.objects.get().stated_distance_cm < 120
    page.goto("about:blank")

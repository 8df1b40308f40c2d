"""The participant's page in Chromium."""

import gzip
import os
import signal

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from survey import studies
from survey.models import Answer, Participation, Record
from survey.preview import preview_link
from tests.sites import ROOT, Site, wait_for
from tests.survey.studies import asking, cast, choice, define, en, every_kind, pairs, published, rating

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]}
BLOCK_STORAGE = """for (const name of ["localStorage", "sessionStorage"])
    Object.defineProperty(window, name, {get() { throw new DOMException("Blocked", "SecurityError"); }});"""
SMALL_TARGETS = """[...document.querySelectorAll("button, input, select, textarea, summary, nav a")]
    .map((node) => [node.outerHTML, node.getBoundingClientRect()])
    .filter(([, box]) => box.width > 0)
    .filter(([, box]) => (Math.min(box.width, box.height) < 43.9 || box.left < 0 || box.right > innerWidth))"""


@pytest.fixture
def phone(new_page):
    expect.set_options(timeout=60_000)
    return new_page(320, 568)


@pytest.fixture
def link(live_server):
    return lambda study, **options: live_server.url + studies.study_link(study, **options)


@pytest.fixture
def short(researcher):
    return published(researcher, choice("one"), choice("two"), choice("three"))


def begin(page, address):
    page.goto(address)
    page.locator("#welcome .primary").press("Enter")


def screen(page, position):
    form = page.locator(f"form[data-position='{position}']")
    form.wait_for()
    page.evaluate("new Promise(requestAnimationFrame)")
    return form


def answer(page, position, option=0):
    form = screen(page, position)
    for question in form.locator("fieldset.question").all():
        question.locator("input").nth(option).check()
    form.locator(".primary").press("Enter")


def ended(page, outcome="complete"):
    page.locator(f"[data-outcome={outcome}]").wait_for()


def stored():
    return {key: value for answer in Answer.objects.all() for key, value in answer.given.items()}


def cut_off(page):
    page.route("**/s/save/", lambda route: route.abort())


def inspect(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.evaluate(SMALL_TARGETS) == []
    violations = Axe().run(page, options=WCAG).response["violations"]
    assert [(violation["id"], violation["nodes"][0]["html"]) for violation in violations] == []


def test_every_kind_of_screen_fits_320_px_passes_axe_and_needs_no_cookie_or_other_site(
    phone, link, researcher, make_picture
):
    parts = every_kind(make_picture)
    study = published(researcher, *parts.pop("sections"), **parts, consent={"minimum_age": 18}, languages=["en", "it"])
    responses = []
    phone.on("response", lambda response: responses.append(response))
    phone.goto(link(study), wait_until="load")
    assert sum(len(gzip.compress(response.body())) for response in responses) < 40_000
    phone.get_by_role("button", name="I agree").press("Enter")
    expect(phone.get_by_role("alert")).to_contain_text("old enough")
    inspect(phone)
    phone.get_by_label("I am at least 18").check()
    phone.get_by_role("button", name="I agree").press("Enter")
    for position in range(10):
        form = screen(phone, position)
        if position == 2:
            form.get_by_label("Your height?").fill("١,٧٥")
            form.get_by_label("Your country?").select_option(label="Namibia")
        if position == 4:
            form.get_by_role("button", name="Enlarge").click()
            inspect(phone)
            phone.keyboard.press("Escape")
        if position == 8:
            form.locator(".primary").press("Enter")
            expect(form.get_by_role("alert")).to_have_text("Please answer this question.")
            form.locator(".robot").drag_to(form.locator(".figure"))
        inspect(phone)
        answer(phone, position, option=1)
    ended(phone)
    inspect(phone)
    assert [stored()[key] for key in ("height", "country", "rate.o0.seven", "distance")] == [1.75, "NA", -2, 20]
    assert phone.context.cookies() == []
    assert {response.url.removeprefix("blob:").split("/")[2] for response in responses} == {link(study).split("/")[2]}


def test_the_keyboard_alone_is_enough_and_branches_work_offline(phone, link, researcher):
    owner = {"section": "pet", "any_of": ["yes"]}
    sections = [
        choice("pet"),
        choice("cat", show_if=owner),
        asking("number", "plants", show_if=owner | {"negate": True}),
    ]
    study = published(researcher, *sections, choice("many", show_if={"section": "plants", "at_least": 1000}))
    phone.goto(link(study))
    for key in ("Tab", "Enter"):
        phone.keyboard.press(key)
    screen(phone, 0)
    phone.context.set_offline(True)
    for key in ("Tab", "ArrowDown", "Enter"):
        phone.keyboard.press(key)
    form = screen(phone, 2)
    phone.keyboard.press("Tab")
    phone.keyboard.type("1.000\n")
    expect(form.get_by_role("alert")).to_contain_text("whole number")
    phone.keyboard.press("Control+A")
    phone.keyboard.type("1000\n")
    answer(phone, 3)
    expect(phone.get_by_role("heading")).to_have_text("Sending your answers")
    expect(phone.get_by_role("status")).to_contain_text("Not saved yet")
    phone.context.set_offline(False)
    ended(phone)
    assert stored() == {"pet": "no", "plants": 1000, "many": "yes"}


def test_reload_and_back_lose_nothing_not_even_unsent_or_half_given_answers(phone, link, short):
    phone.on("dialog", lambda dialog: dialog.accept())
    phone.goto("about:blank")
    begin(phone, link(short))
    answer(phone, 0)
    wait_for(Answer.objects.exists)
    phone.go_back()
    phone.go_forward()
    screen(phone, 1)
    cut_off(phone)
    answer(phone, 1, option=1)
    screen(phone, 2).get_by_label("No").check()
    phone.reload()
    phone.unroute("**/s/save/")
    expect(screen(phone, 2).get_by_label("No")).to_be_checked()
    phone.get_by_role("button", name="Finish").click()
    ended(phone)
    phone.reload()
    ended(phone)
    assert (stored(), Participation.objects.count()) == ({"one": "yes", "two": "no", "three": "no"}, 1)


def test_a_lost_reply_to_the_start_does_not_split_one_person_in_two(phone, link, short):
    def lose_reply(route):
        route.fetch()
        route.abort()

    phone.route("**/start/", lose_reply, times=1)
    begin(phone, link(short))
    screen(phone, 0)
    assert Participation.objects.count() == 1


def test_a_double_tap_does_not_skip_the_next_screen(phone, link, researcher):
    texts = [{"type": "text", "key": key, "body": en("Read me")} for key in "ab"]
    begin(phone, link(published(researcher, *texts, choice("c"))))
    screen(phone, 0)
    # With the clock in the test's hands, the second tap comes 150 ms after the first however busy the machine is.
    box = phone.get_by_role("button", name="Next").bounding_box()
    device, now = phone.context.new_cdp_session(phone), phone.evaluate("Date.now()") / 1000
    for delay in (0, 0.15):
        for kind in ("mousePressed", "mouseReleased"):
            tap = {"x": box["x"] + 20, "y": box["y"] + 20, "button": "left", "clickCount": 1, "timestamp": now + delay}
            device.send("Input.dispatchMouseEvent", {"type": kind, **tap})
        phone.evaluate("new Promise(requestAnimationFrame)")
    assert phone.locator("form").get_attribute("data-position") == "1"


def test_two_tabs_are_one_person_and_follow_each_other(phone, link, short):
    other = phone.context.new_page()
    other.goto(link(short))
    begin(phone, link(short))
    answer(phone, 0)
    answer(other, 1, option=1)
    answer(phone, 2)
    ended(other)
    assert (stored(), Participation.objects.count()) == ({"one": "yes", "two": "no", "three": "yes"}, 1)


def test_with_storage_blocked_it_warns_before_leaving_and_still_survives_a_reload(phone, link, short):
    warnings = []
    phone.add_init_script(BLOCK_STORAGE)
    phone.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    begin(phone, link(short))
    screen(phone, 0)
    cut_off(phone)
    answer(phone, 0, option=1)
    expect(phone.get_by_role("status")).to_contain_text("keep this page open")
    phone.reload()
    phone.unroute("**/s/save/")
    answer(phone, 1)
    answer(phone, 2)
    ended(phone)
    phone.reload()
    assert (warnings, stored()["one"], Participation.objects.count()) == (["beforeunload"], "no", 1)
    assert Participation.objects.get().token not in phone.url


def test_it_works_inside_another_sites_frame(phone, link, short, tmp_path):
    (elsewhere := tmp_path / "blog.html").write_text(f'<iframe src="{link(short)}" height="500"></iframe>')
    phone.goto(elsewhere.as_uri())
    frame = phone.frames[1]
    frame.locator("#welcome .primary").press("Enter")
    for position in range(3):
        answer(frame, position)
    ended(frame)


def test_no_answer_is_possible_until_a_picture_is_whole_and_then_none_is_fetched_again(
    phone, link, researcher, make_picture
):
    study = published(
        researcher, rating(["o0", "o1", "o2"], shuffle=False), rating(["o0"], key="again"), **cast(3, make_picture)
    )
    held, fetched = [], []
    phone.clock.install()
    phone.route("**/s/picture/*", lambda route: held.append(route), times=1)
    begin(phone, link(study))
    wait_for(lambda: phone.evaluate("1") and held)
    phone.on("request", lambda request: "/s/picture/" in request.url and fetched.append(request.url))
    phone.clock.fast_forward(20_000)
    expect(phone.get_by_role("heading")).to_have_text("Loading the pictures…")
    assert phone.locator("input").count() == 0
    held[0].fulfill(body=held[0].fetch().body()[:-10], content_type="image/webp")
    screen(phone, 0)
    phone.wait_for_function(
        "() => pictures.decoded.size === 4 && [...pictures.decoded.values()].every((entry) => entry.images)"
    )
    phone.context.set_offline(True)
    for position in range(3):
        screen(phone, position).locator("input").first.check()
        # In the very task that handles Next, the following screen is up with its picture decoded.
        shown = phone.evaluate("""() => {
            document.forms[0].requestSubmit();
            return [document.forms[0].dataset.position, document.images[0].naturalWidth];
        }""")
        assert shown == [str(position + 1), 64]
    phone.context.set_offline(False)
    answer(phone, 3)
    ended(phone)
    assert len(fetched) == len(set(fetched)) == 4
    assert Answer.objects.get(position=0).times[0][1] < 20_000


def test_in_arabic_left_is_still_the_picture_on_the_left(phone, link, researcher, make_picture):
    study = published(researcher, pairs(["g0"]), **cast(1, make_picture), languages=["en", "ar"])
    begin(phone, link(study) + "?lang=ar")
    form = screen(phone, 0)
    assert phone.locator("html").get_attribute("dir") == "rtl"
    left, right = (image.bounding_box()["x"] for image in form.locator("img").all())
    option = form.get_by_role("radio", name="اليسرى")
    assert max(left, option.bounding_box()["x"]) < 100 < right
    option.check()
    option.press("Enter")
    ended(phone)
    assert (stored()["choose.g0.like"], Participation.objects.get().language) == (stored()["choose.g0:side"], "ar")


def test_the_redirect_is_automatic_but_only_once_the_server_has_everything(phone, link, researcher, live_server):
    onward = f"{live_server.url}/healthz"
    study = published(researcher, choice("a"), recruitment={"completion_url": onward})
    phone.clock.install()
    begin(phone, link(study))
    screen(phone, 0)
    phone.route("**/s/save/", lambda route: route.fulfill(body="<h1>Sign in to the hotel's network</h1>"))
    answer(phone, 0)
    expect(phone.get_by_role("status")).to_contain_text("Not saved yet")
    phone.clock.fast_forward(60_000)
    assert (phone.url, "healthz" in phone.content(), Record.objects.count()) == (link(study), False, 0)
    phone.unroute("**/s/save/")
    ended(phone)
    phone.clock.fast_forward(3000)
    phone.wait_for_url(onward)
    assert Record.objects.count() == 1


def test_the_withdrawal_link_deletes_from_any_device_after_asking(phone, new_page, link, researcher):
    begin(phone, link(published(researcher, choice("a"))))
    answer(phone, 0)
    elsewhere = new_page(320, 568)
    elsewhere.goto(phone.locator(".keep a").get_attribute("href"))
    assert Participation.objects.exists()
    elsewhere.get_by_role("button", name="Delete my answers").click()
    expect(elsewhere.get_by_role("heading")).to_have_text("Your answers are deleted")
    assert not Participation.objects.exists()
    phone.reload()
    phone.locator("#welcome .primary").wait_for()


def test_a_kiosk_forgets_each_person_and_keeps_their_token_out_of_its_history(phone, link, researcher):
    study = published(researcher, choice("a"), choice("b"), recruitment={"kiosk": True})
    phone.clock.install()
    begin(phone, link(study, kiosk=True))
    answer(phone, 0)
    answer(phone, 1)
    phone.get_by_role("button", name="Start for another person").click()
    phone.locator("#welcome .primary").press("Enter")
    screen(phone, 0)
    phone.clock.fast_forward(181_000)
    phone.get_by_role("dialog", name="Are you still there?").wait_for()
    phone.clock.fast_forward(21_000)
    phone.locator("#welcome .primary").press("Enter")
    screen(phone, 0)
    assert Participation.objects.count() == 3
    phone.get_by_role("button", name="Withdraw").click()
    phone.get_by_role("button", name="Delete my answers").click()
    ended(phone, "withdrawn")
    assert Participation.objects.count() == 2
    left = phone.evaluate("[location.href, history.state, localStorage.length, sessionStorage.length]")
    assert left == [link(study, kiosk=True), None, 0, 0]


def test_a_preview_screens_out_stores_nothing_and_shows_hostile_text_as_text(phone, live_server, researcher):
    hostile = "<img src=x onerror=alert(1)></script>"
    draft = define(
        choice("a", prompt=en(hostile)), choice("b"), title=en(hostile), screen_out=[{"section": "a", "any_of": ["no"]}]
    )
    begin(phone, live_server.url + preview_link(studies.create_study(owner=researcher, name="Draft", definition=draft)))
    expect(screen(phone, 0).locator("legend")).to_have_text(hostile)
    answer(phone, 0, option=1)
    ended(phone, "screened_out")
    assert (Participation.objects.count(), phone.evaluate("localStorage.length")) == (0, 0)


def test_killing_the_server_in_mid_study_loses_and_duplicates_nothing(phone, tmp_path):
    with Site(tmp_path, "--no-workers", PYTHONPATH=str(ROOT)) as site:
        slug = site.python(
            "from lab.members.models import Member; from tests.survey.studies import choice, published\n"
            "print(published(Member.objects.create(username='a'), choice('a'), choice('b'), choice('c')).slug)"
        )
        begin(phone, f"{site.url}/s/{slug}")
        answer(phone, 0)
        web = site.child("brushstroke.web")
        for process in [*web.children(recursive=True), web]:
            os.kill(process.pid, signal.SIGKILL)
        answer(phone, 1)
        answer(phone, 2)
        ended(phone)
        assert site.python("from survey.models import Answer; print(Answer.objects.count())") == "3"

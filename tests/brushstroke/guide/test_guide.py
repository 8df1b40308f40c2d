import pytest
from PIL import Image
from playwright.sync_api import expect

from brushstroke.guide.models import Journey
from brushstroke.guide.progress import Progress
from culturize.collectors.models import Collection
from lab.pictures.library import create_set
from tests.open_collections import Collections
from tests.sites import Site

NAMES = {"object_class": "vase", "own_culture": "Greek", "other_culture": "Chinese", "count": 9, "sources": "commons"}
MINUTES = 60_000


@pytest.fixture
def own_sets(make_picture):
    sets = {"own_set": create_set("Mine"), "other_set": create_set("Theirs")}
    for chosen in [*sets.values()] * 4:
        make_picture(into=chosen)
    return {name: chosen.pk for name, chosen in sets.items()}


def test_sets_of_one_s_own_skip_the_collecting(admin_client, own_sets, make_member, client_for):
    page = admin_client.post("/guide/", NAMES | own_sets, follow=True)
    journey = Journey.objects.get()
    assert (Progress(journey).current, Collection.objects.count()) == ("curate", 0)
    assert set(journey.other_set.pictures.values_list("object_class", "culture")) == {("vase", "Chinese")}
    assert "Both sets look right" in page.text
    assert "Back to the path" in admin_client.get("/pictures/").text
    admin_client.post(f"/guide/{journey.pk}/advance/", {"step": "leave"})
    assert "Back to the path" not in admin_client.get("/pictures/").text
    assert client_for(make_member("other", is_admin=True)).get(journey.get_absolute_url()).status_code == 404


def test_too_few_pictures_hold_the_path_at_its_first_step(admin_client, own_sets):
    page = admin_client.post("/guide/", NAMES | own_sets | {"other_set": create_set("Empty").pk}, follow=True)
    assert "Training needs at least 4" in page.text


def test_the_two_cultures_must_differ(admin_client, own_sets):
    assert "two different cultures" in admin_client.post("/guide/", NAMES | own_sets | {"other_culture": "greek "}).text


@pytest.fixture
def collecting_site(shared_data, tmp_path):
    pottery = {
        "Greek": sorted((shared_data / "pottery/greek").iterdir())[::4],
        "Chinese": sorted((shared_data / "pottery/chinese").iterdir())[::30],
    }

    def photograph(address):
        _, number, culture = address.split("/")
        return pottery[culture][int(number)].read_bytes()

    with (
        Collections(photograph, cleveland=7) as collections,
        Site(tmp_path / "site", BRUSHSTROKE_COLLECTIONS_MIRROR=collections.url) as site,
    ):
        site.create_admin()
        yield site


def test_the_path_leads_from_three_words_to_a_draft_study(collecting_site, shared_data, tmp_path, page, sign_in):
    def press(name, role="button"):
        page.get_by_role(role, name=name).click(timeout=5 * MINUTES)

    def be_at(step):
        expect(page.locator("[aria-current=step]")).to_contain_text(step, timeout=5 * MINUTES)

    sign_in(page, collecting_site.url)
    page.goto(f"{collecting_site.url}/guide/")
    for label, text in (("Object", "vase"), ("participants' culture", "Greek"), ("other culture", "Chinese")):
        page.get_by_label(label).fill(text)
    page.get_by_label("e-mail or web address").fill("lab@example.org")
    press("Begin")
    be_at("Collect")

    press("Curate Greek vase", "link")
    be_at("Curate")
    expect(page.locator("#tally")).to_have_text("7 pictures")
    page.keyboard.press("x")
    expect(page.locator("#tally")).to_contain_text("6 pictures")
    press("Back to the path", "link")
    press("Both sets look right")

    be_at("Train")
    page.get_by_label("Minutes of training").fill("0.02")
    press("Start training")
    press("Review translations", "link")
    be_at("Review")
    press("Accept all undecided")
    press("Make the stimulus set")
    page.get_by_text("accepted pictures and their sources are in").wait_for(timeout=5 * MINUTES)
    press("Back to the path", "link")

    be_at("Rooms")
    press("Culturize rooms", "link")
    Image.open(shared_data / "rooms/interiors/pexels-6956495.jpg").reduce(3).save(tmp_path / "study.jpg")
    page.get_by_label("Photographs, or a ZIP").set_input_files(tmp_path / "study.jpg")
    press("Culturize")
    page.get_by_text("1 pair is ready").wait_for(timeout=5 * MINUTES)
    press("study.jpg", "link")
    expect(page.get_by_role("img", name="Pasted (PCult)")).to_be_visible()
    press("Outlines")
    mug = page.evaluate("new DOMPoint(208, 775).matrixTransform(editor.getScreenCTM()).toJSON()")
    page.mouse.click(mug["x"], mug["y"])
    expect(page.locator("#marks path.kept")).to_have_count(2)
    page.get_by_role("button", name="Reject").last.click()
    expect(page.locator("#marks path.kept")).to_have_count(1)
    page.get_by_label("A click or a box adds").select_option("")
    page.locator("#marks path.kept").click(force=True)
    expect(page.locator("#marks path.in-front")).to_have_count(1)
    press("Back to the path", "link")
    press("The rooms look right")

    be_at("Study")
    press("Draft the study")
    press("Open the study", "link")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Greek and Chinese vase")
    groups = collecting_site.python(
        "from survey.models import Study; print(*sorted({each.group for each in Study.objects.get().draft.stimuli}))"
    )
    assert groups == "E E2O GCult O O2E PCult"

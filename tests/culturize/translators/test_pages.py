from playwright.sync_api import expect

from culturize.translators.models import Candidate
from lab.pictures.models import PictureSet


def test_an_admin_trains_reviews_by_keyboard_and_gets_a_linked_set(page, live_server, sign_in, admin, sets, run_jobs):
    sign_in(page, live_server.url)
    page.goto(f"{live_server.url}/translators/")
    page.get_by_role("link", name="Train a translator").click()
    page.get_by_label("Set A").select_option(label="European (4)")
    page.get_by_label("Set B").select_option(label="East Asian (4)")
    page.get_by_label("Steps").fill("2")
    page.get_by_text("More settings").click()
    page.get_by_label("Size in pixels").fill("32")
    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs()
    expect(page.locator("#samples figcaption")).to_contain_text("Step 2, the best")
    expect(page.locator("#losses .scatterlayer .trace")).to_have_count(4)

    page.get_by_role("link", name="Review translations").click()
    expect(page.locator("#caption")).to_contain_text("1 of 2")
    for key in "rauuar":
        page.keyboard.press(key)
    expect(page.locator("#tally")).to_have_text("1 accepted, 1 rejected, 0 undecided")
    page.get_by_label("Name of the set").fill("Rare & <fine>")
    page.get_by_role("button", name="Make the stimulus set").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("link", name="Rare & <fine>")).to_be_visible()

    source, made = PictureSet.objects.get(name="Rare & <fine>").pictures.all()
    assert (made.made_from, source.culture, made.culture) == (source, "European", "East Asian")
    assert [(candidate.reverse, candidate.verdict) for candidate in Candidate.objects.all()] == [(True, "rejected")]

"""From photographs to live results, through the pages of a real `serve` with its real workers."""

import re
import subprocess
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.services import Redis
from tests.sites import BRUSHSTROKE, PASSWORD, Site


@pytest.fixture(params=["one machine", "four machines"])
def web_hosts(request, tmp_path):
    """The site that the admin uses, and the one that participants use."""
    with ExitStack() as running:
        if request.param == "one machine":
            site = running.enter_context(Site(tmp_path))
            yield site, site
            return
        shared = {
            **request.getfixturevalue("postgres").new_database(),
            **request.getfixturevalue("s3").new_bucket(),
            **running.enter_context(Redis()).environment,
            "BRUSHSTROKE_SECRET_KEY": "the same on every machine",
        }
        # Each has a data folder of its own. The one that starts last prints the link that works.
        hosts = [running.enter_context(Site(tmp_path / name, "--no-workers", **shared)) for name in ("web 1", "web 2")]
        for queues in (["--queue=gpu"], ["--queue=default", "--queue=interactive"]):
            environment = Site(tmp_path / queues[0], **shared).environment
            worker = running.enter_context(subprocess.Popen([*BRUSHSTROKE, "worker", *queues], env=environment))
            running.callback(worker.kill)
        yield hosts[1], hosts[0]
        assert not list(tmp_path.glob("*/data/files"))


def upload(page, name, culture, files):
    page.get_by_role("link", name="Pictures", exact=True).first.click()
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Create the set").click()
    page.get_by_label("Class of new pictures").fill("vase")
    page.get_by_label("Culture of new pictures").fill(culture)
    page.get_by_label("Choose files").set_input_files(files)
    expect(page.locator("#upload-report")).to_have_text(f"{len(files)} added.")


def take_part(page, link, person):
    page.goto(link)
    page.locator("[name=adult]").check()
    page.click("#welcome .primary")
    thanks, answered = page.locator("[data-outcome=complete]"), 0
    while True:
        form = page.locator(f'form[data-position="{answered}"]')
        expect(form.or_(thanks)).to_be_visible()
        if thanks.count():
            return answered
        for number, question in enumerate(form.locator("fieldset.question").all()):
            options = question.get_by_role("radio")
            expect(options.first).to_be_enabled()
            options.nth((person * (answered + 1) + answered // 2 + number) % options.count()).check()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        form.locator("button.primary").click()
        answered += 1
        if answered == 3:
            page.reload()


def test_from_photographs_to_live_results(web_hosts, page, new_page, shared_data):
    site, participants_site = web_hosts
    page.goto(site.link)
    page.get_by_label("Name").fill("curator")
    for box in page.locator("[type=password]").all():
        box.fill(PASSWORD)
    page.get_by_role("button", name="Create the account").click()

    upload(page, "Kraters", "Greek", sorted((shared_data / "pottery/greek").glob("*.jpg"))[::4])
    upload(page, "Ming", "Chinese", sorted((shared_data / "pottery/chinese").glob("*.jpg"))[::30])

    page.goto(f"{site.url}/translators/new/")
    for label, name in (("Set A", "Kraters"), ("Set B", "Ming")):
        choice = page.get_by_label(label, exact=True)
        choice.select_option(choice.locator("option", has_text=name).get_attribute("value"))
    page.locator("[name=engine][value=classic]").check()
    page.get_by_label("Steps").fill("2")
    page.get_by_text("More settings").click()
    page.get_by_label("Size in pixels").fill("64")
    page.locator("[name=held_out]").fill("30")
    page.get_by_role("button", name="Start training").click()
    page.get_by_role("link", name="Review translations").click(timeout=400_000)
    expect(page.locator(".job progress")).to_have_count(0, timeout=200_000)
    page.get_by_role("button", name="Accept all undecided").click()
    page.get_by_label("Name of the set").fill("Stimuli")
    page.get_by_role("button", name="Make the stimulus set").click()
    page.get_by_role("link", name="Stimuli", exact=True).click()
    labels = set(page.locator(".labels").all_inner_texts())
    assert labels == {f"vase · {culture}{made}" for culture in ("Greek", "Chinese") for made in ("", " · translated")}

    page.get_by_role("link", name="Build a study").click()
    page.locator("[name=own_cultures][value=Greek]").check()
    page.get_by_role("button", name="Create the study").click()
    expect(page.locator(".notice.warning").first).to_contain_text("sofa")
    page.get_by_role("button", name="Publish", exact=True).click()
    link = page.locator("#study-link").input_value().replace(site.url, participants_site.url)

    page.get_by_role("link", name="Results", exact=True).click()
    card, seen = page.locator("article.hypothesis[data-hypothesis=H1]"), []
    for person in range(1, 5):
        assert take_part(new_page(width=360, height=740, has_touch=True), link, person) >= 7
        # With no reload.
        expect(page.locator("#people-counted")).to_have_text(str(person))
        seen.append(re.findall(r"-?\d*\.\d+", card.inner_text()))
    assert seen[2]
    assert seen[3] != seen[2]

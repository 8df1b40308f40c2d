"""python -m benchmarks.questionnaire: what a participant downloads, and how soon each next screen is painted.

It answers the paper's study and one of 500 pictures in Chromium, at phone size.
"""

import io
import shutil
import statistics
import tempfile

from playwright.sync_api import Page, sync_playwright

from tests.sites import ROOT, Site

LONG = 500
# From pressing Next until the frame with the next screen's pictures has been painted.
ANSWER_ALL = """async (pause) => {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const current = () => document.querySelector("form[data-position]");
  const waits = [];
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const form = current();
    form.querySelectorAll("fieldset.question").forEach((question) => question.querySelector("input").click());
    await frame();
    const isLast = +form.dataset.position === document.getElementById("progress").max - 1;
    const started = performance.now();
    form.requestSubmit();
    if (isLast) return waits;
    do await frame();
    while (!current() || current() === form);
    waits.push(performance.now() - started);
  }
}"""
SENT = """performance.getEntries().filter((entry) => entry.encodedBodySize && !entry.name.includes("/s/picture/"))
    .reduce((bytes, entry) => bytes + entry.encodedBodySize, 0)"""


def make_studies() -> None:
    """Runs in the site's own shell, and prints the slugs. The paper's pictures are 1200 px wide, the others 400."""
    from itertools import count

    from PIL import Image

    from lab.members.models import Member
    from lab.pictures.library import add_picture
    from survey.models import Showing
    from survey.paper import paper_study
    from survey.stimuli import stimulus_file
    from tests.survey.studies import cast, paper_set, published, rating

    shades, owner = count(), Member.objects.create(username="researcher")
    grain = Image.merge("RGB", [Image.effect_noise((150, 112), 40) for _ in "rgb"])

    def picture(size: tuple[int, int] = (1200, 900), name: str = "a.jpg", **labels: object) -> object:
        image = grain.copy()
        image.paste(next(shades) * 4099, (0, 0, 40, 40))
        image.resize(size, Image.Resampling.BICUBIC).save(file := io.BytesIO(), "jpeg")
        return add_picture(file.getvalue(), name=name, **labels)

    paper = paper_study([paper_set(picture, each=3)], own_cultures=["European"]).definition.dump()
    many = cast(LONG // 2, picture, size=(400, 300))
    studies = [
        published(owner, *paper.pop("sections"), **paper),
        published(owner, rating(stimulus["key"] for stimulus in many["stimuli"]), **many),
    ]
    for showing in Showing.objects.select_related("picture"):
        stimulus_file(showing)
    print(*(study.slug for study in studies))


def answer(page: Page, address: str, *, pause_ms: int) -> str:
    page.goto(address)
    for box in page.locator("[name=adult]").all():
        box.check()
    page.locator("#welcome .primary").click()
    page.locator("form[data-position]").wait_for()
    sent, waits = page.evaluate(SENT), page.evaluate(ANSWER_ALL, pause_ms)
    page.locator("[data-outcome=complete]").wait_for()
    times = f"median {statistics.median(waits):.0f} ms, at worst {max(waits):.0f}"
    return f"{len(waits) + 1} screens; {sent / 1000:.1f} kB before the pictures; next screen: {times}"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(folder, "--no-workers", PYTHONPATH=str(ROOT)) as site,
        sync_playwright() as playwright,
    ):
        paper, long = site.python("from benchmarks.questionnaire import make_studies; make_studies()").split()
        path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        for slug, pause_ms in ((paper, 300), (long, 10)):
            page = browser.new_page(viewport={"width": 360, "height": 740}, device_scale_factor=2)
            print(answer(page, f"{site.url}/s/{slug}", pause_ms=pause_ms), flush=True)


if __name__ == "__main__":
    main()

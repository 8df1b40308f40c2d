"""The dashboard as a researcher uses it."""

from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

READ_CLIPBOARD = "async (type) => (await (await navigator.clipboard.read())[0].getType(type)).text()"


def test_an_update_keeps_the_readers_place_and_results_can_be_taken_away(
    live_server, study, add_people, page, new_page, sign_in, tmp_path
):
    add_people(study, 12)
    sign_in(page, live_server.url, "researcher")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{live_server.url}/results/{study.pk}/explore/")
    with page.expect_navigation():
        page.get_by_label("Class").select_option("lamp")

    means = page.locator("details", has=page.get_by_role("table", name="Mean ratings"))
    tukey = page.locator("details", has_text="Tukey's HSD")
    plot = page.locator("[data-plot=figure-tukey]")
    tukey.locator("summary").click()
    plot.scroll_into_view_if_needed()
    box = plot.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 120, steps=3)
    page.mouse.up()
    page.wait_for_function("plot => plot.layout.xaxis.autorange === false", arg=plot.element_handle())
    state = "plot => [plot.layout.xaxis.range, Math.round(plot.getBoundingClientRect().top)]"
    before, differences = plot.evaluate(state), plot.evaluate("plot => plot.data[0].x")

    add_people(study, 3, seed=1)
    expect(page.locator("#people-counted")).to_have_text("15")
    expect(means.get_by_role("cell", name="15", exact=True)).to_have_count(4)
    assert plot.evaluate("plot => plot.data[0].x") != differences
    assert plot.evaluate(state) == before
    expect(tukey.get_by_role("table")).to_be_visible()
    expect(page.get_by_label("Class")).to_have_value("lamp")

    means.get_by_role("button", name="LaTeX").click()
    assert r"\caption{Mean ratings}" in page.evaluate(READ_CLIPBOARD, "text/plain")
    means.get_by_role("button", name="Word").click()
    pasted = page.evaluate(READ_CLIPBOARD, "text/html")
    assert all(part in pasted for part in ("<table", "<i>SD</i>", "1px solid black"))

    page.get_by_role("link", name="Hypotheses").click()
    figure = page.locator("[data-hypothesis=H1] figure")
    expect(figure.locator("image")).to_have_count(4)
    assert [violation["id"] for violation in Axe().run(page).response["violations"]] == []
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            figure.get_by_role("button", name=kind, exact=True).click()
        download.value.save_as(tmp_path / f"figure.{kind}")
    assert (tmp_path / "figure.SVG").read_text().count("data:image/") == 4
    assert Image.open(tmp_path / "figure.PNG").width >= 1920

    page.get_by_role("link", name="Report and share").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    download.value.save_as(tmp_path / "report.html")
    page.get_by_role("button", name="Make a link").click()
    reader = new_page(width=360)
    reader.goto(page.get_by_label("The link").input_value())
    expect(reader.locator("#people-counted")).to_have_text("15")
    assert reader.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Revoke").click()
    expect(reader.get_by_text("You can no longer see these results")).to_be_visible()
    expect(reader.locator("#people-counted")).to_have_count(0)

    requests = []
    reader.on("request", lambda request: requests.append(request.url))
    reader.goto((tmp_path / "report.html").as_uri())
    expect(reader.locator("[data-hypothesis=H1] image")).to_have_count(4)
    expect(reader.get_by_text("15 people began the study online")).to_be_visible()
    assert not [url for url in requests if url.startswith("http") and "/results/changes/" not in url]

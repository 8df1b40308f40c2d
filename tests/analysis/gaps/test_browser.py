from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lab.tables import read_table
from tests.analysis.classifiers.samples import as_csv, dishes


def violations(page):
    return [violation["id"] for violation in Axe().run(page).response["violations"]]


def test_a_researcher_uploads_a_table_and_watches_the_report_fill_in(site, page, sign_in):
    sign_in(page, site.url)
    page.goto(f"{site.url}/classifiers/")
    content = as_csv(dishes(lands=("north", "south", "east")))
    page.locator("[name=file]").set_input_files({"name": "dishes.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_role("button", name="Upload the table").click()
    page.get_by_label("with", exact=True).select_option("north")
    page.get_by_text("Seed and training").click()
    page.get_by_label("Trees in a forest").fill("20")
    page.get_by_role("button", name="Make the report").click()

    expect(page.get_by_role("alert")).to_contain_text('Both cultures are "north"')
    expect(page.get_by_label("yes (")).to_be_checked()
    assert violations(page) == []
    page.get_by_label("with", exact=True).select_option("east")
    page.get_by_role("button", name="Make the report").click()

    expect(page.get_by_role("region", name="Verdict")).to_contain_text("the gap between “north” and “east” is large")
    expect(page.locator(".job")).to_have_count(0)
    page.get_by_role("link", name="SVM").click()
    expect(page.get_by_role("heading", name="Where the SVMs go wrong")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator("[data-plot=roc-0]").get_by_text("north only")).to_be_visible()
    assert violations(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Download for Excel").click()
    assert len(read_table(download.value.path(), sheet="Transfer")) == 3

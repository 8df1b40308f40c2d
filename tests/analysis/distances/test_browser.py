from playwright.sync_api import expect


def test_a_researcher_tests_calibrates_and_rewrites_the_papers_controller(
    page, live_server, sign_in, researcher, shared_data
):
    sign_in(page, live_server.url, researcher.username)
    page.get_by_role("link", name="Distances", exact=True).click()
    page.locator("#scores-file").set_input_files(shared_data / "culture/hofstede.csv")
    page.get_by_role("button", name="Upload scores").click()
    expect(page.locator("#mapping-1-plot .js-line")).to_have_count(1)
    page.get_by_label("Country", exact=True).fill("DEU")
    expect(page.locator("#answers .verdict")).to_have_text("Distance for Germany: 100.5 cm")
    page.locator("#score-1").fill("38")
    expect(page.locator("#answers .verdict")).to_contain_text("70.2 cm")

    page.locator("#measured-file").set_input_files(shared_data / "culture/interpersonal_distances.txt")
    page.get_by_role("button", name="Test against this table").click()
    page.get_by_label("Personal.Distance.mean").check()
    page.get_by_role("button", name="Test against this column").click()
    expect(page.locator("#verdicts")).to_contain_text("The mapping does worse than a constant distance")
    page.get_by_role("button", name="Calibrate").click()
    expect(page.locator("#verdicts")).to_contain_text("On countries left out of its calibration")

    page.get_by_role("link", name="Edit a copy").click()
    expect(page.locator("#checks")).to_contain_text("cover all 2 cases")
    rules = page.get_by_label("Rules, one to a line")
    rules.fill("If idv is low then distance is near\nIf idv is high and pdi is lo then distance is far")
    expect(page.locator("#checks")).to_contain_text("Line 2: “lo” is not a value of power distance")
    rules.fill("If idv is low then distance is near\nIf idv is high and pdi is low then distance is far")
    expect(page.locator("#preview .contourlayer .contour")).to_have_count(1)
    page.get_by_role("button", name="Add this rule").click()
    page.keyboard.type("medium")
    expect(page.locator("#checks")).to_contain_text("cover all 4 cases")
    page.get_by_role("button", name="Save the controller").click()
    expect(page.locator("pre.rules")).to_contain_text("power distance is high then distance is medium")

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from survey.faults import find_faults
from survey.models import Study
from survey.studies import publish
from tests.survey.studies import Visitor


@pytest.fixture
def builder(page, live_server, researcher, sign_in):
    sign_in(page, live_server.url, researcher.username)
    return page


def saved(page):
    expect(page.locator("#save-state")).to_have_text("Saved")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def add_section(page, kind):
    page.get_by_role("link", name="Add a section").click()
    page.get_by_role("button", name=re.compile(f"^{kind}")).click()
    page.wait_for_url("**/sections/*/")


def test_the_papers_study_is_published_from_the_template(builder, live_server, vases):
    builder.goto(f"{live_server.url}/studies/new/")
    builder.get_by_label("Vases").check()
    builder.get_by_label("Greek").check()
    expect(builder.locator("#outcome")).to_contain_text("0 of 8 rooms")
    press(builder, "Create the study")
    press(builder, "Publish")
    expect(builder.locator("#study-link")).to_have_value(re.compile(r"/s/\w+$"))
    assert Study.objects.get().status == "open"


def test_a_study_with_logic_pictures_and_a_hypothesis_is_built_from_nothing(builder, live_server, vases):
    page = builder
    page.goto(f"{live_server.url}/studies/new/blank/")
    page.get_by_label("Name").fill("Pots")
    press(page, "Create the study")
    add_section(page, "Single choice")
    page.get_by_label("Question", exact=True).fill("Do you collect pots?")
    page.get_by_label("Type an option").press_sequentially("Yes\nNo\n")
    expect(page.frame_locator("iframe").get_by_text("No", exact=True)).to_be_visible()

    add_section(page, "Picture ratings")
    page.get_by_label("Question 1", exact=True).fill("Do you like it?")
    page.get_by_label("Points").fill("7")
    press(page, "Add pictures")
    page.get_by_label("Culture").select_option("Greek")
    press(page, "Add all 6")
    expect(page.locator("#picker")).to_be_hidden()
    page.get_by_label("Label of 7").fill("A lot")
    page.get_by_label("Only if an earlier answer fits").select_option(label="Do you collect pots?")
    expect(page.get_by_label("Yes", exact=True)).to_be_checked()
    page.get_by_label("Name in the data").last.fill("liking")
    page.get_by_label("Heading").fill("Pots")
    page.wait_for_url("**/sections/liking/")

    add_section(page, "Picture pairs")
    page.get_by_label("Question 1", exact=True).fill("Which is older?")
    page.get_by_label("Pair", exact=True).select_option(label="Pairs that I pick")
    saved(page)
    press(page, "Add pictures")
    for name in ("Greek-0.png", "Chinese-0.png"):
        page.locator("#picker").get_by_alt_text(name, exact=True).click()
    press(page, "Add the ticked ones")
    for name in ("Greek-0.png", "Chinese-0.png"):
        page.locator("#editor").get_by_alt_text(name, exact=True).click()
    press(page, "Pair the two")
    expect(page.get_by_role("button", name="Remove pair 1")).to_be_attached()
    page.locator("[data-section=pairs1]").drag_to(page.locator("[data-section=choice1]"))

    page.get_by_role("link", name="Hypotheses").click()
    press(page, "Add a hypothesis")
    page.get_by_label("H1", exact=True).fill("Greek pots win.")
    page.get_by_label("Main test").select_option(label="A group wins more than half of its pairs")
    page.get_by_label("Against").select_option(label="Chinese")
    page.get_by_label("Planned number of people").fill("80")
    page.get_by_role("link", name="Check and publish").click()
    press(page, "Publish")
    expect(page.locator("#study-link")).to_be_visible()

    made = Study.objects.get().current.definition
    chosen, question, ratings = made.sections
    assert find_faults(made) == []
    assert [(pair.a, pair.b) for pair in chosen.pairs] == [("greek-0", "chinese-0")]
    assert [option.key for option in question.options] == ["yes", "no"]
    assert (ratings.key, ratings.title, len(ratings.stimuli)) == ("liking", {"en": "Pots"}, 6)
    assert (ratings.show_if.any_of, ratings.questions[0].scale.labels) == (["yes"], [{}, {"en": "A lot"}])
    assert (made.hypotheses[0].statement, made.hypotheses[0].primary.against) == ("Greek pots win.", "chinese")
    assert made.planned_n == 80


def test_two_tabs_lose_nothing_and_settle_a_clash(builder, live_server, study):
    first, second = builder, builder.context.new_page()
    for tab in (first, second):
        tab.goto(f"{live_server.url}/studies/{study.pk}/build/sections/travel/")
    second.route("**/edit/", lambda route: route.abort())
    second.get_by_label("Question", exact=True).fill("Mine")
    second.get_by_label("Option 1", exact=True).fill("Hardly")
    expect(second.locator("#save-state")).to_contain_text("Not saved yet")
    first.get_by_label("Question", exact=True).fill("Theirs")
    saved(first)

    second.on("dialog", lambda dialog: dialog.accept())
    second.reload()
    second.unroute("**/edit/")
    expect(second.get_by_role("alert")).to_contain_text(re.compile("Theirs: Theirs.*Yours: Mine", re.DOTALL))
    press(second, "Keep mine")
    expect(first.get_by_label("Question", exact=True)).to_have_value("Mine")
    expect(first.get_by_label("Option 1", exact=True)).to_have_value("Hardly")


def test_an_edit_whose_answer_was_lost_is_made_once_and_a_deletion_is_undone(builder, live_server, study):
    builder.goto(f"{live_server.url}/studies/{study.pk}/build/sections/ratings/")
    builder.route("**/edit/", lambda route: (route.fetch(), route.abort()), times=1)
    press(builder, "Add a question")
    expect(builder.get_by_label("Question 3", exact=True)).to_be_focused()
    builder.get_by_label("Points").first.fill("500")
    builder.keyboard.press("Tab")
    expect(builder.get_by_role("alert")).to_contain_text("less than or equal to 101")
    press(builder, "Discard mine")
    expect(builder.get_by_label("Points").first).to_have_value("5")
    press(builder, "Delete")
    expect(builder.get_by_text("This section is gone")).to_be_visible()
    press(builder, "Undo")
    expect(builder.get_by_label(re.compile(r"^Question \d$"))).to_have_count(3)


def test_the_monitor_moves_by_itself_and_pages_are_accessible(builder, live_server, study, researcher):
    publish(study, by=researcher)
    here = f"{live_server.url}/studies/{study.pk}/"
    builder.goto(f"{here}monitor/")
    expect(builder.get_by_text("Nobody has started yet")).to_be_visible()
    Visitor(study).start().finish(ms=100)
    expect(builder.locator("#completed")).to_have_text("1")
    for path in ("monitor/", "people/", "", "build/sections/ratings/", "build/hypotheses/"):
        builder.goto(here + path)
        options = {"runOnly": ["wcag2a", "wcag2aa", "wcag21aa"], "iframes": False, "resultTypes": ["violations"]}
        report = Axe().run(builder, options=options)
        assert report.violations_count == 0, report.generate_report()

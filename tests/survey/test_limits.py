"""Each limit of docs/studies.md, data.md and api.md, just past its edge. Others are beside the features they guard."""

import pytest

from lab.errors import InputError
from lab.tables import formats, read_table
from survey import limits
from survey.exchange.exports import wide
from survey.exchange.sources import responses
from survey.faults import find_faults
from survey.models import Origin
from survey.responses import store_respondents
from survey.simulation import simulate
from tests.survey.exchange.files import download, paper_form, preview
from tests.survey.studies import asking, cast, choice, define, en, published, rating


def keyed(n):
    return [{"key": f"k{number}"} for number in range(n)]


@pytest.mark.parametrize(
    ("most", "make"),
    [
        (1000, lambda n: define(*(asking("number", f"q{number}") for number in range(n)))),
        (5000, lambda n: define(stimuli=keyed(n))),
        (1000, lambda n: define(asking("choice", "q", options=keyed(n)))),
        (101, lambda n: define(asking("scale", "q", scale={"points": n}))),
        (100, lambda n: define(conditions=keyed(n))),
        (50, lambda n: define(languages=[f"en-{number:03}" for number in range(n)])),
        (20_000, lambda n: define(title=en("x" * n))),
        (10_000, lambda n: define(asking("free_text", "q", max_length=n))),
    ],
    ids=["sections", "pictures", "options", "points", "conditions", "languages", "text", "free text"],
)
def test_a_definition_is_taken_at_each_limit_and_refused_past_it(most, make):
    make(most)
    with pytest.raises(InputError, match=str(most)):
        make(most + 1)


def test_a_study_has_at_most_20000_items():
    pictures = cast(200)
    questions = [question | {"prompt": en("Well?")} for question in keyed(50)]
    section = rating([stimulus["key"] for stimulus in pictures["stimuli"]], questions=questions)
    assert find_faults(define(section, **pictures), for_participants=False) == []
    [fault] = find_faults(define(section, choice("one-more"), **pictures), for_participants=False)
    assert "20,000 items" in fault.message


@pytest.mark.parametrize(("rate", "burst", "per_second"), [(limits.STARTS, 2000, 10), (limits.SAVES, 1000, 50)])
def test_a_rate_takes_its_burst_and_then_so_many_a_second(rate, burst, per_second, monkeypatch):
    for second, allowed in enumerate((burst, per_second)):
        monkeypatch.setattr(limits.time, "monotonic", lambda second=second: second)
        for _ in range(allowed):
            rate.take("at the edge")
        with pytest.raises(limits.Refusal, match="too many"):
            rate.take("at the edge")


def test_a_table_has_at_most_so_many_columns_and_cells(monkeypatch):
    with pytest.raises(InputError, match="16,385 columns"):
        read_table(b"sep=,\n" + b"\n".join([b",".join([b"a"] * 16_385)] * 2), "t.csv")
    monkeypatch.setattr(formats, "MAX_CELLS", 6)
    assert len(read_table(b"a,b\nx,1\ny,2\n", "t.csv")) == 2
    with pytest.raises(InputError, match="more than 6 cells"):
        read_table(b"a,b\nx,1\ny,2\nz,3\n", "t.csv")


@pytest.mark.parametrize(("limit", "edge"), [("MAX_FIELDS", 76), ("MAX_ANSWERS", 3 * 76)])
def test_an_import_has_at_most_so_many_questions_and_answers(monkeypatch, limit, edge):
    monkeypatch.setattr(responses, limit, edge)
    assert preview(paper_form(3)).problems == []
    with pytest.raises(InputError, match="Import it in parts"):
        preview(paper_form(3, scenes=9))


def test_a_workbook_is_refused_when_its_people_would_not_fit_under_the_header(researcher, monkeypatch):
    study = published(researcher, choice("pet"))
    store_respondents(study.current, simulate(study.current.layout, 3), origin=Origin.SIMULATED)
    monkeypatch.setattr(wide, "SHEET_ROWS", 3)
    with pytest.raises(InputError, match="Export CSV instead"):
        download(study, "responses.xlsx")


def test_the_api_bounds_its_pages_and_simulations(researcher, researcher_client):
    def simulations(study, people):
        return researcher_client.post(f"/api/v1/studies/{study.pk}/simulations/", {"people": people}).status_code

    short = published(researcher, choice("pet"))
    assert (simulations(short, 10_001), simulations(short, 1001)) == (400, 201)
    assert simulations(published(researcher, *(choice(f"q{n}") for n in range(200))), 5001) == 400
    page = researcher_client.get(f"/api/v1/studies/{short.pk}/responses/?origin=simulated&page_size=1001").json()
    assert (page["count"], len(page["results"])) == (1001, 1000)

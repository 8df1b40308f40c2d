"""Recognising each tool's export, and the mapping proposed for it."""

import csv
import io
import json
from datetime import UTC, datetime

import pytest

from lab.errors import InputError
from lab.tables.writing import write_xlsx
from tests.survey.exchange.files import LIKE, as_csv, corrected, paper_form, preview, values


@pytest.mark.parametrize(
    ("name", "source", "people", "complete", "tests"),
    [
        ("gforms_it_direct_grid", "google_forms", 107, 107, 0),
        ("gforms_it_sheets_duplicate_titles", "google_forms", 32, 32, 0),
        ("qualtrics_it_2025_3header", "qualtrics", 1, 1, 0),
        ("qualtrics_legacy_2header_matrix", "qualtrics", 5, 5, 5),
        ("limesurvey_fulltext_timings", "limesurvey", 7, 2, 0),
    ],
)
def test_real_exports_are_recognised_however_they_were_saved_again(shared_data, name, source, people, complete, tests):
    content = (shared_data / "exports" / f"{name}.csv").read_bytes()
    found = preview(content)
    summary = found.summary()
    assert [summary[key] for key in ("source", "respondents", "complete", "excluded")] == [
        source,
        people,
        complete,
        tests,
    ]
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    book = io.BytesIO()
    write_xlsx(book, {"Sheet1": [[float(cell) if cell.isdigit() else cell for cell in row] for row in rows]})
    for again in (as_csv(rows, "utf-16", delimiter="\t"), as_csv([["Wave 1"], *rows], delimiter=";"), book.getvalue()):
        other = preview(again)
        assert values(other) == values(found)
        assert other.arrivals.keys == found.arrivals.keys


def test_a_real_grid_joins_bare_and_labelled_points_and_keeps_untitled_columns(shared_data):
    found = preview((shared_data / "exports" / "gforms_it_direct_grid.csv").read_bytes())
    first, columns = values(found)[0], found.applied.columns
    assert [first[column.target] for column in columns[7:10]] == [4, 5, 5]
    assert [first[column.target] for column in columns[39:]] == [4, 3, 5]
    assert [key for key, tick in first.items() if key.startswith(columns[21].target) and tick] == [
        f"{columns[21].target}.utilizzo_di_fonti_rinnovabili"
    ]


def test_a_real_scale_in_words_is_put_in_order_and_repeated_titles_stay_apart(shared_data):
    found = preview((shared_data / "exports" / "gforms_it_sheets_duplicate_titles.csv").read_bytes())
    people, columns = values(found), found.applied.columns
    assert (columns[10].answers, columns[10].no_answer) == (["per nulla", "poco", "abbastanza", "molto"], ["non so"])
    assert [people[0][column.target] for column in (columns[9], columns[10], *columns[29:32])] == [3, 1, 1, 3, 3]
    assert found.converted.finished[0] == datetime(2021, 6, 25, 15, 49, 59, tzinfo=UTC)


def test_the_papers_form_becomes_forty_screens_of_pictures():
    found = preview(paper_form(12))
    layout = {section.key: section for section in found.definition.sections}
    assert [option.label["en"] for option in layout["Age"].options] == ["<20", "20-29", "30-39"]
    assert (len(layout["ratings"].stimuli), len(layout["pairs"].pairs), len(layout["pairs_2"].pairs)) == (16, 16, 8)
    assert layout["ratings"].questions[0].scale.labels == [{"en": "Not at all"}, {"en": "Very much"}]
    assert len(values(found)[0]) == 74


QUALTRICS = [
    [
        "StartDate",
        "EndDate",
        "Status",
        "IPAddress",
        "Finished",
        "ResponseId",
        "Q1_1",
        "Q1_2",
        "Q1_DO",
        "Q2_Page Submit",
    ],
    [
        *("Inizio", "Fine", "Tipo", "IP", "Terminato", "ID"),
        *(f"{LIKE} - vase_1.jpg", f"{LIKE} - vase_2.jpg", "Display Order", "Timing - Page Submit"),
    ],
    [json.dumps({"ImportId": "startDate", "timeZone": "Europe/Berlin"}), *[json.dumps({"ImportId": "x"})] * 9],
    ["2025-08-10 23:08:10", "2025-08-10 23:09:07", "0", "192.0.2.1", "1", "R_a", "Agree", "Disagree", "1|2", "3.2"],
    ["2025-08-10 23:10:10", "2025-08-10 23:11:07", "1", "192.0.2.2", "1", "R_A", "Strongly agree", "Agree", "2|1", "4"],
    ["2025-08-10 23:12:10", "2025-08-10 23:13:07", "0", "192.0.2.3", "0", "R_b", "Agree", "", "1|2", "1.5"],
]


def test_qualtrics_tsv_gives_ratings_with_previews_and_partial_responses_marked():
    found = preview(as_csv(QUALTRICS, "utf-16", delimiter="\t"))
    assert [list(person.values()) for person in values(found)] == [[2, 1], [3, 2], [2]]
    assert [stimulus.name for stimulus in found.definition.stimuli] == ["vase_1.jpg", "vase_2.jpg"]
    assert [bool(reason) for reason in found.responses.excluded] == [False, True, False]
    assert found.converted.complete.tolist() == [True, True, False]
    assert found.converted.started[0] == datetime(2025, 8, 10, 21, 8, 10, tzinfo=UTC)
    assert values(preview(QUALTRICS[:2] + QUALTRICS[3:])) == values(found)


@pytest.mark.parametrize("import_ids", [[], [['{"ImportId":"x"}'] * 7]])
def test_qualtrics_is_recognised_by_its_texts_when_the_row_of_tags_was_deleted(import_ids):
    texts = ["Start Date", "End Date", "Response Type", "Finished", "Response ID", "Location Accuracy", "Colour"]
    times = ["2025-08-10 23:08:10", "2025-08-10 23:09:07"]
    rows = [
        [*times, "IP Address", "True", "R_a", "-1", "blue"],
        [*times, "Survey Preview", "False", "R_b", "-1", "red"],
    ]
    found = preview([texts, *import_ids, *rows])
    assert (found.responses.source, values(found)) == ("qualtrics", [{"Colour": "blue"}, {"Colour": "red"}])
    assert (found.converted.complete.tolist(), found.summary()["excluded"]) == ([True, False], 1)


def test_short_comments_that_all_differ_are_free_text():
    rows = [["participant", "comment", "city"], *([f"P{n}", f"I liked no. {n}", "AB"[n % 2]] for n in range(12))]
    assert [column.use for column in preview(rows).mapping.columns] == ["skip", "text", "choice"]


@pytest.mark.parametrize(
    "header",
    [
        ["id", "submitdate", "lastpage", "startlanguage", "seed", "ipaddr", "q[a]", "q[b]", "interviewtime", "qTime"],
        ["Antwort ID", "Datum Abgeschickt", "Letzte Seite", "Start-Sprache", "Zufall", "IP-Adresse", "q [a]", "q [b]",
         "Gesamtzeit", "Fragenzeit: q"],
    ],
)  # fmt: skip
def test_limesurvey_is_recognised_by_codes_or_in_another_language(header):
    found = preview(
        [
            header,
            ["1", "1980-01-01 00:00:00", "2", "de", "104118", "192.0.2.1", "1", "5", "33.2", "3.1"],
            ["2", "", "1", "de", "577890", "192.0.2.2", "2", "", "12.6", "4.5"],
        ]
    )
    assert values(found) == [{"q.a": 1, "q.b": 5}, {"q.a": 2}]
    assert (found.responses.source, found.converted.complete.tolist()) == ("limesurvey", [True, False])


def test_google_forms_is_recognised_in_a_language_that_is_not_listed():
    found = preview([["Aikaleima", "Väri"], ["2024/10/28 2:53:02 PM EET", "sininen"]])
    assert (found.responses.source, values(found)) == ("google_forms", [{"Vari": "sininen"}])


def test_dates_that_could_be_either_way_round_are_asked_about():
    rows = [["Timestamp", "Colour"], ["01/02/2024 10:00:00", "blue"]]
    found = preview(rows)
    assert "row 2, column 1" in found.problems[0].message
    found = preview(rows, mapping=found.mapping.model_copy(update={"day_first": False}))
    assert found.converted.finished == [datetime(2024, 1, 2, 10, tzinfo=UTC)]


def test_personal_columns_are_left_out_by_title_or_by_content():
    header = ["id", "Nome e cognome", "Contact", "From", "Where", "lat", "How often do you use e-mail?"]
    rows = [
        [n, f"Name {n}", f"p{n}@example.org", f"192.0.2.{n}", f"44.405{n}, 8.9463", 44.4, "often"] for n in range(6)
    ]
    found = preview([header, *rows])
    assert [column.use == "skip" for column in found.mapping.columns] == [*[True] * 6, False]


@pytest.mark.parametrize("slip", ["about 3", "55", "3.5", "#DIV/0!"])
def test_a_slip_among_ratings_is_named_and_never_guessed_at(slip):
    rows = paper_form(12, ratings=2, pairs=0, scenes=0)
    rows[5][6] = slip
    (problem,) = preview(rows).problems
    assert problem.place == 6
    assert problem.message.startswith(f'answers.csv, row 6, column 7 ("How European does it look?"): "{slip}" is not')


def test_a_wide_table_names_its_pictures_in_its_titles():
    header = ["id", "country", *(f"{q}_{p}" for q in ("like", "old") for p in ("vase_E", "vase_O", "lamp_E"))]
    found = preview([header, ["a", "Italia", 1, 2, 3, 4, 5, "NA"], ["b", "NA", 5, 4, 3, 2, 1, 1]])
    first, second = values(found)
    assert (first["country"], first["ratings.vase_O.old"], "ratings.lamp_E.old" in first) == ("IT", 5, False)
    assert second["ratings.lamp_E.like"] == 3


def test_boxes_whose_labels_hold_commas_are_found_whole_once_listed():
    rows = [["id", "Rooms"], [1, "Hall, Kitchen, if any"], [2, "Hall"], [3, "Kitchen, if any"]]
    mapping = corrected(preview(rows).mapping, {1: {"use": "ticks", "answers": ["Hall", "Kitchen, if any"]}})
    assert [list(person.values()) for person in values(preview(rows, mapping=mapping))] == [[1, 1], [1, 0], [0, 1]]


LONG = [["participant", "age", "question", "stimulus", "group", "value"]] + [
    [f"P{n}", 20 + n, "like", stimulus, stimulus[0], 1 + n % 5] for n in range(12) for stimulus in ("a1", "b1")
]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["P0", 20, "like", "a1", "a", 2], r"row 26, column 1 .* answered the same question in row 2"),
        (["P12", 20, "like", "a1", "b", 2], r'row 26, column 5 .*"b" differs from row 2'),
        (["P0", 99, "like", "c1", "c", 2], r'row 26, column 2 .*"99" differs from this person\'s row 2'),
        (["", 20, "like", "a1", "a", 2], r"row 26, column 1 .*needs a value"),
    ],
)
def test_a_long_table_that_contradicts_itself_is_refused(row, message):
    with pytest.raises(InputError, match=message):
        preview([*LONG, row])


def test_a_pair_may_be_judged_twice_and_either_way_round():
    rows = [["participant", "a", "b", "winner"], ["P1", "x", "y", "x"], ["P1", "y", "x", "Y"], ["P2", "y", "x", "x"]]
    assert [list(person.values()) for person in values(preview(rows))] == [["x", "y"], ["x"]]
    assert '"z" is not one of the answers' in preview([*rows, ["P3", "x", "y", "z"]]).problems[0].message


def test_two_rows_with_one_id_are_refused():
    with pytest.raises(InputError, match=r"row 4, .* is also the id in row 2"):
        preview([["id", "q"], [1, 2], [2, 2], [1, 3]])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({4: {"group": "A"}, 5: {"group": "B"}}, "another group"),
        ({4: {"answers": []}}, "needs its scale"),
        ({6: {"answers": ["1-7"]}}, "another scale"),
        ({6: {"picture": "Picture 1"}}, "same question as column 5"),
        ({place: {"use": "skip"} for place in range(8)}, "Every column is left out"),
    ],
)
def test_a_mapping_at_odds_with_itself_is_explained(changes, message):
    rows = paper_form(12, ratings=2, pairs=0, scenes=0)
    assert message in preview(rows, mapping=corrected(preview(rows).mapping, changes)).problems[0].message

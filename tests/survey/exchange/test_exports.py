import io
import subprocess
import zipfile
from dataclasses import replace

import httpx
import numpy as np
import pyreadstat
import pytest
from python_calamine import CalamineWorkbook

from survey.exchange.exports import selection
from survey.exchange.exports.codebook import spss_names
from survey.exchange.exports.formats import FORMATS
from survey.models import Origin, RecruitmentId
from survey.reading import read_records
from survey.responses import participations_of, set_excluded, store_respondents
from survey.simulation import simulate
from survey.studies import delete_study, duplicate, publish, save_draft
from tests.survey.exchange.files import bring, download, rows_of, stored
from tests.survey.studies import Visitor, asking, choice, define, en, every_kind, published

pytestmark = pytest.mark.django_db

FORMULA = '=HYPERLINK("x"); più, 好\nsecond line'


@pytest.fixture
def study(researcher, make_picture, monkeypatch):
    """Every kind of question, with 9 simulated people: 7 complete, of whom the second is excluded."""
    monkeypatch.setattr(selection, "CELLS_AT_ONCE", 200)
    parts = every_kind(make_picture)
    sections = [*parts.pop("sections"), choice("language", "it", "en")]
    study = published(researcher, *sections, conditions=[{"key": "calm"}, {"key": "loud"}], **parts)
    people = sorted(simulate(study.current.layout, 7, seed=1, drop_outs=2), key=lambda person: not person.complete)
    people[0] = replace(people[0], values={**people[0].values, "comment": FORMULA})
    ids = store_respondents(study.current, people, origin=Origin.SIMULATED)
    set_excluded(study, ids[1:2], excluded=True, by=researcher, reason="-too quick")
    return study


def test_the_wide_file_holds_every_answer_with_its_order_and_time(study):
    content = download(study, "wide.csv")
    assert content.startswith(b"\xef\xbb\xbfparticipant,")
    for row, person in zip(rows_of(content), stored(study), strict=True):
        row["language"], row["comment"] = row["language:answer"], row["comment"].replace("'=", "=")
        assert {key: row[key] for key in study.current.layout.column if row[key]} == {
            key: str(value).removesuffix(".0") for key, value in person.values.items()
        }
        shown = sorted((int(row[key]), key[:-6]) for key in row if key.endswith(":order") and row[key])
        assert [[screen, int(row[f"{screen}:ms"])] for _, screen in shown] == person.times
        facts = (row["sample"], row["version"], row["condition"], row["complete"], row["excluded"])
        assert facts == ("simulated", "1", person.condition, str(int(person.complete)), str(int(person.excluded)))
    assert len(rows_of(download(study, "wide.csv", counted_only=True))) == 6


def test_the_long_file_shows_pairs_as_they_were_displayed(study):
    rows = [row for row in rows_of(download(study, "long.csv")) if row["item"] == "choose.g0.like"]
    people = [person.values for person in stored(study) if "choose.g0.like" in person.values]
    assert [(row["left"], row["winner"], row["pet"]) for row in rows] == [
        (person["choose.g0:side"], person["choose.g0.like"], person["pet"]) for person in people
    ]
    assert {(row["winner"], row["value"]) for row in rows} == {("o0", "original"), ("g0", "generated")}


def test_text_that_begins_like_a_formula_stays_text(study):
    wide = rows_of(download(study, "wide.csv"))
    assert (wide[0]["comment"], wide[1]["exclusion_reason"]) == (f"'{FORMULA}", "'-too quick")
    assert f"'{FORMULA}" in [row["value"] for row in rows_of(download(study, "long.csv"))]
    book = CalamineWorkbook.from_filelike(io.BytesIO(download(study, "responses.xlsx")))
    header, first, *_ = book.get_sheet_by_name("responses", load_merged_cells=False).to_python()
    assert first[header.index("comment")] == FORMULA
    assert first[header.index("distance")] == stored(study)[0].values["distance"]


def test_r_reads_the_csv_files_with_no_options(study, rscript, tmp_path):
    (tmp_path / "wide.csv").write_bytes(download(study, "wide.csv"))
    code = (
        'd <- read.csv("wide.csv"); cat(names(d)[1], nrow(d), class(d$rate.o0.seven), grepl("più, 好", d$comment[1]))'
    )
    environment = {"LANG": "C.UTF-8", "PATH": "/usr/bin:/bin"}
    done = subprocess.run([rscript, "-e", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout == "participant 9 integer TRUE"


def test_the_spss_file_has_labels_and_the_codebooks_names(study, tmp_path):
    (tmp_path / "r.sav").write_bytes(download(study, "responses.sav"))
    frame, meta = pyreadstat.read_sav(tmp_path / "r.sav")
    first = stored(study)[0]
    assert list(frame) == [row["spss_name"] for row in rows_of(download(study, "codebook.csv")) if row["spss_name"]]
    assert meta.variable_value_labels["pet"][frame["pet"][0]] == first.values["pet"].title()
    assert meta.variable_value_labels["rate_o0_seven"] == {-3: "New", 3: "Ancient"}
    assert meta.column_names_to_labels["rate_o0_seven"] == "How old does it look? (original-o0.png)"
    assert meta.variable_measure["rate_o0_seven"] == "ordinal"
    assert (frame["comment"][0], frame["height"][0]) == (FORMULA, first.values["height"])
    assert abs(frame["started_at"][0].timestamp() - first.started_at.timestamp()) < 1


def test_spss_names_are_legal_and_distinct():
    names = spss_names(["all", "a", "A", "1st-q.x", "q" * 80, "q" * 81])
    assert list(names.values())[:4] == ["all_2", "a", "A_2", "v1st_q_x"]
    assert len(set(names.values())) == 6
    assert max(map(len, names.values())) <= 64


def same_results(first, second):
    a, b = (read_records(s.current, Origin.SIMULATED, with_excluded=True, with_traces=True) for s in (first, second))
    asked = [bool(screen.columns) for screen in a.layout.screens]
    for name in ("codes", "floats", "condition", "language", "excluded", "flags"):
        np.testing.assert_array_equal(getattr(a, name), getattr(b, name))
    np.testing.assert_array_equal(a.ms[:, asked], b.ms[:, asked])
    np.testing.assert_array_equal(a.order[:, asked].argsort(), b.order[:, asked].argsort())
    assert a.layout.definition == b.layout.definition


@pytest.mark.parametrize("name", ["wide.csv", "long.csv", "responses.xlsx"])
def test_our_own_export_imports_back_the_same(study, researcher, name):
    content = download(study, name)
    copy = bring(researcher, content).study
    same_results(study, copy)
    answered = [person for person in stored(study) if person.values or name != "long.csv"]
    assert [person.values for person in stored(copy)] == [person.values for person in answered]
    assert bring(researcher, content, study=study).added == bring(researcher, content, study=copy).added == 0
    same_results(study, bring(researcher, content, study=duplicate(study, by=researcher)).study)


def test_a_workbook_rebuilds_its_study_where_the_original_is_unknown(study, admin):
    same_results(study, bring(admin, download(study, "responses.xlsx")).study)


@pytest.mark.parametrize("name", ["wide.csv", "long.csv"])
def test_a_csv_file_keeps_its_picture_answers_where_the_original_is_unknown(study, researcher, name):
    content, people = (
        download(study, name, counted_only=True),
        [p for p in stored(study) if p.complete and not p.excluded],
    )
    delete_study(study, by=researcher)
    copy = bring(researcher, content).study
    layout = copy.current.layout
    pair = layout.select("pair", section="choose")[0]
    assert [
        (p.values["rate.o0.seven"], p.values[pair.key], p.values[layout.side_of(pair).key]) for p in stored(copy)
    ] == [(p.values["rate.o0.seven"], p.values["choose.g0.like"], p.values["choose.g0:side"]) for p in people]
    assert [group.key for group in layout.definition.groups] == (
        ["original", "generated"] if name == "long.csv" else []
    )


def test_a_reworded_question_gets_a_column_for_each_version(researcher):
    study = published(researcher, choice("pet", "cat", "dog"), asking("number", "age"))
    Visitor(study).start().finish()
    save_draft(study, define(choice("pet", "cat", "dog", prompt=en("Worst pet?")), asking("number", "age")))
    publish(study, by=researcher)
    Visitor(study).start().finish()
    rows = rows_of(download(study, "wide.csv"))
    assert [(row["version"], row["pet@v1"], row["pet"], row["age"]) for row in rows] == [
        ("1", "cat", "", "1"),
        ("2", "", "cat", "1"),
    ]


def test_recruitment_ids_are_in_their_own_export_and_in_no_other(researcher):
    study = published(researcher, choice("pet"))
    Visitor(study).start().finish()
    person = participations_of(study).get()
    RecruitmentId.objects.create(study=study, participation=person, platform="prolific", identifier="5f3secret")
    for name in FORMATS.keys() - {"ids.csv"}:
        content = download(study, name)
        if content.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(archive.read, archive.namelist()))
        assert b"5f3secre" not in content
        assert person.token.encode() not in content
    (row,) = rows_of(download(study, "ids.csv"))
    assert (row["participant"], row["id"]) == (rows_of(download(study, "wide.csv"))[0]["participant"], "5f3secret")


@pytest.mark.parametrize("name", FORMATS)
def test_a_study_with_no_answers_exports_its_headers(researcher, name):
    assert len(download(published(researcher, choice("pet")), name)) > 50


def test_an_export_that_breaks_half_way_never_looks_whole(site):
    definition = define(choice("pet")).dump()
    here = f"studies/{site.api.post('studies/', json={'name': 'Cut short', 'definition': definition}).json()['id']}/"
    site.api.post(here + "publish/")
    site.api.post(here + "simulations/", json={"people": 2})
    site.python(
        "from survey.models import Record; Record.objects.filter(version__study__name='Cut short').update(data=b'!')"
    )
    with pytest.raises(httpx.RemoteProtocolError):
        site.api.get(here + "exports/wide.csv")
    site.api.delete(here)


def test_times_are_in_utc_in_the_csv_and_spss_files(study, tmp_path):
    (tmp_path / "a.sav").write_bytes(download(study, "responses.sav"))
    person, row = stored(study)[0], rows_of(download(study, "wide.csv"))[0]
    started = pyreadstat.read_sav(tmp_path / "a.sav")[0]["started_at"][0]
    assert row["started_at"] == str(started) == f"{person.started_at:%Y-%m-%d %H:%M:%S}"
    assert float(row["seconds"]) == pytest.approx((person.finished_at - person.started_at).total_seconds(), abs=0.051)

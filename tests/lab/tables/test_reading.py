import io
import json
import re
import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import InputError
from lab.tables import formats, read_table
from lab.tables.spelling import clean
from lab.tables.writing import are_plain, csv_cell, csv_chunks, write_xlsx, xlsx_cell, xlsx_chunks

CLEAN = """participant,città,score
007,Perché no? È così lontana però,1.5
NA,"Forlì, dove sarà più facile",-2
P3,Cefalù e le sue qualità,30.25
"""
SEMICOLONS = """participant;città;score
007;Perché no? È così lontana però;1,5
NA;Forlì, dove sarà più facile;-2
P3;Cefalù e le sue qualità;30,25
"""
ROWS = [
    ["participant", "città", "score"],
    ["007", "Perché no? È così lontana però", 1.5],
    ["NA", "Forlì, dove sarà più facile", -2],
    ["P3", "Cefalù e le sue qualità", 30.25],
]


def workbook(**sheets):
    buffer = io.BytesIO()
    write_xlsx(buffer, sheets)
    return buffer.getvalue()


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
SAVED = {
    "clean": CLEAN.encode(),
    "semicolons and decimal commas": SEMICOLONS.encode(),
    "tabs": SEMICOLONS.replace(";", "\t").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "Windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "no last line end": CLEAN.rstrip().encode(),
    "Excel's sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "a title": f"My study\n\n{CLEAN}".encode(),
    "a title with its separators": f"My study;;\n;;\n{SEMICOLONS}".encode(),
    "group names": f"Who;;What\n{SEMICOLONS}".encode(),
    "units": SEMICOLONS.replace("score\n", "score\n;;cm\n").encode(),
    "dashes for no units": SEMICOLONS.replace("score\n", "score\n;;-\n").encode(),
    "totals": f"{SEMICOLONS}Total;;29,75\n".encode(),
    "empty rows": SEMICOLONS.replace("\n", "\n\n;;\n  \n").encode(),
    "stray spaces": SEMICOLONS.replace(";", " ; ").encode(),
    "separators at the ends": SEMICOLONS.replace("\n", ";\n").encode(),
    "capitals in the header": CLEAN.replace("participant,città,score", "PARTICIPANT,Città,Score").encode(),
    "accents apart": CLEAN.replace("à", "a\u0300").encode(),
    "a Markdown fence": f"```csv\n{CLEAN}```\n".encode(),
    "a workbook": workbook(data=ROWS),
    "a workbook with notes first": workbook(notes=[["Collected in May"]], data=[["Title"], [], *ROWS]),
    "JSON": json.dumps(RECORDS).encode(),
    "JSON under a key": json.dumps({"people": RECORDS}).encode(),
    "JSON lines": "\n".join(map(json.dumps, RECORDS)).encode(),
    "zipped": zipped(data_csv=CLEAN, README_txt="About"),
    "a zipped workbook": zipped(data_xlsx=workbook(data=ROWS)),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(how):
    table = read_table(SAVED[how], "saved")
    assert len(table.columns) == 3
    assert table["participant"].texts() == ["007", "NA", "P3"]
    assert table["città"].texts() == [row[1] for row in ROWS[1:]]
    assert table["score"].numbers().tolist() == [1.5, -2, 30.25]


def test_rows_keep_the_numbers_that_a_spreadsheet_shows_and_skipped_ones_are_noted():
    table = read_table(b'Title\n\na,b,c\n1,"two\nlines",3\n\n4,5,6\nTotal,5,9\n', "t.csv")
    assert table.rows.tolist() == [4, 6]
    assert [re.search(r"ow (\d)", note)[1] for note in table.notes] == ["3", "7"]


def test_blank_and_repeated_titles_are_kept_in_place():
    table = read_table(b"when,q,q,,\n2024-01-01,1,2,3,\n", "t.csv")
    assert table.names == ["when", "q", "q", ""]
    with pytest.raises(InputError, match="columns 2 and 3 are both called"):
        table["Q"]


def test_a_lone_column_of_decimal_commas_is_not_split():
    assert read_table(b"share\n0,65\n1,5\n2\n", "t.csv")["share"].numbers().tolist() == [0.65, 1.5, 2]


def test_expected_names_find_a_header_under_details_as_wide_as_it():
    table = read_table(b"Exported by,Ada\nfile,class\na.jpg,vase\n", "t.csv", expect=["file", "class"])
    assert table["file"].texts() == ["a.jpg"]


def test_a_named_encoding_overrides_detection():
    assert read_table("a,b\nð,1\n".encode("cp1252"), "t.csv", encoding="cp1254")["a"].texts() == ["ğ"]


def test_open_files_and_paths_are_read_under_their_own_names(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_bytes(SAVED["clean"])
    with path.open("rb") as file:
        assert read_table(file).source == read_table(path).source == "scores.csv"


def test_a_large_file_is_the_same_across_the_parsers_chunks(monkeypatch):
    monkeypatch.setattr(formats, "_CHUNK_CELLS", 300)
    table = read_table(("a,b\n" + "".join(f"x{n},{n % 7}\n" for n in range(1000))).encode(), "t.csv")
    assert table["a"].texts() == [f"x{n}" for n in range(1000)]
    assert table["b"].numbers().tolist() == [n % 7 for n in range(1000)]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "is empty"),
        (b",,\n,,\n", {}, "is empty"),
        (b"a,b\n", {}, "no rows below"),
        (b"a,b\n1,2\n1,2,3\n4,5\n", {}, "row 3 has more cells"),
        (b"a,b\n" + b"1,2\n" * 200 + b"1,2,3,4,5\n", {}, "row 202 has more cells"),
        (b'a,b\n1,2\n3,"cut', {}, "row 3: a quotation mark is never closed"),
        (b"a,b,c\n1,2,3\n4,5", {}, "row 3 stops after 2 of 3 cells"),
        (SAVED["a workbook"][:300], {}, "cut short"),
        (SAVED["a workbook"], {"sheet": "other"}, 'no sheet "other". It has "data"'),
        (zipped(a_csv=CLEAN, b_csv=CLEAN), {}, "must hold one table"),
        (b'[{"a": 1},]', {}, "line 1, column 11: not valid JSON"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a table"),
        (SAVED["Windows"], {"encoding": "utf-8"}, "is not in utf-8"),
        (SAVED["clean"], {"encoding": "klingon"}, "is not an encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_its_cause(content, options, message):
    with pytest.raises(InputError, match=message):
        read_table(content, "t.csv", **options)


def test_files_past_the_limits_are_refused_before_they_are_unpacked(monkeypatch):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1000000", "stray")
    with pytest.raises(InputError, match="more than 30,000,000 cells"):
        read_table(buffer.getvalue(), "t.xlsx")
    monkeypatch.setattr(formats, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacked, holds"):
        read_table(zipped(a_csv="a,b\n" * 5000), "t.zip")


def test_the_published_tables_are_read_as_they_come(shared_data):
    culture = shared_data / "culture"
    for name in ("hofstede.csv", "hofstede.xls"):
        assert (read_table(culture / name)["IDV"].numbers() >= 0).sum() == 78
    assert read_table(culture / "crocufid.csv")["CRjpeg"].take(slice(1)).numbers().tolist() == [0.2655]
    recipes = read_table(culture / "whats_cooking.json.zip")
    assert len(recipes) == 39_774
    assert recipes["ingredients"].lists()[0][:2] == ("romaine lettuce", "black olives")


TEXTS = st.one_of(
    st.text(st.characters(exclude_categories=["Cs"]), max_size=12), st.text("'=+-@\",;\t\n _x0A<&", max_size=8)
).map(clean)


@given(st.lists(TEXTS.filter(lambda text: clean(text) == text and "\r" not in text), min_size=1, max_size=5))
def test_any_text_that_we_write_is_read_back_unchanged(texts):
    header, rows = ["id", "text", "n"], [[f"P{n}", text, n] for n, text in enumerate(texts)]
    assert read_table(b"".join(csv_chunks([header, *rows])), "t.csv")["text"].texts() == texts
    streamed = xlsx_chunks({"data": [header]}, [[list(map(xlsx_cell, row)) for row in rows]])
    assert read_table(b"".join(streamed), "t.xlsx")["text"].texts() == texts


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "a;=1"])
def test_text_that_begins_like_a_formula_stays_text(text):
    written = b"".join(csv_chunks([[text, -2]])).decode("utf-8-sig")
    assert re.fullmatch(r"""("?'.*|"a;=1"),-2\r\n""", written)
    for content in (workbook(data=[[text]]), b"".join(xlsx_chunks({"data": [["a"]]}, [[[xlsx_cell(text)]]]))):
        sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml").decode()
        assert text in sheet
        assert "<f>" not in sheet


@given(st.lists(st.none() | st.text('aZ0 :.-=+@,;"\n\r\t', max_size=3), min_size=1, max_size=3))
def test_a_column_that_passes_as_plain_needs_no_quoting_or_guarding(cells):
    assert are_plain(["P12", "2027-01-06 06:36:05"])
    assert not are_plain(cells) or [csv_cell(cell) for cell in cells] == cells

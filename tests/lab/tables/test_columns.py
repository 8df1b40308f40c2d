import json
from datetime import datetime
from math import nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.errors import InputError
from lab.tables import read_table


def column(*cells, separator=","):
    lines = [f"id{separator}x", *(f'P{number}{separator}"{cell}"' for number, cell in enumerate(cells))]
    return read_table("\n".join(lines).encode("utf-8-sig"), "t.csv")["x"]


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["1.234", "2"], ",", [1.234, 2]),
        (["1,234", "0,5"], ",", [1.234, 0.5]),
        (["1,234", "2.5", "1,234,567.5"], ",", [1234, 2.5, 1234567.5]),
        (["1.234", "2,5", "1.234,5"], ";", [1234, 2.5, 1234.5]),
        (["1.234", "2.5"], ";", [1.234, 2.5]),
        (["1\u202f234,5", "1'234.5"], ";", [1234.5, 1234.5]),
        (["−3", "１２", "1e3", "+.5", "4.0"], ",", [-3, 12, 1000, 0.5, 4]),
        (["", "NA", "n/a", "#NULL!", "NaN", ".", "1"], ",", [*[nan] * 6, 1]),
    ],
)
def test_numbers_are_read_with_either_decimal_mark(cells, separator, numbers):
    assert column(*cells, separator=separator).numbers().tolist() == pytest.approx(numbers, nan_ok=True)


@pytest.mark.parametrize(
    ("cells", "separator", "reason"),
    [
        (["2", "1,234"], ",", "could mean 1.234 or 1234"),
        (["2", "1.234"], ";", "could mean 1.234 or 1234"),
        (["2,5", "1.234"], ",", "could mean 1.234 or 1234"),
        *((["2", cell], ",", "is not a number") for cell in ("about 3", "inf", "1e999", "#DIV/0!", "12 cm", "1_0")),
    ],
)
def test_a_doubtful_number_is_named_with_its_row_and_column(cells, separator, reason):
    with pytest.raises(InputError) as error:
        column(*cells, separator=separator).numbers()
    assert str(error.value).startswith(f't.csv, row 3, column 2 ("x"): "{cells[1]}" {reason}')


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_every_digit_of_a_number_survives(numbers):
    assert column(*map(repr, numbers)).numbers().tolist() == numbers


@pytest.mark.parametrize(
    "cell",
    [
        "2021-06-25 15:49:59", "2021-06-25T17:49:59+02:00", "2021-06-25T15:49:59Z", "25/06/2021 15.49.59",
        "6/25/2021 3:49:59 PM", "25.06.2021 15:49:59", "25/06/21 15:49:59", "2021/06/25 3:49:59 PM EET",
        "2021/06/25 9:19:59 pm GMT+5:30", "2021/06/25 3:49:59 p. m. EEST", "2021/06/26 12:49:59 午前 GMT+9",
        "2021/06/25 3:49:59 م", "25 Jun 2021 15:49:59", "June 25, 2021 3:49:59 PM", "25 giugno 2021 15:49:59",
        "2021年6月25日 午後3:49:59", "44372.6597106481",
    ],
)  # fmt: skip
def test_dates_are_read_in_many_spellings(cell):
    assert column(cell, "").dates() == [datetime(2021, 6, 25, 15, 49, 59), None]


def test_one_plain_date_settles_the_order_of_day_and_month():
    assert column("01/02/2024", "25/02/2024").dates()[0] == datetime(2024, 2, 1)
    assert column("01/02/2024", "1/25/2024").dates()[0] == datetime(2024, 1, 2)
    assert column("01/02/2024").dates(day_first=False) == [datetime(2024, 1, 2)]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["01/01/2024", "01/02/2024"], "could mean 01 February or 02 January"),
        (["25/02/2024", "02/25/2024"], "does not have the day first"),
        (["2024-01-01", "2024-02-30"], "is not a date"),
        (["2024-01-01", "yesterday"], "is not a date"),
    ],
)
def test_a_doubtful_date_is_named(cells, reason):
    with pytest.raises(InputError, match=f"row 3, .*{reason}"):
        column(*cells).dates()


def test_labels_take_the_known_or_the_commonest_spelling():
    labels = column("vase", "Vase", "Vase", "ｖａｓｅ.", "e2o").labels(["E2O"])
    assert labels.texts() == [*["Vase"] * 4, "E2O"]


def test_lists_come_from_json_or_from_text():
    records = json.dumps([{"x": ["salt, fine", "rice"]}, {"x": []}, {"y": 1}]).encode()
    assert read_table(records, "t.json")["x"].lists() == [("salt, fine", "rice"), (), ()]
    assert column("salt, fine; rice", "['a', 'b']").lists() == [("salt, fine", "rice"), ("a", "b")]


def test_a_part_of_a_column_forgets_the_other_cells():
    part = column("1", "word", "3").take([0, 2])
    assert (part.numbers().tolist(), part.rows.tolist()) == ([1, 3], [2, 4])
    with pytest.raises(InputError, match=r"row 3, .*the empty cell needs a value"):
        column("1", "").required()

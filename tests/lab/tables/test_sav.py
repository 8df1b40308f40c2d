import numpy as np
import pyreadstat
import pytest

from lab.tables import sav

TEXTS = ["a", "", "più 好", "é" * 300, "", "last", ""]
NUMBERS = [1, np.nan, -2.5, 1e9, 0, np.nan, 255.5]


def written(folder, people, width):
    """In parts of two rows, with `width` columns of numbers."""
    columns = {"text": np.array(TEXTS[:people], object)} | {f"n{n}": np.array(NUMBERS[:people]) for n in range(width)}
    parts = ({name: cells[at : at + 2] for name, cells in columns.items()} for at in range(0, people, 2))
    chunks = sav.sav_chunks({name: name == "text" for name in columns}, parts, variable_value_labels={"n0": {1: "One"}})
    (path := folder / "joined.sav").write_bytes(b"".join(chunks))
    return path


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(sav, "CELLS_AT_ONCE", 1)


@pytest.mark.parametrize("width", range(1, 9))  # Rows are compressed in blocks of eight cells.
@pytest.mark.parametrize("people", [0, 2, 7])
def test_parts_join_into_one_file(tmp_path, people, width):
    frame, about = pyreadstat.read_sav(written(tmp_path, people, width))
    assert (about.number_rows or 0, about.variable_value_labels) == (people, {"n0": {1: "One"}})
    assert frame["text"].tolist() == TEXTS[:people]
    np.testing.assert_array_equal(frame[f"n{width - 1}"], NUMBERS[:people])

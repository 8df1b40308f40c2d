import io
import json
import os
import subprocess

import pytest
from django.core.management import CommandError, call_command

from lab.tables import read_table
from tests.analysis.classifiers.samples import as_csv, dishes
from tests.sites import BRUSHSTROKE

ARGUMENTS = ["--culture", "land", "--cultures", "north", "south", "--trees", "10"]


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "dishes.csv").write_bytes(as_csv(dishes()))
    return path


def test_classify_prints_one_json_document_and_needs_no_database(table, tmp_path):
    command = [*BRUSHSTROKE, "classify", table, *ARGUMENTS, "--target", "liked", "--json"]
    environment = os.environ | {"BRUSHSTROKE_DATA": str(tmp_path / "data")}
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    report = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (report["format_version"], report["verdict"]["finding"], len(report["results"])) == (1, "gap", 12)
    assert done.stderr.startswith("SVM, north only: AUC ")
    assert list(tmp_path.rglob("*.sqlite3")) == []


def test_classify_leads_with_the_verdict_and_saves_a_workbook(table, tmp_path):
    out = tmp_path / "report.xlsx"
    call_command("classify", table, *ARGUMENTS, "--target", "liked", "--out", out, stdout=(printed := io.StringIO()))
    assert printed.getvalue().startswith("Culture changes what a model learns here")
    assert len(read_table(out, sheet="Scores")) == 24


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ([], "Name one thing to predict"),
        (["--items", "colour"], "needs both the list column and the word"),
        (["--items", "colour", "--contains", "blue"], 'has the word "blue"'),
        (["--target", "loved"], 'no column "loved"'),
        (["--target", "liked", "--seed", "-1"], "The seed is -1"),
        (["--target", "liked", "--out", "report.pdf"], "must end in .xlsx"),
        (["--target", "liked", "--out", "{table}"], "would replace the table"),
    ],
)
def test_bad_input_is_refused_by_name(table, more, message):
    with pytest.raises(CommandError, match=message):
        call_command("classify", table, *ARGUMENTS, *(word.format(table=table) for word in more))


def test_a_report_prints_where_the_locale_has_only_ascii(table, tmp_path):
    environment = os.environ | {"BRUSHSTROKE_DATA": str(tmp_path / "data"), "PYTHONIOENCODING": "ascii"}
    command = [*BRUSHSTROKE, "classify", table, *ARGUMENTS, "--target", "liked"]
    assert "“north”" in subprocess.run(command, capture_output=True, check=True, env=environment).stdout.decode()

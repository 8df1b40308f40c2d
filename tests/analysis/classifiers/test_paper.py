"""The paper's data. Models are smaller than the product's, to keep the suite quick."""

from itertools import islice

import pytest

from analysis.classifiers.dataset import prepare_dataset
from analysis.classifiers.experiment import Experiment
from analysis.classifiers.plan import make_plan
from analysis.classifiers.question import Question, Settings
from lab.tables import read_table


@pytest.fixture(scope="module")
def recipes(shared_data):
    return read_table(shared_data / "culture" / "whats_cooking.json.zip")


def until_verdict(table, question):
    *_, report = islice(
        Experiment(make_plan(prepare_dataset(table, question), Settings(trees=50, train_rows=500))).run(), 4
    )
    return report


def test_thai_and_cajun_creole_differ_much_and_indian_and_italian_less(recipes):
    far, near = (
        until_verdict(recipes, Question("cuisine", pair, items="ingredients", contains="sugar"))
        for pair in (("Thai", "Cajun-Creole"), ("Indian", "Italian"))
    )
    assert [(rows.rows, rows.yes) for rows in far.data.cultures] == [(1539, 820), (1546, 209)]
    assert far.verdict.finding == "gap"
    assert far.verdict.gap.value >= 0.15 > near.verdict.gap.value
    assert far.verdict.own_auc < 0.83  # with "brown sugar" left in, it is higher
    assert len(far.transfer.cultures) == 20


def test_crocufid_is_read_as_it_comes(shared_data):
    question = Question(
        "Food classification", ("Western", "Asian"), target="Sweet vs savory", features=("FPC..B",), group="Description"
    )
    report = until_verdict(read_table(shared_data / "culture" / "crocufid.csv"), question)
    assert (report.data.target, report.data.features) == ("Sweet vs savory is Sweet", 22)
    assert sum(rows.rows for rows in report.data.cultures) == 603 - 13 - 92  # less those without a taste or features
    assert report.verdict.own_auc > 0.6

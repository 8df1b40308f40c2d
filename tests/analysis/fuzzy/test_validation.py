import numpy as np
import pytest
from scipy import stats

from analysis.fuzzy.controller import paper_controller
from analysis.fuzzy.scores import Scores, read_distances, read_scores
from analysis.fuzzy.validation import validate
from lab.errors import InputError
from lab.tables import read_table

PLACES = [f"Place {letter}" for letter in "abcdefghij"]
SCORES = Scores(PLACES, {"individualism": [5.0, 20, 30, 38, 44, 50, 56, 62, 75, 90]})
MAPPED = np.array([paper_controller().evaluate(SCORES.of(place)) for place in PLACES])


def test_errors_and_intervals_match_scipy():
    actual = MAPPED + np.random.default_rng(0).normal(0, 4, 10)
    result = validate(paper_controller(), SCORES, zip(PLACES, actual, strict=True))
    constant = [np.delete(actual, index).mean() for index in range(10)]
    paired = stats.ttest_rel(abs(MAPPED - actual), abs(constant - actual)).confidence_interval()
    pearson = stats.pearsonr(MAPPED, actual)
    assert result.comparison.difference_interval == pytest.approx(tuple(paired))
    assert result.correlation_interval == pytest.approx(tuple(pearson.confidence_interval()))
    assert "does better than a constant" in result.summary


def test_calibration_is_judged_on_countries_that_it_never_saw():
    random = np.random.default_rng(0)
    country = random.integers(0, 10, 200)
    x = MAPPED[country]
    actual = 50 + 0.4 * x + random.normal(0, 3, 10)[country] + random.normal(0, 5, 200)
    measured = [(PLACES[index], distance) for index, distance in zip(country, actual, strict=True)]
    calibration = validate(paper_controller(), SCORES, measured).calibration
    held_out = [
        np.polyval(np.polyfit(x[country != index], actual[country != index], 1), value)
        for index, value in zip(country, x, strict=True)
    ]
    assert (calibration.slope, calibration.intercept) == pytest.approx(tuple(np.polyfit(x, actual, 1)))
    assert calibration.held_out.error == pytest.approx(np.abs(held_out - actual).mean())

    calibrated = paper_controller().calibrated(intercept=calibration.intercept, slope=calibration.slope)
    again = validate(calibrated, SCORES, measured, seen=True)
    assert again.comparison == calibration.held_out
    assert again.comparison.error > validate(calibrated, SCORES, measured).comparison.error


def test_too_little_data_gives_a_reason_in_place_of_a_figure():
    few = validate(paper_controller(), SCORES, [("Place a", 70), ("Atlantis", 80)])
    assert (few.comparison, few.left_out[0].country) == (None, "Atlantis")
    one_country = validate(paper_controller(), SCORES, [("place A", cm) for cm in (60, 70, 80, 90)])
    assert (one_country.count, one_country.correlation, one_country.calibration) == (4, None, None)
    assert "no scores until" in validate(paper_controller(), None, [("Italy", 70)]).summary


def test_a_table_may_name_countries_by_iso_code_and_hold_named_levels():
    scores = read_scores(read_table(b"iso;IDV;Climate\nNA;30,5;Dry\nDEU;67;mild\nit;NA;Mild.\n", "t.csv"))
    assert scores.of("Namibia") == {"individualism": 30.5, "climate": "dry"}
    assert scores.of("Italy") == {"climate": "mild"}


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"Country,d\nItaly,0.7\nPeru,0.6\n", "centimetres"), (b"a,d\n1,70\n2,60\n", "no column of countries")],
)
def test_unusable_measurements_are_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_distances(read_table(content, "t.csv"))

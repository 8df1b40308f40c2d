"""The paper's case, on the publisher's table. The expected figures are the paper's, or independent."""

import numpy as np
import pytest

from analysis.fuzzy.clustering import subtractive_centres
from analysis.fuzzy.controller import paper_controller
from analysis.fuzzy.fitting import fit_controller, rising_rules
from analysis.fuzzy.scores import read_distances, read_scores
from analysis.fuzzy.validation import validate
from analysis.fuzzy.variables import NoAnswer
from lab.errors import InputError
from lab.tables import read_table


@pytest.fixture
def hofstede(shared_data):
    return read_scores(read_table(shared_data / "culture/hofstede.csv"))


@pytest.mark.parametrize("name", ["hofstede.csv", "hofstede.xls"])
def test_the_publishers_file_gives_the_papers_clusters_and_distances(shared_data, name):
    scores = read_scores(read_table(shared_data / "culture" / name))
    controller = fit_controller(rising_rules(scores, "IDV"), scores)
    assert len(scores.numbers("individualism")) == 78
    assert controller.variables[0].centres == pytest.approx((24.3441, 68.6159), abs=1e-3)
    assert controller.evaluate(scores.of("Arab countries")) == pytest.approx(69.9, abs=0.5)
    assert controller.evaluate(scores.of("DE")) == pytest.approx(100.7, abs=0.5)


def test_subtractive_clustering_finds_two_values_over_a_wide_range_of_radii(hofstede):
    scores = np.array(hofstede.numbers("individualism"))
    assert subtractive_centres(scores).tolist() == [30, 70]
    assert [len(subtractive_centres(scores, radius)) for radius in (0.35, 0.6, 0.75)] == [2, 2, 2]


def test_the_shipped_controller_is_the_fit_to_the_publishers_table(hofstede):
    fitted = fit_controller(rising_rules(hofstede, "idv"), hofstede)
    for score in range(0, 101, 5):
        scores = {"individualism": score}
        assert paper_controller().evaluate(scores) == pytest.approx(fitted.evaluate(scores), abs=0.01)


def test_masculinity_is_one_cluster_and_says_so(hofstede):
    with pytest.raises(InputError, match=r"one cluster, around 49\.3"):
        rising_rules(hofstede, "mas")
    with pytest.raises(InputError, match=r"Line 1: .*one cluster.*masculinity has 2 values"):
        fit_controller("If masculinity is high then distance is far", hofstede)
    split = fit_controller(rising_rules(hofstede, "mas", clusters=2), hofstede)
    assert split.evaluate({"masculinity": 10}) + 30 < split.evaluate({"masculinity": 90})


@pytest.mark.parametrize(
    ("place", "individualism"),
    [("SLV", 19), ("Slovenia", 27), ("si", 27), ("AUS", 90), ("AUT", 55), ("United Kingdom", 89), ("US", 91),
     ("Republic of Korea", 18), ("Czechia", 58), ("SK", 52), ("Türkiye", 37), ("Deutschland", 67),
     ("belgium french", 72), ("BE", 75)],
)  # fmt: skip
def test_countries_are_found_by_name_or_iso_code_never_by_the_publishers_code(hofstede, place, individualism):
    assert hofstede.of(place)["individualism"] == individualism


def test_a_region_never_stands_in_for_a_country(hofstede):
    with pytest.raises(NoAnswer, match="no individualism score"):
        paper_controller().evaluate(hofstede.of("South Africa"))
    with pytest.raises(NoAnswer, match="no row for “Central African Republic”"):
        hofstede.of("CAF")


def test_the_mapping_does_worse_than_a_constant_on_measured_distances(hofstede, shared_data):
    countries, columns = read_distances(read_table(shared_data / "culture/interpersonal_distances.txt"))
    result = validate(paper_controller(), hofstede, zip(countries, columns["Personal.Distance.mean"], strict=True))
    assert (result.count, len(result.left_out)) == (35, 7)
    assert "does worse than a constant" in result.summary
    assert result.comparison.error == pytest.approx(16.6, abs=0.2)
    assert result.comparison.constant_error == pytest.approx(9.8, abs=0.05)
    assert (result.correlation, *result.correlation_interval) == pytest.approx((-0.03, -0.36, 0.30), abs=0.01)
    assert (result.calibration.slope, result.calibration.held_out.verdict) == (0, "unclear")

import json

import pytest
from django.core.management import CommandError, call_command


def fuzzy(capsys, *arguments):
    call_command("fuzzy", *map(str, arguments))
    return capsys.readouterr().out


def test_it_reports_the_papers_centres_and_distances(shared_data, capsys):
    table = shared_data / "culture/hofstede.csv"
    report = json.loads(fuzzy(capsys, table, "--variable", "Individualism", "--at", 38, 67, "--json"))
    assert report["centres"] == pytest.approx([24.34, 68.62], abs=0.005)
    assert report["distances_cm"] == pytest.approx([69.9, 100.7], abs=0.5)
    assert (report["scores"], report["missing"]) == (78, 33)


def test_any_column_title_works_and_a_slip_in_another_column_does_not_matter(tmp_path, capsys):
    path = tmp_path / "t.csv"
    rows = [f"{score};{'oops' if score == 3 else 1}" for score in (1, 2, 3, 11, 12, 13, 21, 22, 23)]
    path.write_text("\n".join(["#Trust is high or low, then (x).;other", *rows]))
    report = json.loads(fuzzy(capsys, path, "--variable", "#Trust is high or low, then (x).", "--at", "12,0", "--json"))
    assert report["centres"] == pytest.approx([2, 12, 22], abs=0.01)
    assert report["distances_cm"] == pytest.approx([82.5], abs=0.2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--variable", "mas", "--at", 50], "one cluster"),
        (["--variable", "idv", "--at", 380], "380 is outside the range"),
        (["--variable", "wealth", "--at", 50], 'no column "wealth"'),
        (["--variable", "country", "--at", 50], "row 2.*not a number"),
        (["--variable", "idv", "--at", "nan"], "not a score"),
        (["--variable", "idv", "--at", 5, "--clusters", 9], "cannot have 9 clusters"),
    ],
)
def test_bad_input_gets_its_cause(shared_data, capsys, arguments, message):
    with pytest.raises(CommandError, match=message):
        fuzzy(capsys, shared_data / "culture/hofstede.csv", *arguments)

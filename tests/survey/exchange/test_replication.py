"""The package's scripts, and our exports read back, against what the dashboard shows."""

import csv
import io
import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from analysis.results.collected import collect
from analysis.stats import analyze
from survey.models import Origin
from survey.paper import paper_study
from survey.responses import set_excluded, store_respondents
from survey.simulation import Effects, simulate
from survey.studies import close, create_study, publish
from tests.survey.exchange.files import bring, download, rows_of
from tests.survey.studies import paper_set

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(researcher, make_picture):
    """The paper's study of two classes, with drop-outs and an exclusion for the scripts to leave out."""
    pictures = paper_set(
        lambda **labels: make_picture(author="A. Potter", licence="CC BY 4.0", **labels), ("vase", "lamp")
    )
    definition = paper_study([pictures], own_cultures=["European"]).definition
    study = create_study(owner=researcher, name="The paper", definition=definition)
    version = publish(study, by=researcher)
    people = simulate(version.layout, 40, seed=3, drop_outs=3, effects=Effects(means={("european", "E"): 0.8}))
    ids = store_respondents(version, people, origin=Origin.SIMULATED)
    counted = [pk for pk, person in zip(ids, people, strict=True) if person.complete]
    set_excluded(study, counted[:1], excluded=True, by=researcher)
    close(study, by=researcher)
    return study


def dashboard_numbers(document):
    """The dashboard's tables, keyed as the scripts' rows are."""
    numbers = {}

    def take(where, test, a, b, result, *names):
        numbers.update({(*where, test, a, b, name): result[name] for name in names if result.get(name) is not None})

    scenes = {question: {"all": strata} for question, strata in document["scenes"].items()}
    for section, questions in {"ratings": document["ratings"], "pairs": document["pairs"], "scenes": scenes}.items():
        cells = (
            ((section, question, object_class, stratum), cell)
            for question, classes in questions.items()
            for object_class, strata in classes.items()
            for stratum, cell in strata.items()
        )
        for where, cell in cells:
            take(where, "pearson", "E", "O2E", cell.pop("pearson", None) or {}, "r", "p")
            for group, result in cell.get("descriptives", cell).items():
                take(where, "descriptives", group, "", result, "n", "mean", "sd")
                take(where, "one_sample", group, "", result, "t", "df", "p")
            take(where, "anova", "", "", cell.get("anova", {}), "F", "df1", "df2", "p")
            take(where, "friedman", "", "", cell.get("friedman", {}), "chi2", "p")
            for test, names in {"tukey": "diff lwr upr p", "welch": "t df p", "paired": "t df p"}.items():
                for result in cell.get(test, ()):
                    take(where, test, result["a"], result["b"], result, *names.split())
    return numbers


def script_numbers(path):
    """With each of Tukey's and the mixed model's comparisons given both ways round."""
    numbers = {}
    for *where, test, a, b, name, value in list(csv.reader(io.StringIO(path.read_text())))[1:]:
        numbers[*where, test, a, b, name] = float(value)
        if test in ("tukey", "mixed_model"):
            sign = 1 if name in ("p", "se", "df") else -1
            numbers[*where, test, b, a, {"lwr": "upr", "upr": "lwr"}.get(name, name)] = sign * float(value)
    return numbers


def test_both_scripts_reproduce_the_dashboard(study, rscript, tmp_path):
    zipfile.ZipFile(io.BytesIO(download(study, "replication.zip"))).extractall(tmp_path)
    scripts = [
        subprocess.Popen(run, cwd=tmp_path) for run in ([rscript, "reproduce.R"], [sys.executable, "reproduce.py"])
    ]
    document = collect(study).inquiry.document()
    expected = dashboard_numbers(document)
    assert len(expected) > 2500
    mixed = {}
    for hypothesis, outcome in zip(study.draft.hypotheses, document["hypotheses"], strict=True):
        claim = hypothesis.primary
        if claim.kind in ("rated_higher", "wins_pairs"):
            where, groups = (claim.section, claim.question, "all", "all"), (claim.group, getattr(claim, "than", ""))
            expected[*where, "e_value", *groups, "log10_e"] = outcome["primary"]["safe"]["log10_e"]
        if claim.kind == "rated_higher":
            general = outcome["primary"]["general"]
            mixed |= {(*where, "mixed_model", *groups, name): general[name] for name in ("estimate", "se", "df")}

    assert [script.wait(300) for script in scripts] == [0, 0]
    for language in ("r", "python"):
        found = script_numbers(tmp_path / f"results-{language}.csv")
        assert {key: found.get(key) for key in expected} == pytest.approx(expected, rel=1e-6, abs=1e-6)
    found = script_numbers(tmp_path / "results-r.csv")
    assert mixed
    assert {key: found.get(key) for key in mixed} == pytest.approx(mixed, rel=1e-3)

    credits = rows_of((tmp_path / "pictures" / "credits.csv").read_bytes())
    assert {row["stimulus"] for row in credits} == {
        s.key for screen in study.current.layout.screens for s in screen.stimuli
    }
    assert {(row["author"], row["licence"]) for row in credits} == {("A. Potter", "CC BY 4.0")}
    assert Image.open(tmp_path / credits[0]["file"]).size == (64, 48)
    assert "SIMULATED" in (tmp_path / "README.txt").read_text()


def test_exports_give_the_same_results_when_imported_or_analysed(study, researcher, tmp_path):
    original = collect(study).inquiry.document(["repeated", "lmer"])
    for name in ("wide.csv", "long.csv", "responses.xlsx"):
        assert (
            collect(bring(researcher, download(study, name)).study).inquiry.document(["repeated", "lmer"]) == original
        )
    (tmp_path / "long.csv").write_bytes(download(study, "long.csv"))
    assert dashboard_numbers(analyze(tmp_path / "long.csv").document()) == pytest.approx(dashboard_numbers(original))


def test_the_simulated_file_imported_gives_the_papers_dashboard(researcher, shared_data):
    path = shared_data / "responses" / "simulated" / "simulated_392.csv"
    imported, analysed = (
        collect(bring(researcher, path.read_bytes()).study).inquiry.document(),
        analyze(path).document(),
    )
    assert imported["participants"]["strata"] == {"all": 392, "under30": 117, "30plus": 275}
    assert dashboard_numbers(imported) == pytest.approx(dashboard_numbers(analysed))
    evidence = [[each["primary"]["safe"]["log10_e"] for each in side["hypotheses"]] for side in (imported, analysed)]
    assert len(evidence[0]) == 4
    assert evidence[0] == pytest.approx(evidence[1])

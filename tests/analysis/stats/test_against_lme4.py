"""The mixed models behind answer 3, against R's lmerTest."""

import json
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.stats.answers import Answers, Item, Score
from analysis.stats.crossed import generalise, plain_model
from analysis.stats.simulation import Scenario, answers_for, simulate, simulate_values
from tests.analysis.stats.tables import CHOICE

RATINGS = "value ~ 0 + cell + (1|participant) + (1|participant:group) + (1|stimulus)"
PAIRS = "value ~ 0 + cell + (1|participant) + (1|stimulus)"
SCRIPT = """
suppressMessages({library(lmerTest); library(jsonlite)})
cat(toJSON(lapply(fromJSON(commandArgs(TRUE), simplifyDataFrame = FALSE), function(case) {
  d <- as.data.frame(case$data); d$cell <- factor(d$cell); d$participant <- factor(d$participant)
  formula <- if (nlevels(d$cell) == 1) sub("0 + cell", "1", case$formula, fixed = TRUE) else case$formula
  control <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhobeg = 0.05, rhoend = 1e-10))
  m <- suppressMessages(lmer(as.formula(formula), d, control = control))
  test <- contest1D(m, case$weights)
  list(estimate = test[[1]], se = test[[2]], df = test[[3]], reml = REMLcrit(m), singular = isSingular(m))
}), auto_unbox = TRUE, digits = 12))
"""


def cases():
    rng, base = np.random.default_rng(5), Scenario(people=60, pictures=5, effect=0.3, taste_sd=0.4, picture_sd=0.4)
    gaps = simulate_values(base, rng)
    gaps[rng.random(gaps.shape) < 0.25] = np.nan
    alike = simulate_values(replace(base, picture_sd=0), rng)
    # Dealing each person's ratings round the pictures in turn leaves less between pictures than noise would.
    alike = np.array([np.roll(np.sort(each, axis=1), person, axis=1) for person, each in enumerate(alike)])
    pairs = Scenario("pairs", 0.1, people=80, pictures=10, picture_sd=0.6, taste_sd=0.9)
    young = np.arange(60) < 22
    apart = np.where(young[:, None, None], simulate_values(base, rng), simulate_values(base, rng))
    return {
        "complete": (simulate(base, rng), RATINGS, None),
        "with gaps": (answers_for(base, gaps), RATINGS, None),
        "subsets": (simulate(replace(base, pictures=12, shown=3), rng), RATINGS, None),
        "no variance between pictures": (answers_for(base, alike), RATINGS, None),
        "pairs": (simulate(pairs, rng), PAIRS, None),
        "subsets of pairs": (simulate(replace(pairs, shown=4), rng), PAIRS, None),
        "group by stratum": (answers_for(base, apart), f"{RATINGS} + (0 + sign|stimulus)", (young, ~young)),
    }


CASES = cases()


@pytest.fixture(scope="module")
def from_r(rscript, tmp_path_factory):
    folder, document = tmp_path_factory.mktemp("lme4"), {}
    for name, (answers, formula, strata) in CASES.items():
        people, columns = np.nonzero(~np.isnan(answers.values))
        frame = pd.DataFrame({"participant": people, "stimulus": [f"s{c}" for c in columns]})
        frame["value"], frame["group"] = answers.values[people, columns], [answers.items[c].groups[0] for c in columns]
        frame["stratum"] = np.where(strata[0][people], "1", "2") if strata else "1"
        frame["sign"] = np.where(frame["stratum"] == "1", 1, -1)
        frame["cell"] = frame["stratum"] + frame["group"]
        weights = [1, -1, -1, 1][: frame["cell"].nunique()]
        document[name] = {"data": frame.to_dict("list"), "formula": formula, "weights": weights}
    (folder / "cases.json").write_text(json.dumps(document))
    (folder / "fit.R").write_text(SCRIPT)
    done = subprocess.run([rscript, "fit.R", "cases.json"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", CASES)
def test_the_richer_model_is_lmers(from_r, name):
    answers, _, strata = CASES[name]
    ours, theirs = generalise(answers, Score(answers.questions()[0], "A", "B"), strata), from_r[name]
    assert ours.fit.reml_criterion == pytest.approx(theirs["reml"], abs=1e-6)
    assert bool(ours.fit.vanished) == theirs["singular"]
    for key in ("estimate", "se", "df"):
        assert getattr(ours.contrast, key) == pytest.approx(theirs[key], rel=1e-4)


def test_a_singular_fit_says_so_in_words():
    answers = CASES["no variance between pictures"][0]
    model = plain_model(answers, answers.questions()[0])
    assert model.singular
    assert "between pictures" in model.note


def test_pictures_that_are_in_many_pairs_count_once_and_not_once_a_pair():
    rng = np.random.default_rng(0)
    logits = np.subtract.outer([1.0, 0.2, -0.3, 0.9], [0.5, -0.8, 0.1, -0.4]).ravel()
    values = (rng.logistic(size=(300, 16)) < logits).astype(float)

    def fit(name):
        items = [Item(CHOICE, name(a, b), ("A", "B")) for a in range(4) for b in range(4)]
        return generalise(Answers(items, values, {"A": "A", "B": "B"}), Score(CHOICE, "A", "B")).contrast

    shared, separate = fit(lambda a, b: (f"A{a}", f"B{b}")), fit(lambda a, b: (f"A{a}{b}", f"B{a}{b}"))
    # By hand: the mean of a two-way table of shares varies by (MS rows + MS columns - MS remainder) / 16.
    shares = values.mean(axis=0).reshape(4, 4)
    assert shared.se == pytest.approx(np.sqrt(sum(shares.mean(axis=axis).var(ddof=1) for axis in (0, 1)) / 4), rel=0.05)
    assert shared.se > 1.4 * separate.se
    assert shared.df < 7

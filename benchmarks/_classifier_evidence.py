"""The classifiers' figures in the docs: `python -m benchmarks._classifier_evidence paper`, `shuffled` or `size`."""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from analysis.classifiers.dataset import Dataset, prepare_dataset
from analysis.classifiers.experiment import Experiment, fit_model
from analysis.classifiers.findings import by_test
from analysis.classifiers.plan import make_plan
from analysis.classifiers.question import Question, Settings
from analysis.classifiers.report import LEARNERS, OWN, Report
from analysis.classifiers.scores import Truth
from analysis.classifiers.training import start_workers
from analysis.classifiers.verdict import reach_verdict
from benchmarks.timing import shared_data
from lab.tables import read_table

VERDICT_STEPS, PAPER_STEPS = 4, 8


def recipes(a: str, b: str, word: str) -> Dataset:
    question = Question("cuisine", (a, b), items="ingredients", contains=word)
    return prepare_dataset(read_table(shared_data("culture/whats_cooking.json.zip")), question)


def food_pictures(group: str = "") -> Dataset:
    question = Question(
        "Food classification", ("Western", "Asian"), target="Sweet vs savory", features=("FPC..B",), group=group
    )
    return prepare_dataset(read_table(shared_data("culture/crocufid.csv")), question)


def figures_of(report: Report) -> dict[str, float]:
    assert report.verdict
    figures = {"gap": report.verdict.gap.value, "gap, low end": report.verdict.gap.low}
    for result in report.results:
        for score in result.scores:
            name, confusion = f"{result.learner}, {result.name}, on {score.tested_on}", score.confusion
            figures[f"{name}: AUC"] = score.auc.value
            figures[f"{name}: balanced accuracy"] = score.balanced_accuracy
            figures[f"{name}: recall of no"] = confusion.true_no / (confusion.true_no + confusion.false_yes)
    for each in report.comparisons:
        figures[f"{each.learner}, {each.contrast}, on {each.tested_on}"] = each.difference.value
    return figures


def paper() -> None:
    for title, dataset, seeds, steps in (
        ("Thai and Cajun-Creole, sugar", recipes("thai", "cajun_creole", "sugar"), 3, PAPER_STEPS),
        ("Indian and Italian, sugar", recipes("indian", "italian", "sugar"), 3, VERDICT_STEPS),
        ("Thai and Cajun-Creole, peanut", recipes("thai", "cajun_creole", "peanut"), 2, VERDICT_STEPS),
        ("CROCUFID", food_pictures(), 10, VERDICT_STEPS),
        ("CROCUFID, grouped by dish", food_pictures("Description"), 10, VERDICT_STEPS),
    ):
        runs, fired = defaultdict(list), 0
        for seed in range(seeds):
            *_, report = islice(Experiment(make_plan(dataset, Settings(seed=seed))).run(), steps)
            fired += report.verdict is not None and report.verdict.finding == "gap"
            for name, value in figures_of(report).items():
                runs[name].append(value)
        print(f"\n{title}: a gap in {fired} of {seeds} seeds. Mean (least, most):")
        for name, values in runs.items():
            print(f"  {name}: {np.mean(values):.3f} ({min(values):.3f}, {max(values):.3f})", flush=True)


def count_gaps(dataset: Dataset, settings: Settings, *, rows: int, shuffle: bool, reshuffles: int) -> tuple[int, int]:
    """Whether one run on `rows` rows finds a gap, and in how many more shuffles of its test rows' cultures it does."""
    random = np.random.default_rng([settings.seed, 7])
    kept = random.permutation(np.flatnonzero(dataset.culture < 2))[:rows]
    drawn = replace(
        dataset,
        features=dataset.features.take(kept),
        target=dataset.target[kept],
        groups=dataset.groups[kept],
        rows=dataset.rows[kept],
        culture=random.permutation(dataset.culture[kept]) if shuffle else dataset.culture[kept],
    )
    plan = make_plan(drawn, settings)
    with start_workers() as workers:
        fits = [[fit_model(plan, learner, model, workers) for model in OWN] for learner in LEARNERS]
    tested = np.concatenate(plan.split.test)

    def fires(order: np.ndarray) -> bool:
        sides = by_test(plan, order)
        tests = [Truth(drawn.target[tested[side]], drawn.groups[tested[side]]) for side in sides]
        scores = [[[fit.scores[side] for side in sides] for fit in learner] for learner in fits]
        return reach_verdict(scores, tests, drawn.cultures).finding == "gap"

    def within_classes() -> np.ndarray:
        order = np.arange(len(tested))
        for answer in (False, True):
            order[drawn.target[tested] == answer] = random.permutation(order[drawn.target[tested] == answer])
        return order

    return fires(np.arange(len(tested))), sum(fires(within_classes()) for _ in range(reshuffles))


def shuffled() -> None:
    """Forests have 100 trees here. The test does not depend on how good the models are."""
    sugar, dishes = recipes("thai", "cajun_creole", "sugar"), food_pictures("Description")
    for title, dataset, rows, runs, reshuffles in (
        ("Thai and Cajun-Creole, all rows", sugar, 3_085, 5, 400),
        ("Thai and Cajun-Creole, 450 rows", sugar, 450, 80, 25),
        ("CROCUFID, grouped by dish", dishes, 498, 80, 25),
        ("CROCUFID, grouped by dish, 220 rows", dishes, 220, 80, 25),
    ):
        first, more = np.sum(
            [
                count_gaps(dataset, Settings(seed=seed, trees=100), rows=rows, shuffle=True, reshuffles=reshuffles)
                for seed in range(runs)
            ],
            axis=0,
        )
        print(f"{title}: {first} of {runs} runs; {more} of {runs * reshuffles} further shuffles", flush=True)
    found = sum(
        count_gaps(sugar, Settings(seed=seed, trees=100, train_rows=300), rows=3_085, shuffle=False, reshuffles=0)[0]
        for seed in range(20)
    )
    print(f"Thai and Cajun-Creole with their true labels, 300 training rows: {found} of 20 runs")


def write_tenfold(path: Path) -> None:
    """Each recipe ten times, with one ingredient swapped for another of its cuisine, so that few are duplicates."""
    with zipfile.ZipFile(shared_data("culture/whats_cooking.json.zip")) as archive:
        records, random, pantries = json.loads(archive.read("train.json")), Random(0), defaultdict(list)
    for record in records:
        pantries[record["cuisine"]] += record["ingredients"]
    with path.open("w") as file:
        for number in range(10 * len(records)):
            cuisine, items = (records[number // 10][key] for key in ("cuisine", "ingredients"))
            items = [*random.sample(items, len(items) - 1), random.choice(pantries[cuisine])]
            print(json.dumps({"id": number, "cuisine": cuisine, "ingredients": items}), file=file)


def time_command(path: Path) -> None:
    question = "--culture cuisine --cultures thai cajun_creole --items ingredients --contains sugar --json"
    command, started = [sys.executable, "-m", "brushstroke", "classify", str(path), *question.split()], time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        moments = [time.monotonic() - started for _ in process.stderr or ()]  # a line for each model
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(
        f"{path.name}: first model {moments[0]:.1f} s, verdict {moments[VERDICT_STEPS - 1]:.1f} s, complete "
        f"{time.monotonic() - started:.1f} s, CPU {usage.ru_utime + usage.ru_stime:.0f} s, "
        f"{usage.ru_maxrss / 1024:.0f} MB",
        flush=True,
    )


def size() -> None:
    time_command(shared_data("culture/whats_cooking.json.zip"))
    with tempfile.TemporaryDirectory() as folder:
        write_tenfold(path := Path(folder) / "tenfold.jsonl")
        time_command(path)


if __name__ == "__main__":
    {"paper": paper, "shuffled": shuffled, "size": size}[sys.argv[1]]()

import sys
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from analysis.classifiers.files import FORMATS, parse_report, write_report
from analysis.classifiers.question import Question, Settings, Tuning
from analysis.classifiers.report import LEARNERS
from analysis.classifiers.summary import describe
from lab.commands import LabCommand
from lab.errors import InputError


class Command(LabCommand):
    help = "Report whether culture changes what a classifier learns from a table."
    has_json = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", metavar="FILE", help="CSV, Excel or JSON, zipped or not")
        add("--culture", required=True, metavar="COLUMN", help="the column that names each row's culture")
        add("--cultures", required=True, nargs=2, metavar=("A", "B"), help="the two to compare")
        add("--target", default="", metavar="COLUMN", help="the yes/no column to predict")
        add("--yes", nargs="+", default=(), metavar="VALUE", help="the target's values that count as yes")
        add("--items", default="", metavar="COLUMN", help="in place of --target: a list column, such as ingredients")
        add(
            "--contains", default="", metavar="WORD", help="yes if an item has this word; *WORD* finds it inside others"
        )
        add("--features", nargs="+", default=(), metavar="COLUMN", help="or FIRST..LAST (default: all that suit)")
        add("--group", default="", metavar="COLUMN", help="rows that share its value stay on one side of every split")
        add("--seed", type=int, default=Settings.seed, help="(default: %(default)s)")
        add("--train-rows", type=int, default=Settings.train_rows, metavar="N", help="at most (default: %(default)s)")
        add("--trees", type=int, default=Settings.trees, metavar="N", help="in a forest (default: %(default)s)")
        add(
            "--forest-tuning",
            choices=get_args(Tuning),
            default=Settings.forest_tuning,
            help="folds is the paper's 10-fold search, and about 30 times slower (default: %(default)s)",
        )
        add("--keep-giveaways", action="store_true", help="name features that give the target away, but keep them")
        add("--encoding", help="of a text file, if it is detected wrongly")
        add("--sheet", help="of a workbook")
        add("--out", type=Path, metavar="FILE", help="also save the report, as .xlsx, .json or (the scores) .csv")

    def run(self, **options: Any) -> Any:
        from tqdm import tqdm

        from analysis.classifiers.dataset import prepare_dataset
        from analysis.classifiers.plan import make_plan
        from lab.tables import read_table

        question, settings, out = Question.pick(options), Settings.pick(options), options["out"]
        if out:
            _check_destination(out, Path(options["file"]))
        expected = list(filter(None, question.roles))
        table = read_table(options["file"], encoding=options["encoding"], sheet=options["sheet"], expect=expected)
        plan = make_plan(prepare_dataset(table, question), settings)

        # Only now, so that a mistake in the question is told without waiting for scikit-learn to load.
        from analysis.classifiers.experiment import Experiment

        experiment = Experiment(plan)
        with tqdm(total=1.0, bar_format="{percentage:3.0f}% |{bar:20}| {remaining} left  {desc}", disable=None) as bar:
            bar.set_description_str(experiment.next_step())
            for report in experiment.run():
                latest = next(each for each in report.results if (each.learner, each.model) == [*experiment.fits][-1])
                scores = ", ".join(f"{score.auc.value:.3f} on {score.tested_on}" for score in latest.scores)
                bar.write(f"{LEARNERS[latest.learner]}, {latest.name}: AUC {scores}", file=sys.stderr)
                bar.set_description_str(experiment.next_step(), refresh=False)
                bar.update(experiment.share_done() - bar.n)
        if out:
            out.write_bytes(write_report(report, out.suffix[1:].lower()))
        return asdict(report)

    def describe(self, report: Any) -> str:
        return describe(parse_report(report))


def _check_destination(out: Path, table: Path) -> None:
    if out.suffix[1:].lower() not in FORMATS:
        raise InputError(f"{out} must end in .xlsx, .json or .csv.")
    if not out.parent.is_dir():
        raise InputError(f"The folder {out.parent} does not exist. Make it, or save elsewhere.")
    if out.resolve() == table.resolve():
        raise InputError(f"The report would replace the table {table}. Give --out another name.")

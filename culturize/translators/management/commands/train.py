import os
import time
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from tqdm import tqdm

from culturize.engine.settings import ENGINES, Settings, check_count
from culturize.translators.wording import describe_evaluation
from lab.commands import LabCommand
from lab.errors import InputError

if TYPE_CHECKING:
    from culturize.engine.examples import Preparation
    from culturize.engine.training import Training

SAVE_EVERY = 120  # seconds


class Command(LabCommand):
    help = "Train a translator between two folders of pictures"
    has_json = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("dir_a", metavar="DIR_A", type=Path)
        add("dir_b", metavar="DIR_B", type=Path)
        add("--out", metavar="MODEL", type=Path, required=True, help="the model file; MODEL.run/ gets the run's state")
        add(
            "--engine",
            choices=ENGINES,
            default="quick",
            help="quick repaints surfaces; classic is the paper's CycleGAN",
        )
        add(
            "--minutes",
            metavar="M",
            type=float,
            help="of training (default for quick: until it stops improving, at most 10)",
        )
        add("--steps", metavar="N", type=int, help="of training (default for classic: 200 epochs)")
        add("--size", metavar="PX", type=int, help="the working size (default: 192 for quick, 256 for classic)")
        add("--held-out", metavar="SHARE", type=float, default=0.1, help="kept for scoring (default: 0.1)")
        add("--seed", type=int, default=0)
        add("--whole-pictures", action="store_true", help="for quick: repaint all of each picture, as for carpets")
        for side in "ab":
            add(
                f"--extra-{side}",
                metavar="DIR",
                type=Path,
                action="append",
                default=[],
                help="more pictures, never held out",
            )
        add("--names", nargs=2, metavar=("A", "B"), help="of the two cultures (default: the folders' names)")
        add("--credit", default="", help="for the training pictures; kept in the model file")
        add("--encoding", help="of the manifests, if it is not found correctly")
        add(
            "--resume",
            action="store_true",
            help="go on with MODEL's run; with --minutes or --steps, for that much more",
        )

    def run(self, **options: Any) -> dict[str, Any]:
        out: Path = options["out"]
        folder = out.with_name(f"{out.name}.run")
        if out.is_dir():
            raise InputError(f"{out} is a folder. Give --out a file name, such as {out / 'model.safetensors'}.")
        started = time.monotonic()
        preparation, training = self._resume(folder, options) if options["resume"] else self._begin(folder, options)
        preparing = time.monotonic() - started
        for reason in preparation.left_out[:10]:
            self.stderr.write(f"Left out: {reason}")
        self._train(training, out, folder)
        self.stderr.write("Scoring held-out pictures")
        model = training.finish()
        _write(out, lambda file: file.write(model.to_bytes()))
        record = training.record
        return {
            "model": str(out),
            "names": training.names,
            "engine": training.settings.engine,
            "settings": asdict(training.settings),
            "hardware": str(training.hardware),
            "steps": record.step,
            "best_step": record.best_step,
            "seconds": record.seconds,
            "seconds_preparing": preparing,
            "seconds_per_step": record.seconds_per_step,
            "held_out": [[example.name for example in split.held_out] for split in training.splits],
            "left_out": preparation.left_out,
            "checks": record.checks,
            "evaluation": model.card.evaluation,
        }

    def describe(self, report: dict[str, Any]) -> str:
        lines = [
            f"Wrote {report['model']}: the best checkpoint, from step {report['best_step']:,} of {report['steps']:,} "
            f"({report['seconds_per_step']:.3g} s a step on {report['hardware']})."
        ]
        for step, scores in zip((1, -1), report["evaluation"], strict=True):
            lines += ["", " → ".join(report["names"][::step]), *(f"  {line}" for line in describe_evaluation(scores))]
        return "\n".join(lines)

    def _begin(self, folder: Path, options: dict[str, Any]) -> tuple["Preparation", "Training"]:
        from culturize.engine.sources import read_set

        settings = Settings(**{name: options[name] for name in asdict(Settings())})
        folders = [options["dir_a"], options["dir_b"]]
        if folders[0].resolve() == folders[1].resolve():
            raise InputError("DIR_A and DIR_B are the same folder. Give one folder for each culture.")
        sets = [read_set(options[f"dir_{side}"], options[f"extra_{side}"], options["encoding"]) for side in "ab"]
        for path, sources in zip(folders, sets, strict=True):
            check_count(str(path), len(sources), settings)
        folder.mkdir(parents=True, exist_ok=True)

        from culturize.engine import saving
        from culturize.engine.examples import Preparation
        from culturize.engine.training import Training, check_requirements

        check_requirements(settings)
        preparation = Preparation()
        with tqdm(desc="Preparing", unit=" pictures") as bar:
            for _, bar.total in preparation.advance(sets, settings):
                bar.update()
        first, second = options["names"] or (path.resolve().name for path in folders)
        training = Training(preparation.examples, (first, second), settings, options["credit"])
        for earlier in (*folder.glob("state"), *folder.glob("grid-*.jpg")):
            earlier.unlink()
        _write(folder / "pictures", partial(saving.save_preparation, preparation))
        return preparation, training

    def _resume(self, folder: Path, options: dict[str, Any]) -> tuple["Preparation", "Training"]:
        if not (folder / "state").is_file():
            raise InputError(f"There is no run to resume in {folder}. Leave out --resume to start one.")
        from culturize.engine import saving

        with (folder / "pictures").open("rb") as pictures, (folder / "state").open("rb") as state:
            preparation = saving.load_preparation(pictures)
            training = saving.load_training(state, preparation)
        if options["minutes"] is not None or options["steps"] is not None:
            training.extend(minutes=options["minutes"], steps=options["steps"])
        return preparation, training

    def _train(self, training: "Training", out: Path, folder: Path) -> None:
        from culturize.engine import saving

        def save(check: bool) -> float:
            if check:
                training.check().save(folder / f"grid-{training.record.step:06}.jpg", quality=90)
                _write(out, lambda file: file.write(training.best or b""))
            _write(folder / "state", partial(saving.save_training, training))
            return time.monotonic()

        saved_at = time.monotonic()
        with tqdm(total=1.0, desc="Training", bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}") as bar:
            while training.progress < 1:
                training.step()
                bar.set_postfix_str(f"step {training.record.step:,}", refresh=False)
                bar.update(training.progress - bar.n)
                if training.check_is_due or time.monotonic() - saved_at > SAVE_EVERY:
                    saved_at = save(training.check_is_due)
        if not training.is_checked:
            save(check=True)


def _write(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    """The earlier file stays whole until the new one is on disk."""
    draft = path.with_name(f"{path.name}.partial")
    with draft.open("wb") as file:
        write(file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)

"""The training loop of both engines."""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from culturize.engine import evaluation
from culturize.engine.card import Card, Role
from culturize.engine.classic.trainee import ClassicTrainee
from culturize.engine.cutouts import Cutout
from culturize.engine.examples import Example
from culturize.engine.hardware import Hardware
from culturize.engine.quick.critic import BACKBONE
from culturize.engine.quick.painter import QuickPainter
from culturize.engine.quick.trainee import QuickTrainee
from culturize.engine.settings import CLASSIC_EPOCHS, QUICK_MINUTES, Settings
from culturize.engine.splitting import split_set
from culturize.engine.translator import Painter, Translator
from lab.errors import InputError
from lab.pictures.features import NETWORK
from lab.pictures.weights import model_folder

CHECKS = 8  # in a run, if they are no closer and no farther apart than this:
FEWEST_STEPS_BETWEEN_CHECKS, MOST_SECONDS_BETWEEN_CHECKS = 40, 1800
PATIENCE, LEAST_GAIN = 2, 0.01  # Given no budget, quick ends once so many checks in a row have gained less merit.
LOSS_POINTS = 400
GRID_COLUMNS, GRID_CELL = 6, 224


class Trainee(Protocol):
    networks: nn.Module
    optimisers: list[torch.optim.Adam]

    def step(self, seed: int, step: int) -> dict[str, Tensor]:
        """Draws its pictures from the seed and the step alone, so a resumed run has no random state to restore."""

    def painter(self, side: int) -> Painter: ...


@dataclass
class Record:
    """How a run has gone. Plain data, which pages show and checkpoints hold."""

    step: int = 0
    seconds: float = 0.0  # on steps and checks
    seconds_per_step: float = 0.0  # the mean, without the first step, which warms up
    #: The step and the second at which the present budget began. Training further begins another.
    since: tuple[int, float] = (0, 0.0)
    losses: list[dict[str, float]] = field(default_factory=list)
    checks: list[dict[str, Any]] = field(default_factory=list)
    best_step: int = 0


class Training:
    def __init__(
        self, examples: Sequence[Example], names: tuple[str, str], settings: Settings, credit: str = ""
    ) -> None:
        self.names, self.settings, self.credit, self.hardware = names, settings, credit, Hardware.best()
        self.splits = [split_set(names[side], [e for e in examples if e.side == side], settings) for side in (0, 1)]
        self.record = Record()
        self.best: bytes | None = None
        sets = [(example.cutout for example in split.train) for split in self.splits]
        with explaining_memory(settings), torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            engine = QuickTrainee if settings.engine == "quick" else ClassicTrainee
            self.trainee: Trainee = engine(sets, settings.side, self.hardware)

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        minutes, steps = self.settings.minutes, self.settings.steps
        if minutes is None and steps is None:
            if self.settings.engine == "quick" and self._has_settled:
                return 1.0
            epoch = max(len(split.train) for split in self.splits)
            minutes, steps = (
                (QUICK_MINUTES, None) if self.settings.engine == "quick" else (None, CLASSIC_EPOCHS * epoch)
            )
        first_step, first_second = self.record.since
        by_steps = (self.record.step - first_step) / (steps or math.inf)
        return min(1.0, max(by_steps, (self.record.seconds - first_second) / 60 / (minutes or math.inf)))

    @property
    def _has_settled(self) -> bool:
        merits = [check["merit"] for check in self.record.checks if check["step"] > self.record.since[0]]
        return len(merits) > PATIENCE and max(merits[-PATIENCE:]) < max(merits[:-PATIENCE]) + LEAST_GAIN

    @property
    def seconds_left(self) -> float | None:
        spent = self.record.seconds - self.record.since[1]
        return spent * (1 - self.progress) / self.progress if self.progress else None

    @property
    def check_is_due(self) -> bool:
        last = self.record.checks[-1] if self.record.checks else {"step": 0, "seconds": 0.0}
        waited, steps = self.record.seconds - last["seconds"], self.record.step - last["step"]
        interval = (self.record.seconds - self.record.since[1] + (self.seconds_left or 0)) / CHECKS
        return self.progress < 0.96 and (
            waited >= MOST_SECONDS_BETWEEN_CHECKS or (waited >= interval and steps >= FEWEST_STEPS_BETWEEN_CHECKS)
        )

    @property
    def is_checked(self) -> bool:
        return bool(self.record.checks) and self.record.checks[-1]["step"] == self.record.step

    def extend(self, *, minutes: float | None, steps: int | None) -> None:
        """Gives the run a new budget, from where it stands."""
        self.settings = replace(self.settings, minutes=minutes, steps=steps)
        self.record.since = (self.record.step, self.record.seconds)

    def step(self) -> None:
        started = time.monotonic()
        for optimiser in self.trainee.optimisers:
            optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * rate_factor(self.progress)
        with explaining_memory(self.settings):
            found = self.trainee.step(self.settings.seed, self.record.step)
        losses = dict(zip(found, torch.stack(list(found.values())).tolist(), strict=True))
        if not all(map(math.isfinite, losses.values())):
            raise self._diverged()
        self.record.step += 1
        self.record.seconds += (elapsed := time.monotonic() - started)
        self.record.seconds_per_step += (elapsed - self.record.seconds_per_step) / max(1, self.record.step - 1)
        self._note(losses)

    def check(self) -> Image.Image:
        """Scores the networks as they stand and keeps them if they are the best yet. Returns the sample grid."""
        started, record = time.monotonic(), self.record
        if not all(parameter.isfinite().all() for parameter in self.trainee.networks.parameters()):
            raise self._diverged()
        painters = {side: self.trainee.painter(side) for side in (0, 1)}
        sources = [[example.cutout for example in evaluation.checked(split)] for split in self.splits]
        painted = [[painters[side](cutout) for cutout in sources[side]] for side in (0, 1)]
        result = evaluation.check(painted, self.splits)
        if all(result.merit > earlier["merit"] for earlier in record.checks):
            record.best_step, self.best = record.step, Translator(self._card(painters), painters).to_bytes()
        record.seconds += time.monotonic() - started
        record.checks.append({"step": record.step, "seconds": record.seconds, "merit": result.merit, **asdict(result)})
        return _grid([sources[0], painted[0], sources[1], painted[1]])

    def finish(self, tick: Callable[[], None] = lambda: None) -> Translator:
        """The best checkpoint, with its scores on the held-out pictures. `check` must have been called."""
        best = Translator.load(self.best or b"")
        scores = [
            asdict(evaluation.evaluate(best.painters[side], self.splits[side], self.splits[1 - side], tick))
            for side in (0, 1)
        ]
        return replace(best, card=replace(best.card, evaluation=scores))

    def state(self) -> dict[str, Any]:
        return {
            "names": self.names,
            "settings": asdict(self.settings),
            "credit": self.credit,
            "record": asdict(self.record),
            "best": self.best,
            "networks": self.trainee.networks.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.trainee.optimisers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.record, self.best = Record(**state["record"]), state["best"]
        self.trainee.networks.load_state_dict(state["networks"])
        for optimiser, saved in zip(self.trainee.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    def roles(self, side: int) -> dict[str, Role]:
        split = self.splits[side]
        return {**{e.name: "train" for e in split.train}, **{e.name: "held out" for e in split.held_out}}

    def _card(self, painters: dict[int, Painter]) -> Card:
        first, second = (
            [swatch.credit for swatch in painter.swatches] if isinstance(painter, QuickPainter) else []
            for painter in painters.values()
        )
        return Card(
            engine=self.settings.engine,
            names=self.names,
            size=self.settings.side,
            outlines=self.settings.outlines,
            credit=self.credit,
            lenders=(first, second),
            settings=self.settings,
            step=self.record.step,
            pictures=(self.roles(0), self.roles(1)),
        )

    def _note(self, losses: dict[str, float]) -> None:
        """Each point is a mean over a stretch of steps that grows with the run, so the record stays small."""
        points, step = self.record.losses, self.record.step
        count = step - points[-2]["step"] if len(points) > 1 else math.inf
        if count > 1 + step // (LOSS_POINTS // 8):
            points.append({"step": step, **losses})
        else:
            means = {name: points[-1][name] + (loss - points[-1][name]) / count for name, loss in losses.items()}
            points[-1] = {"step": step, **means}

    def _diverged(self) -> InputError:
        kept = f" The best checkpoint, from step {self.record.best_step}, is kept." if self.best else ""
        return InputError(
            f"Training diverged at step {self.record.step + 1}: its numbers are no longer finite.{kept} "
            "Start again with another seed, and remove blank pictures from the sets."
        )


def rate_factor(progress: float) -> float:
    """The authors' schedule, with the budget as their 200 epochs: constant for half of it, then falling linearly."""
    epoch = math.floor(progress * CLASSIC_EPOCHS + 1e-9) + 1
    return 1 - max(0, epoch - CLASSIC_EPOCHS // 2) / (CLASSIC_EPOCHS // 2 + 1)


def check_requirements(settings: Settings) -> None:
    """Fetches the pretrained networks first, so that a missing one is named before any time is spent."""
    networks = [NETWORK, evaluation.INCEPTION, *([BACKBONE] if settings.engine == "quick" else [])]
    try:
        for network in networks:
            model_folder(network)
    except InputError as error:
        raise InputError(f"{error} Training needs all of these: {', '.join(networks)}.") from error
    if settings.engine == "classic" and Hardware.best().device.type == "cpu" and hasattr(os, "sysconf"):
        # Linux ends a process that takes too much, leaving it no chance to explain.
        needed = 1.5e9 + 1e9 * (settings.side / 256) ** 2
        if needed > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
            raise _out_of_memory(settings)


@contextmanager
def explaining_memory(settings: Settings) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError) or "out of memory" in str(error) or "allocate memory" in str(error):
            raise _out_of_memory(settings) from error
        raise


def _out_of_memory(settings: Settings) -> InputError:
    other = ", or the quick engine" if settings.engine == "classic" else ""
    return InputError(f"There is not enough memory to train at {settings.side} px. Choose a smaller size{other}.")


def _grid(rows: Sequence[Sequence[Cutout]]) -> Image.Image:
    columns = min(GRID_COLUMNS, *map(len, rows))
    return Image.fromarray(np.vstack([np.hstack([c.on_grey(GRID_CELL) for c in row[:columns]]) for row in rows]))

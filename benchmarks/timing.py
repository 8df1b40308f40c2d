"""Times two implementations of one job side by side."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


class Unavailable(Exception):
    """The benchmark cannot run here. The message says what it needs."""


@dataclass(frozen=True)
class Comparison:
    name: str
    ours: float
    baseline: float
    #: A rate ends in "/s", and more is better. In any other unit, less is.
    unit: str
    #: Further figures, and how the baseline was scaled if it was.
    notes: dict[str, Any] = field(default_factory=dict)

    @property
    def ratio(self) -> float:
        """Above 1 when we are ahead."""
        return self.ours / self.baseline if self.unit.endswith("/s") else self.baseline / self.ours


def shared_data(relative: str) -> Path:
    if not (path := SHARED_DATA / relative).exists():
        raise Unavailable(f"It needs ../shared/data/{relative}.")
    return path


def interleave(
    name: str,
    ours: Callable[[], Any],
    baseline: Callable[[], Any],
    *,
    same: Callable[[Any, Any], bool],
    rounds: int = 5,
    warm_up: bool = True,
) -> Comparison:
    """Median seconds a call. The two take turns to go first, and `same` must accept their answers in every round."""
    sides = [ours, baseline]
    if warm_up:
        for side in sides:
            side()
    seconds: list[list[float]] = [[], []]
    for turn in range(rounds):
        answers: list[Any] = [None, None]
        for index in (turn % 2, 1 - turn % 2):
            started = time.perf_counter()
            answers[index] = sides[index]()
            seconds[index].append(time.perf_counter() - started)
        if not same(*answers):
            raise AssertionError(f"{name}: Brushstroke and the baseline gave different answers.")
    return Comparison(name, statistics.median(seconds[0]), statistics.median(seconds[1]), "s")

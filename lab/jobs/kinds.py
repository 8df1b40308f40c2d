"""The kinds of job. An app declares its own in a module named `jobs`, which every process imports."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum


class Queue(StrEnum):
    DEFAULT = "default"
    #: A click or one picture, for which someone is waiting.
    INTERACTIVE = "interactive"
    #: Training, at low priority. It runs on the CPU where there is no GPU.
    GPU = "gpu"


@dataclass(frozen=True)
class JobKind:
    #: Stored in job rows, so it must never change.
    name: str
    queue: Queue | str
    #: The dotted path of a function that takes a `Run`. Only workers import it, so it may use torch.
    handler: str

    def __post_init__(self) -> None:
        KINDS[self.name] = self


KINDS: dict[str, JobKind] = {}
CHORES: list[Callable[[], object]] = []


def chore(function: Callable[[], object]) -> Callable[[], object]:
    """Has `serve` call a quick, repeatable function about once a minute."""
    CHORES.append(function)
    return function

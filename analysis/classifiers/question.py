"""What the researcher asks of a table, and how hard to work on the answer."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from lab.errors import InputError

MIN_PER_CLASS = 15  # in each culture: ten to train on, one for each fold, and five to test on
MIN_TRAIN_ROWS = 20
MAX_TRAIN_ROWS = 3_000
MAX_TEST_ROWS = 5_000  # more would not move an AUC's second decimal
MAX_ROWS = 500_000
MAX_FEATURES = 50_000
MAX_NUMBERS = 20_000_000  # rows times numeric columns
MAX_TREES = 5_000

Tuning = Literal["out-of-bag", "folds"]


@dataclass(frozen=True)
class Choices:
    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """From a form, a request, a command's options or stored JSON, any of which may hold more or less."""
        given = {field.name: values[field.name] for field in fields(cls) if field.name in values}
        return cls(**{name: tuple(value) if isinstance(value, list) else value for name, value in given.items()})


@dataclass(frozen=True)
class Question(Choices):
    """The target is either the column `target`, or whether the list column `items` holds the word `contains`."""

    culture: str
    cultures: tuple[str, str]
    target: str = ""
    yes: tuple[str, ...] = ()  # the target's values that count as yes; needed when it has more than two
    items: str = ""
    contains: str = ""
    features: tuple[str, ...] = ()  # by default, every other column that is neither an identifier nor free text
    group: str = ""

    def __post_init__(self) -> None:
        if bool(self.target) == bool(self.items or self.contains):
            raise InputError("Name one thing to predict: a target column, or a list column and a word to find in it.")
        if not self.target and not (self.items and self.contains.strip(" *")):
            raise InputError("A target made from a list needs both the list column and the word to find in it.")
        if self.yes and not self.target:
            raise InputError("Values that count as yes belong to a target column. Name the column, or leave them out.")

    @property
    def roles(self) -> tuple[str, str, str]:
        """The columns of the culture, the target and the group."""
        return self.culture, self.target or self.items, self.group


@dataclass(frozen=True)
class Settings(Choices):
    seed: int = 0
    train_rows: int = 1_000  # at most; a culture always keeps a third of its rows for testing
    trees: int = 1_000
    forest_tuning: Tuning = "out-of-bag"
    keep_giveaways: bool = False

    def __post_init__(self) -> None:
        for name, value, low, high in (
            ("seed", self.seed, 0, 2**31 - 1),
            ("number of training rows", self.train_rows, MIN_TRAIN_ROWS, MAX_TRAIN_ROWS),
            ("number of trees", self.trees, 10, MAX_TREES),
        ):
            if not low <= value <= high:
                raise InputError(f"The {name} is {value:,}. Choose one from {low:,} to {high:,}.")

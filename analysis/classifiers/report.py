"""The report: plain data, cheap to import, and the same in the page, the API, the command and a saved file."""

from dataclasses import dataclass
from typing import Literal

from analysis.classifiers.question import Question, Settings

FORMAT_VERSION = 1

Learner = Literal["svm", "forest"]
Model = Literal["a", "b", "both", "both_with_culture", "a_borrowing", "b_borrowing"]
Finding = Literal["gap", "none", "unclear", "unlearned"]
Contrast = Literal["own_vs_foreign", "own_vs_both", "knowing_culture", "borrowing"]

LEARNERS: dict[Learner, str] = {"forest": "Random forest", "svm": "SVM"}
OWN: tuple[Model, Model] = ("a", "b")
BORROWING: tuple[Model, Model] = ("a_borrowing", "b_borrowing")


def name_models(cultures: tuple[str, ...]) -> dict[Model, str]:
    a, b = cultures[:2]
    return {
        "a": f"{a} only",
        "b": f"{b} only",
        "both": "Both, without the culture",
        "both_with_culture": "Both, with the culture",
        "a_borrowing": f"{a}, borrowing from {b}",
        "b_borrowing": f"{b}, borrowing from {a}",
    }


@dataclass(frozen=True)
class Estimate:
    """A value, its 95% interval, and a two-sided p against no difference (for an AUC, against chance)."""

    value: float
    low: float
    high: float
    p: float


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    headline: str
    explanation: str
    gap: Estimate  # own-culture AUC minus foreign AUC, the mean over both test sets and both learners
    own_auc: float
    foreign_auc: float


@dataclass(frozen=True)
class CultureRows:
    culture: str
    rows: int
    yes: int
    train: int
    test: int


@dataclass(frozen=True)
class Giveaway:
    feature: str
    reason: str
    removed: bool


@dataclass(frozen=True)
class Data:
    """What the models were given, and everything that was done to the table on the way."""

    source: str
    target: str
    cultures: list[CultureRows]
    columns: list[str]
    features: int
    removed_items: list[str]
    giveaways: list[Giveaway]
    notes: list[str]


@dataclass(frozen=True)
class Confusion:
    true_no: int
    false_yes: int
    false_no: int
    true_yes: int


@dataclass(frozen=True)
class Score:
    tested_on: str
    auc: Estimate
    balanced_accuracy: float
    confusion: Confusion
    false_yes_rate: list[float]  # with the next, the ROC curve
    true_yes_rate: list[float]


@dataclass(frozen=True)
class Result:
    learner: Learner
    model: Model
    name: str
    train_rows: int
    chosen: dict[str, float]
    tuning_auc: float
    scores: list[Score]  # on each culture's test set

    @property
    def tuned_to(self) -> str:
        return ", ".join(f"{name} {value:.3g}" for name, value in self.chosen.items())


@dataclass(frozen=True)
class Comparison:
    """The first model's AUC minus the second's, on one test set."""

    contrast: Contrast
    learner: Learner
    tested_on: str
    difference: Estimate


@dataclass(frozen=True)
class Difference:
    """A feature in each culture: its signed share of the forest's importance, and its correlation with the target."""

    feature: str
    importance: list[float]
    correlation: list[float | None]  # None where the feature never varies


@dataclass(frozen=True)
class Mistake:
    """A test row that its own culture's forest gets right and the other culture's gets wrong."""

    row: int  # its position in the table, from 0
    culture: str
    answer: bool


@dataclass(frozen=True)
class Transfer:
    cultures: list[str]
    auc: list[list[float]]  # [trained on][tested on]
    train_rows: int
    left_out: list[str]


@dataclass(frozen=True)
class Report:
    format_version: int
    complete: bool
    question: Question
    settings: Settings
    data: Data
    verdict: Verdict | None
    results: list[Result]
    comparisons: list[Comparison]
    differences: list[Difference]
    mistakes: list[Mistake]
    transfer: Transfer | None

"""Everyone's answers as one table, and the scores that tests are run on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from analysis.stats.outcomes import Floats, Mask
from analysis.stats.samples import subtract
from analysis.stats.strata import Trait

# `scenes` are pairs of rooms, which have no object class. `scores` are scales and numbers, about no picture.
Section = Literal["ratings", "pairs", "scenes", "scores"]


@dataclass(frozen=True)
class Question:
    section: Section
    key: str
    prompt: str = field(default="", compare=False)
    low: float = field(default=0, compare=False)
    high: float = field(default=1, compare=False)
    labels: Mapping[int, str] = field(default_factory=dict, compare=False)  # Of the scale's points.

    @property
    def is_choice(self) -> bool:
        return self.section in ("pairs", "scenes")


@dataclass(frozen=True)
class Item:
    """One question about one picture or one pair: a column of the table."""

    question: Question
    pictures: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    object_class: str = ""


@dataclass(frozen=True)
class Score:
    """One number a person.

    For ratings: their mean for `group` (for all pictures, with no group), less their mean for `versus`.
    For pairs: the share that `group` won of its pairs with `versus` (with any other group, by default).
    For a scale or a number: the mean of its items.
    """

    question: Question
    group: str = ""
    versus: str = ""
    object_class: str = ""

    @property
    def is_difference(self) -> bool:
        return bool(self.versus) and not self.question.is_choice

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = self.question.low, self.question.high
        return (low - high, high - low) if self.is_difference else (low, high)

    @property
    def neutral(self) -> float:
        """Its value when neither group has the advantage."""
        return sum(self.bounds) / 2

    def sides(self) -> tuple["Score", "Score"]:
        """The two means that a difference is made of."""
        return replace(self, versus=""), replace(self, group=self.versus, versus="")


@dataclass(frozen=True, eq=False)
class Answers:
    """`values` is people x items, with NaN for no answer. For a pair it is 1 if the first picture won, else 0."""

    items: Sequence[Item]
    values: Floats
    groups: Mapping[str, str]  # Labels by key, in the order of tables and plots.
    traits: Mapping[str, Trait] = field(default_factory=dict)
    first_on_left: Mapping[int, Floats] = field(default_factory=dict)  # By a pair's column: 1, 0 or NaN a person.
    picture_names: Mapping[str, str] = field(default_factory=dict)
    origin: float = 0  # Taken off every rating, so that values such as 1000000.4 keep their digits.

    def __len__(self) -> int:
        return len(self.values)

    def take(self, people: Mask | slice) -> Self:
        return replace(
            self,
            values=self.values[people],
            traits={key: trait.take(people) for key, trait in self.traits.items()},
            first_on_left={column: sides[people] for column, sides in self.first_on_left.items()},
        )

    def about(self, picture: str) -> Self:
        """Only the items that show this picture."""
        columns = [column for column, item in enumerate(self.items) if picture in item.pictures]
        sides = {new: self.first_on_left[old] for new, old in enumerate(columns) if old in self.first_on_left}
        return replace(
            self, items=[self.items[c] for c in columns], values=self.values[:, columns], first_on_left=sides
        )

    @cached_property
    def _index(self) -> dict[tuple[Question, str, str], list[int]]:
        index = defaultdict(list)
        for column, item in enumerate(self.items):
            for group in {"", *item.groups}:
                for object_class in {"", item.object_class}:
                    index[item.question, group, object_class].append(column)
        return dict(index)

    def questions(self, *sections: Section) -> list[Question]:
        asked = dict.fromkeys(question for question, _, _ in self._index)
        return [question for question in asked if question.section in sections or not sections]

    def columns(self, question: Question, group: str = "", object_class: str = "") -> list[int]:
        return self._index.get((question, group, object_class), [])

    def classes(self, question: Question) -> list[str]:
        return [name for name in dict.fromkeys(self.items[c].object_class for c in self.columns(question)) if name]

    def groups_of(self, question: Question, object_class: str = "") -> list[str]:
        """The groups that have a score. A pair within one group gives it none."""
        return [group for group in self.groups if self.columns_of(Score(question, group, "", object_class))]

    def columns_of(self, score: Score) -> list[int]:
        """Of a mean or a share; a difference has two `sides`."""
        columns = self.columns(score.question, score.group, score.object_class)
        if not score.question.is_choice:
            return columns
        rivals = [(column, set(self.items[column].groups) - {score.group}) for column in columns]
        return [column for column, rival in rivals if len(rival) == 1 and score.versus in ("", *rival)]

    def block(self, score: Score) -> Floats:
        """People x `columns_of(score)`. For pairs, 1 means that the score's group won."""
        columns = self.columns_of(score)
        block = self.values[:, columns]
        if score.question.is_choice:
            second = np.array([self.items[column].groups[0] != score.group for column in columns], dtype=block.dtype)
            block = np.abs(block - second)
        return block

    @cached_property
    def _scores(self) -> dict[Score, Floats]:
        return {}

    def score(self, score: Score) -> Floats:
        """NaN for a person who answered none of its items."""
        if score not in self._scores:
            if score.is_difference:
                first, second = score.sides()
                self._scores[score] = subtract(self.score(first), self.score(second))
            else:
                self._scores[score] = _row_means(self.block(score))
        return self._scores[score]


def _row_means(block: Floats) -> Floats:
    totals: Floats = block.sum(axis=1, dtype=np.float64)
    if block.shape[1] and not np.isnan(totals).any():
        totals /= block.shape[1]
        return totals
    counts = (~np.isnan(block)).sum(axis=1)
    means: Floats = np.nansum(block, axis=1, dtype=np.float64) / np.where(counts, counts, np.nan)
    return means

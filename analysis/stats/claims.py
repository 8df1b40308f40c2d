"""What a hypothesis can claim. Each kind says which numbers it is about, and which tests suit them."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analysis.stats.anova import Anova, Range, anova, tukey
from analysis.stats.answers import Answers, Score
from analysis.stats.betting import CovarianceGame, DifferenceGame, Game, MeanGame
from analysis.stats.classical import group_scores
from analysis.stats.crossed import Generalised, generalise
from analysis.stats.effects import cohen_d
from analysis.stats.outcomes import Floats, Interval, Undefined, too_few
from analysis.stats.samples import Sample, present, summarise
from analysis.stats.strata import Stratum
from analysis.stats.ttests import OneSample, Pearson, Welch, both_known, one_sample, pearson, welch

Direction = Literal["greater", "less", "either"]
UNBOUNDED = Undefined("No sound method exists for a number without limits. Give the question a minimum and a maximum.")
NO_KIND_OF_CORRELATION = Undefined(
    "No sound method exists for this: pictures that merely look alike make ratings correlate, whatever their group. "
    "A correlation speaks of these pictures only."
)


@dataclass(frozen=True)
class Classical:
    """A claim's test as the paper would run it, with what the paper reports beside it."""

    method: Literal["welch", "one_sample", "pearson"]
    test: Welch | OneSample | Pearson
    d: Interval | None = None
    anova: Anova | Undefined | None = None
    tukey: Range | Undefined | None = None
    raw: Pearson | Undefined | None = None  # The correlation before each person's baseline is taken off.


@dataclass(frozen=True)
class Bet:
    """A game on scores rescaled to 0..1. Its parameter, times `scale`, plus `shift`, is in the claim's units."""

    game: Game
    null: float
    scale: float
    shift: float = 0.0


def _rescale(values: Floats, low: float, high: float) -> Floats:
    return np.clip((values - low) / (high - low), 0, 1)


def _span(score: Score) -> float:
    return score.bounds[1] - score.bounds[0]


def _welch(a: Sample, b: Sample) -> Classical | Undefined:
    test = welch(a, b)
    if isinstance(test, Undefined):
        return test
    # Standardised by the mean of the two variances, which does not depend on the sizes (Delacre et al., 2021).
    d_per_t = math.sqrt((a.squared_error + b.squared_error) / ((a.sd**2 + b.sd**2) / 2))
    return Classical("welch", test, cohen_d(test.t, test.df, d_per_t))


@dataclass(frozen=True)
class Advantage:
    """One group is rated above another, or wins more than half its pairs."""

    score: Score
    direction: Direction = "greater"

    @property
    def null(self) -> float:
        return self.score.neutral

    def people(self, answers: Answers) -> int:
        return len(present(answers.score(self.score)))

    def classical(self, answers: Answers) -> Classical | Undefined:
        score = self.score
        if not score.is_difference:
            test = one_sample(summarise(answers.score(score)), score.neutral)
            if isinstance(test, Undefined):
                return test
            return Classical("one_sample", test, cohen_d(test.t, test.df, 1 / math.sqrt(test.n)))
        scores = group_scores(answers, score.question, score.object_class)
        samples = {group: summarise(scores.pop(group, [])) for group in (score.versus, score.group)}
        result = _welch(samples[score.group], samples[score.versus])
        if isinstance(result, Undefined):
            return result
        samples |= {group: summarise(values) for group, values in scores.items()}
        return replace(result, anova=anova(samples), tukey=tukey(samples)[0].test)

    def bet(self, answers: Answers, first: int | None = None) -> Bet | Undefined:
        values = present(answers.score(self.score)[:first])
        if not len(values):
            return too_few(0, 1)
        return Bet(MeanGame(_rescale(values, *self.score.bounds)), 0.5, _span(self.score), self.score.bounds[0])

    def generalise(self, answers: Answers) -> Generalised | Undefined:
        return generalise(answers, self.score)


@dataclass(frozen=True)
class Difference:
    """A score differs between two conditions or strata. If the score is an advantage, this is an interaction."""

    score: Score
    first: Stratum
    second: Stratum
    direction: Direction = "either"
    null = 0.0

    def samples(self, answers: Answers, first: int | None = None) -> tuple[Floats, Floats]:
        """People who are in both strata count in neither."""
        values = answers.score(self.score)[:first]
        a, b = self.first.members[: len(values)], self.second.members[: len(values)]
        return present(values[a & ~b]), present(values[b & ~a])

    def _empty(self, samples: tuple[Floats, Floats]) -> Undefined | None:
        for stratum, values in zip((self.first, self.second), samples, strict=True):
            if not len(values):
                return Undefined(f"Nobody in “{stratum.label}” has answered this yet.")
        return None

    def people(self, answers: Answers) -> int:
        return sum(map(len, self.samples(answers)))

    def classical(self, answers: Answers) -> Classical | Undefined:
        samples = self.samples(answers)
        return self._empty(samples) or _welch(*map(summarise, samples))

    def bet(self, answers: Answers, first: int | None = None) -> Bet | Undefined:
        if not 0 < _span(self.score) < math.inf:
            return UNBOUNDED
        samples = self.samples(answers, first)
        if empty := self._empty(samples):
            return empty
        return Bet(
            DifferenceGame(*(_rescale(values, *self.score.bounds) for values in samples)), 0.0, _span(self.score)
        )

    def generalise(self, answers: Answers) -> Generalised | Undefined:
        if self.score.question.section == "scores":
            return Undefined("This score is about no picture, so there is no kind of picture to speak of.")
        a, b = self.first.members[: len(answers)], self.second.members[: len(answers)]
        return self._empty(self.samples(answers)) or generalise(answers, self.score, (a & ~b, b & ~a))


@dataclass(frozen=True)
class Association:
    """Two scores correlate. Differences of ratings are free of rater generosity; plain means are not."""

    x: Score
    y: Score
    direction: Direction = "greater"
    null = 0.0

    @property
    def raw(self) -> "Association":
        x, y = (score.sides()[0] if score.is_difference else score for score in (self.x, self.y))
        return Association(x, y, self.direction)

    def points(self, answers: Answers, first: int | None = None) -> tuple[Floats, Floats]:
        return both_known(answers.score(self.x)[:first], answers.score(self.y)[:first])

    def people(self, answers: Answers) -> int:
        return len(self.points(answers)[0])

    def classical(self, answers: Answers) -> Classical | Undefined:
        test = pearson(*self.points(answers))
        if isinstance(test, Undefined):
            return test
        return Classical("pearson", test, raw=None if self.raw == self else pearson(*self.raw.points(answers)))

    def bet(self, answers: Answers, first: int | None = None) -> Bet | Undefined:
        """Differences are capped at half the scale's length. A bet must survive the worst answer possible, and
        one person at opposite extremes of two uncapped differences would outweigh fifty typical people."""
        windows = [np.divide(score.bounds, 2 if score.is_difference else 1) for score in (self.x, self.y)]
        scale = float(np.ptp(windows[0]) * np.ptp(windows[1]))
        if not 0 < scale < math.inf:
            return UNBOUNDED
        x, y = self.points(answers, first)
        if len(x) < 2:
            return too_few(len(x), 2)
        return Bet(CovarianceGame(_rescale(x, *windows[0]), _rescale(y, *windows[1])), 0.0, scale)

    def generalise(self, answers: Answers) -> Generalised | Undefined:
        return NO_KIND_OF_CORRELATION


Claim = Advantage | Difference | Association


@dataclass(frozen=True)
class Hypothesis:
    key: str
    statement: str
    primary: Claim | Undefined  # Undefined if the study lacks what it refers to.
    secondary: tuple[Claim, ...] = ()
    confirmatory: bool = False  # Declared before anyone could answer, and tested on the data collected for it.
    hidden: Undefined | None = None  # Why its results are not to be shown. It still counts in the adjustment.

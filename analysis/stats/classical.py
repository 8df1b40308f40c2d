"""The paper's tests for one question, one class of object and one stratum of people."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations, permutations

import numpy as np

from analysis.stats.anova import Anova, Range, anova, tukey
from analysis.stats.answers import Answers, Question, Score
from analysis.stats.outcomes import INLINE, Comparison, Floats, Mask, Undefined, too_few
from analysis.stats.repeated import Friedman, RepeatedAnova, friedman, repeated_anova
from analysis.stats.samples import Sample, summarise, t_interval
from analysis.stats.ttests import OneSample, Paired, Pearson, Welch, one_sample, paired, pearson, welch

# Every two groups are compared, so the work grows with the square of their number.
MAX_GROUPS = 200


@dataclass(frozen=True)
class Mean:
    """One person's mean has no spread, and a unanimous one no interval."""

    n: int
    mean: float
    sd: float | None = None
    lwr: float | None = None
    upr: float | None = None


@dataclass(frozen=True)
class WithinPeople:
    """Tests that use the fact that the same people rated every group, which the paper's do not."""

    paired: list[Comparison[Paired]]
    rm_anova: RepeatedAnova | Undefined
    friedman: Friedman | Undefined


@dataclass(frozen=True)
class RatingTests:
    descriptives: dict[str, Mean | Undefined]
    anova: Anova | Undefined
    tukey: list[Comparison[Range]]
    welch: list[Comparison[Welch]]
    pearson: Pearson | Undefined | None
    within: WithinPeople | None = field(metadata=INLINE)


@dataclass(frozen=True)
class Untested:
    """A share that can be stated but not tested."""

    n: int
    mean: float
    reason: str


@dataclass(frozen=True)
class ShareTests:
    shares: dict[str, OneSample | Untested | Undefined] = field(metadata=INLINE)
    pearson: Pearson | Undefined | None


@dataclass(frozen=True)
class EveryRating:
    """The between-groups tests on single ratings. These are not independent, so this only checks arithmetic."""

    n: dict[str, int]
    anova: Anova | Undefined
    tukey: list[Comparison[Range]]
    welch: list[Comparison[Welch]]


def describe(sample: Sample, origin: float = 0) -> Mean | Undefined:
    mean = sample.mean + origin
    if sample.n < 2:
        return Mean(1, mean) if sample.n else too_few(0, 1)
    if sample.sd == 0:
        return Mean(sample.n, mean, 0.0)
    interval = t_interval(mean, math.sqrt(sample.squared_error), sample.n - 1)
    return Mean(sample.n, mean, sample.sd, interval.lwr, interval.upr)


def group_scores(
    answers: Answers, question: Question, object_class: str = "", people: Mask | None = None
) -> dict[str, Floats]:
    """Each person's mean rating, or win share, of each group."""
    scores = {g: answers.score(Score(question, g, "", object_class)) for g in answers.groups_of(question, object_class)}
    return scores if people is None else {group: values[people] for group, values in scores.items()}


def _correlate(scores: Mapping[str, Floats], groups: tuple[str, str] | None) -> Pearson | Undefined | None:
    return pearson(scores[groups[0]], scores[groups[1]]) if groups and scores.keys() >= set(groups) else None


def compare_ratings(
    scores: Mapping[str, Floats], correlate: tuple[str, str] | None = None, *, origin: float = 0, within: bool = True
) -> RatingTests:
    """`scores` has, for each group, one value a person, with people in the same order throughout."""
    samples = {group: summarise(values) for group, values in scores.items()}
    ordered = list(permutations(scores, 2))
    repeated = None
    if within and scores:
        table = np.column_stack(list(scores.values()))
        tests = [Comparison[Paired](a, b, paired(scores[a], scores[b])) for a, b in ordered]
        repeated = WithinPeople(tests, repeated_anova(table), friedman(table))
    return RatingTests(
        descriptives={group: describe(sample, origin) for group, sample in samples.items()},
        anova=anova(samples),
        tukey=tukey(samples),
        welch=[Comparison(a, b, welch(samples[a], samples[b])) for a, b in ordered],
        pearson=_correlate(scores, correlate),
        within=repeated,
    )


def compare_shares(scores: Mapping[str, Floats], correlate: tuple[str, str] | None = None) -> ShareTests:
    """Each group's win share against one half, one-tailed."""

    def test(sample: Sample) -> OneSample | Untested | Undefined:
        result = one_sample(sample, 0.5)
        return Untested(sample.n, sample.mean, result.reason) if isinstance(result, Undefined) and sample.n else result

    shares = {group: test(summarise(values)) for group, values in scores.items()}
    return ShareTests(shares, _correlate(scores, correlate))


def compare_every_rating(answers: Answers, question: Question) -> EveryRating:
    samples = {group: summarise(answers.block(Score(question, group))) for group in answers.groups_of(question)}
    tests = [Comparison[Welch](a, b, welch(samples[a], samples[b])) for a, b in combinations(samples, 2)]
    return EveryRating({group: sample.n for group, sample in samples.items()}, anova(samples), tukey(samples), tests)

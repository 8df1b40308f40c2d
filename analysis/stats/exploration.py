"""Everything that can be said about one question, beyond the paper's tables. All of it is exploratory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from analysis.stats.agreement import Agreement, cronbach_alpha, rater_agreement
from analysis.stats.anova import Anova, FTest, Range, games_howell, welch_anova
from analysis.stats.answers import Answers, Question, Score
from analysis.stats.assumptions import Normality, brown_forsythe, shapiro_wilk
from analysis.stats.bradley_terry import Ranking, bradley_terry, connected_sets
from analysis.stats.classical import (
    Mean,
    RatingTests,
    ShareTests,
    compare_ratings,
    compare_shares,
    describe,
    group_scores,
)
from analysis.stats.crossed import PlainModel, plain_model
from analysis.stats.effects import cohen_d, eta_squared
from analysis.stats.outcomes import INLINE, Comparison, Floats, Interval, Undefined
from analysis.stats.samples import present, summarise
from analysis.stats.strata import Stratum
from analysis.stats.ttests import OneSample, both_tails, one_sample

MAX_BARS = 21  # A scale with more points than this is counted in as many bins.


@dataclass(frozen=True)
class BetweenStrata:
    means: dict[str, Mean | Undefined]
    welch_anova: FTest | Undefined
    games_howell: list[Comparison[Range]]


@dataclass(frozen=True)
class ItemMean:
    """A picture's mean rating, or how often the first picture of a pair won."""

    pictures: tuple[str, ...]
    groups: tuple[str, ...]
    object_class: str
    n: int
    mean: float
    lwr: float | None
    upr: float | None


@dataclass(frozen=True)
class Distribution:
    points: list[float]
    counts: dict[str, list[int]]  # By group.


@dataclass(frozen=True)
class SideBias:
    """The share of a person's choices that went to the picture on the left or on top. `p` is two-sided."""

    n: int
    left_share: float
    lwr: float
    upr: float
    t: float
    df: int
    p: float


@dataclass(frozen=True)
class RatingDetail:
    tests: RatingTests
    eta2: Interval | None
    partial_eta2: Interval | None
    dz: list[Comparison[Interval]]
    normality: dict[str, Normality | Undefined]
    brown_forsythe: Anova | Undefined
    lmer: PlainModel | Undefined
    agreement: Agreement | Undefined
    reliability: dict[str, Interval | Undefined]
    distribution: Distribution
    pictures: list[ItemMean]


@dataclass(frozen=True)
class PairDetail:
    tests: ShareTests
    d: dict[str, Interval]
    group_rankings: list[Ranking | Undefined]  # One for each set of groups that comparisons link.
    picture_rankings: list[Ranking | Undefined]
    side_bias: SideBias | Undefined
    agreement: Agreement | Undefined
    pairs: list[ItemMean]


@dataclass(frozen=True)
class ScoreDetail:
    mean: Mean | Undefined
    normality: Normality | Undefined
    reliability: Interval | Undefined
    distribution: Distribution


@dataclass(frozen=True)
class Exploration:
    n: int
    between_strata: dict[str, BetweenStrata]  # By group.
    detail: RatingDetail | PairDetail | ScoreDetail = field(metadata=INLINE)


def _wilson(share: float, n: int, z: float = 1.959963984540054) -> tuple[float, float]:
    centre, margin = share + z * z / (2 * n), z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    return (centre - margin) / (1 + z * z / n), (centre + margin) / (1 + z * z / n)


def item_means(answers: Answers, columns: Sequence[int], first: str = "") -> list[ItemMean]:
    """Of the columns that have answers. A pair is turned round if need be, so that the group `first` is first."""
    means = []
    for column in columns:
        item, sample = answers.items[column], summarise(answers.values[:, column])
        if isinstance(mean := describe(sample, answers.origin), Undefined):
            continue
        pictures, groups, value, limits = item.pictures, item.groups, mean.mean, (mean.lwr, mean.upr)
        if item.question.is_choice:
            turn = groups[0] != first == groups[1]
            value = 1 - sample.mean if turn else sample.mean
            pictures, groups, limits = pictures[:: 1 - 2 * turn], groups[:: 1 - 2 * turn], _wilson(value, sample.n)
        means.append(ItemMean(pictures, groups, item.object_class, sample.n, value, *limits))
    return means


def _distribution(values: dict[str, Floats], question: Question, origin: float) -> Distribution:
    known = {name: present(each) for name, each in values.items()}
    pooled = np.concatenate([[], *known.values()])
    if question.high - question.low < MAX_BARS and np.array_equal(pooled, pooled.round()):
        edges = np.arange(question.low - 0.5, question.high + 1)
    else:
        edges = np.histogram_bin_edges(pooled, min(MAX_BARS, max(len(np.unique(pooled)), 1)))
    counts = {name: np.histogram(each, edges)[0].tolist() for name, each in known.items()}
    return Distribution(((edges[:-1] + edges[1:]) / 2 + origin).tolist(), counts)


def _ratings(answers: Answers, question: Question, object_class: str) -> RatingDetail:
    scores, columns = group_scores(answers, question, object_class), answers.columns(question, "", object_class)
    tests = compare_ratings(scores, origin=answers.origin)
    repeated, paired = (tests.within.rm_anova, tests.within.paired) if tests.within else (None, [])
    blocks = {group: answers.block(Score(question, group, "", object_class)) for group in scores}
    order = list(scores)
    return RatingDetail(
        tests=tests,
        eta2=eta_squared(tests.anova) if isinstance(tests.anova, FTest) else None,
        partial_eta2=eta_squared(repeated) if isinstance(repeated, FTest) else None,
        dz=[
            Comparison(c.a, c.b, t if isinstance(t := c.test, Undefined) else cohen_d(t.t, t.df, (t.df + 1) ** -0.5))
            for c in paired
            if order.index(c.a) < order.index(c.b)
        ],
        normality={group: shapiro_wilk(values) for group, values in scores.items()},
        brown_forsythe=brown_forsythe(scores.values()),
        lmer=plain_model(answers, question, object_class),
        agreement=rater_agreement(answers.values[:, columns]),
        reliability={group: cronbach_alpha(block) for group, block in blocks.items()},
        distribution=_distribution(blocks, question, answers.origin),
        pictures=sorted(item_means(answers, columns), key=lambda picture: -picture.mean),
    )


def rank(answers: Answers, columns: Sequence[int], *, by_picture: bool) -> list[Ranking | Undefined]:
    """Bradley-Terry scores of groups or of pictures, for each set that comparisons link."""
    sides = {c: answers.items[c].pictures if by_picture else answers.items[c].groups for c in columns}
    sides = {column: pair for column, pair in sides.items() if pair[0] != pair[1]}
    names = sorted({name for pair in sides.values() for name in pair}) if by_picture else list(answers.groups)
    rankings = []
    for members in connected_sets(list(sides.values()), names) if sides else []:
        linked = set(members)
        among = {column: pair for column, pair in sides.items() if pair[0] in linked}
        # Two pictures that meet only each other are described by their win share.
        if len(members) > 2 or not by_picture:
            rankings.append(bradley_terry(answers.values[:, list(among)], list(among.values()), members))
    return rankings


def side_bias(answers: Answers, columns: Sequence[int]) -> SideBias | Undefined:
    recorded = [column for column in columns if column in answers.first_on_left]
    if not recorded:
        return Undefined("The sides on which pictures were shown are not recorded.")
    left, made = np.zeros((2, len(answers)))
    for column in recorded:
        apart = np.abs(answers.values[:, column] - answers.first_on_left[column])
        left += apart == 0
        made += apart >= 0
    test = one_sample(summarise(left[made > 0] / made[made > 0]), 0.5)
    if isinstance(test, Undefined):
        return test
    return SideBias(test.n, test.mean, test.lwr, test.upr, test.t, test.df, both_tails(test.t, test.df))


def _pairs(answers: Answers, question: Question, object_class: str) -> PairDetail:
    columns = answers.columns(question, "", object_class)
    tests = compare_shares(group_scores(answers, question, object_class))
    order = list(answers.groups)
    return PairDetail(
        tests=tests,
        d={g: cohen_d(t.t, t.df, t.n**-0.5) for g, t in tests.shares.items() if isinstance(t, OneSample)},
        group_rankings=rank(answers, columns, by_picture=False),
        picture_rankings=rank(answers, columns, by_picture=True),
        side_bias=side_bias(answers, columns),
        agreement=rater_agreement(answers.values[:, columns]),
        pairs=[
            mean
            for column in columns
            for mean in item_means(answers, [column], min(answers.items[column].groups, key=order.index))
        ],
    )


def _scores(answers: Answers, question: Question) -> ScoreDetail:
    values = answers.score(Score(question))
    reliability = cronbach_alpha(answers.block(Score(question)))
    return ScoreDetail(
        describe(summarise(values)), shapiro_wilk(values), reliability, _distribution({"": values}, question, 0)
    )


def compare_strata(scores: Floats, strata: Sequence[Stratum], origin: float = 0) -> BetweenStrata:
    samples = {stratum.label: summarise(scores[stratum.members]) for stratum in strata}
    means = {label: describe(sample, origin) for label, sample in samples.items()}
    return BetweenStrata(means, welch_anova(samples), games_howell(samples))


def explore(answers: Answers, question: Question, object_class: str = "", by: Sequence[Stratum] = ()) -> Exploration:
    """`by` are strata to compare, which must not overlap."""
    detail: RatingDetail | PairDetail | ScoreDetail
    if question.section == "scores":
        object_class, detail, scores = "", _scores(answers, question), {"": answers.score(Score(question))}
    else:
        detail = (_pairs if question.is_choice else _ratings)(answers, question, object_class)
        scores = group_scores(answers, question, object_class)
    origin = answers.origin if question.section == "ratings" else 0
    between = {group: compare_strata(values, by, origin) for group, values in scores.items()} if by else {}
    answered = ~np.isnan(answers.values[:, answers.columns(question, "", object_class)]).all(axis=1)
    return Exploration(int(answered.sum()), between, detail)

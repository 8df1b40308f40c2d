"""The cells and sentences that the paper's tables and Explore have in common."""

from collections.abc import Mapping

from analysis.results.display import apa
from analysis.results.display.blocks import Sentence
from analysis.stats.anova import Range
from analysis.stats.answers import Answers, Question
from analysis.stats.classical import Mean, Untested
from analysis.stats.outcomes import Comparison, Undefined
from analysis.stats.ttests import OneSample

Row = list[str]
MEAN_COLUMNS = [apa.N, apa.M, apa.SD, "95% CI"]
SHARE_COLUMNS = [apa.N, apa.M, apa.SD, "95% CI", apa.T, apa.DF, apa.P, apa.D]
RANGE_COLUMNS = ["Difference", "95% CI", apa.P]


def versus(answers: Answers, a: str, b: str) -> str:
    return f"{answers.groups.get(a, a)} minus {answers.groups.get(b, b)}"


def range_cells(comparison: Comparison[Range]) -> Row:
    if isinstance(test := comparison.test, Undefined):
        return [test.reason]
    return [apa.number(test.diff), apa.interval(test.lwr, test.upr), apa.p_value(test.p)]


def share_cells(test: OneSample | Untested | Undefined) -> Row:
    if isinstance(test, Undefined):
        return [test.reason]
    if isinstance(test, Untested):
        return [f"{test.n:,}", apa.bounded(test.mean), test.reason]
    spread = [apa.bounded(test.mean), apa.bounded(test.sd), apa.interval(test.lwr, test.upr, unit=True)]
    return [f"{test.n:,}", *spread, apa.number(test.t), str(test.df), apa.p_value(test.p), apa.number(test.d)]


def extremes(answers: Answers, question: Question, means: Mapping[str, float]) -> str:
    """A plain sentence on the highest and lowest of the groups."""
    if not means:
        return ""
    ranked = sorted(means, key=means.__getitem__, reverse=True)
    top, bottom = (answers.groups[group] for group in (ranked[0], ranked[-1]))
    if question.is_choice:
        shares = [f"{answers.groups[group]} won {apa.percent(means[group])}" for group in ranked[:4]]
        return f"Of the pairs that they were in, {apa.listed(shares)}."
    high, low = apa.number(means[ranked[0]]), apa.number(means[ranked[-1]])
    if high == low:
        return f"These pictures were rated {high} on average."
    return f"Of these pictures, {top} were rated highest ({high} on average) and {bottom} lowest ({low})."


def mean_cells(mean: Mean | Undefined) -> list[str]:
    if isinstance(mean, Undefined):
        return [mean.reason]
    return [f"{mean.n:,}", apa.number(mean.mean), apa.number(mean.sd), apa.interval(mean.lwr, mean.upr)]


def say(method: str, result: str | Undefined) -> Sentence:
    return Sentence(f"{method}: {result.reason}" if isinstance(result, Undefined) else f"{method}: {result}.")

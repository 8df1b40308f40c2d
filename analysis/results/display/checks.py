"""Agreement, reliability and assumptions, as sentences and tables."""

from collections.abc import Mapping

from analysis.results.display import apa
from analysis.results.display.blocks import Block, Sentence, Table
from analysis.results.display.cells import say
from analysis.stats.agreement import Agreement
from analysis.stats.assumptions import Normality
from analysis.stats.outcomes import Interval, Undefined


def agreement_sentence(result: Agreement | Undefined) -> Sentence:
    if isinstance(result, Undefined):
        return say("Agreement between people", result)
    text = f"Krippendorff's α = {apa.bounded(result.krippendorff_alpha)}"
    if result.icc_single is not None:
        text += (
            f"; ICC = {apa.bounded(result.icc_single)} for one person, {apa.bounded(result.icc_average)} for their mean"
        )
    return say("Agreement between people", text)


def _normality(test: Normality | Undefined) -> list[str]:
    return (
        [test.reason]
        if isinstance(test, Undefined)
        else [apa.bounded(test.w, 3), apa.p_value(test.p), apa.number(test.skewness)]
    )


def _reliability(alpha: Interval | Undefined) -> list[str]:
    if isinstance(alpha, Undefined):
        return [alpha.reason]
    return [apa.bounded(alpha.estimate), apa.interval(alpha.lwr, alpha.upr, unit=True)]


def check_tables(
    normality: Mapping[str, Normality | Undefined], reliability: Mapping[str, Interval | Undefined]
) -> list[Block]:
    return [
        Table(
            "Normality of people's scores (Shapiro-Wilk)",
            ["Score", apa.W, apa.P, "Skewness"],
            [[name, *_normality(test)] for name, test in normality.items()],
            "Ratings are never exactly normal. With thirty people or more, only strong skew matters.",
        ),
        Table(
            "Reliability (Cronbach's α)",
            ["Score", "α", "95% CI"],
            [[name, *_reliability(alpha)] for name, alpha in reliability.items()],
            "How consistently the items of a score order people, among those who answered them all.",
        ),
    ]

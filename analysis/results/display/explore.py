"""An exploration of one question, as panels."""

from collections.abc import Mapping

from analysis.results.display import apa, figures
from analysis.results.display.blocks import Block, Figure, Panel, Table, Thumbnails
from analysis.results.display.cells import MEAN_COLUMNS, RANGE_COLUMNS, mean_cells, range_cells, say
from analysis.results.display.checks import check_tables
from analysis.results.display.pairs import pair_panels
from analysis.results.display.ratings import rating_panels
from analysis.stats.answers import Answers, Question
from analysis.stats.classical import Mean
from analysis.stats.exploration import BetweenStrata, Exploration, PairDetail, RatingDetail, ScoreDetail
from analysis.stats.outcomes import Interval, Undefined


def _score_panels(question: Question, detail: ScoreDetail) -> list[Panel]:
    blocks: list[Block] = [
        Figure("histogram", "People's scores, after any reverse coding.", figures.histogram(detail.distribution)),
        Table("Mean score", ["Score", *MEAN_COLUMNS], [[question.key, *mean_cells(detail.mean)]]),
    ]
    lead = f"The mean is {apa.number(detail.mean.mean)}." if isinstance(detail.mean, Mean) else ""
    checks = check_tables({question.key: detail.normality}, {question.key: detail.reliability})
    return [Panel("Answers", question.prompt, blocks, lead), Panel("Checks", "Reliability and assumptions", checks)]


def strata_panel(answers: Answers, question: Question, between: Mapping[str, BetweenStrata], by: str) -> Panel:
    cells: dict[str, dict[str, Interval]] = {}
    means, pairwise, sentences = [], [], []
    for group, result in between.items():
        label = answers.groups.get(group, question.key)
        for name, mean in result.means.items():
            cells.setdefault(name, {}).update({group: figures.span(mean)} if isinstance(mean, Mean) else {})
            means.append([label, name, *mean_cells(mean)])
        pairwise += [[label, f"{each.a} minus {each.b}", *range_cells(each)] for each in result.games_howell]
        fit = result.welch_anova
        sentences.append(say(f"Welch's ANOVA, {label}", fit if isinstance(fit, Undefined) else apa.f_is(fit)))
    blocks: list[Block] = [
        Figure("strata", "Means with 95% intervals.", figures.means(answers, question, cells)),
        *sentences,
        Table(f"Means by stratum: {question.prompt}", ["Group", "Stratum", *MEAN_COLUMNS], means, "", 2, folded=True),
        Table(
            f"Games-Howell comparisons: {question.prompt}",
            ["Group", "Comparison", *RANGE_COLUMNS],
            pairwise,
            "",
            2,
            folded=True,
        ),
    ]
    return Panel("Between strata", by, blocks)


def explore_panels(
    answers: Answers, question: Question, found: Exploration, by: str, thumbnails: Thumbnails
) -> list[Panel]:
    if not found.n:
        return [Panel("Answers", question.prompt, [], "Nobody who fits these filters has answered this. Widen them.")]
    if isinstance(found.detail, RatingDetail):
        panels = rating_panels(answers, question, found.detail, thumbnails)
    elif isinstance(found.detail, PairDetail):
        panels = pair_panels(answers, question, found.detail, thumbnails)
    else:
        panels = _score_panels(question, found.detail)
    if found.between_strata:
        panels.insert(0, strata_panel(answers, question, found.between_strata, by))
    return panels

"""Explore's panels for a choice between two pictures."""

from analysis.results.display import apa, figures
from analysis.results.display.blocks import Block, Figure, Panel, Table, Thumbnails
from analysis.results.display.cells import SHARE_COLUMNS, extremes, say, share_cells
from analysis.results.display.checks import agreement_sentence
from analysis.results.display.galleries import make_gallery, make_tile
from analysis.stats.answers import Answers, Question
from analysis.stats.bradley_terry import Ranking
from analysis.stats.classical import Mean
from analysis.stats.exploration import ItemMean, PairDetail
from analysis.stats.outcomes import Undefined


def _ranking_blocks(answers: Answers, ranking: Ranking | Undefined, key: str) -> list[Block]:
    if isinstance(ranking, Undefined):
        return [say("Bradley-Terry scores", ranking)]
    ranked = sorted(ranking.abilities.items(), key=lambda each: -each[1].centred)
    rows = [
        [answers.groups[name], apa.number(a.centred), apa.interval(a.lwr, a.upr), f"{a.wins:,}", f"{a.comparisons:,}"]
        for name, a in ranked
    ]
    note = "Log-odds, centred on zero. The intervals allow for each person making many choices."
    table = Table("Bradley-Terry scores", ["Group", "Score", "95% CI", "Wins", "Comparisons"], rows, note)
    if not 2 < len(ranked) <= figures.MAX_LINES:
        return [table]
    spans = {answers.groups[name]: figures.span(Mean(0, a.centred, None, a.lwr, a.upr)) for name, a in ranked}
    return [Figure(key, "Scores with 95% intervals.", figures.intervals(spans, "Bradley-Terry score")), table]


def pair_panels(answers: Answers, question: Question, detail: PairDetail, thumbnails: Thumbnails) -> list[Panel]:
    shares = {group: test.mean for group, test in detail.tests.shares.items() if not isinstance(test, Undefined)}
    rows = [
        [
            answers.groups[group],
            *share_cells(test),
            *([apa.interval(d.lwr, d.upr)] if (d := detail.d.get(group)) else []),
        ]
        for group, test in detail.tests.shares.items()
    ]
    matches: dict[tuple[str, ...], list[ItemMean]] = {}
    for pair in detail.pairs:
        matches.setdefault(pair.groups, []).append(pair)
    chosen: list[Block] = [
        Figure(
            f"shares{place}",
            f"{' against '.join(answers.groups[group] for group in groups)}: each pair, with a 95% interval.",
            figures.win_shares(answers, pairs, thumbnails),
        )
        for place, (groups, pairs) in enumerate(matches.items() if len(matches) <= 10 else [])
    ]
    if rows:
        chosen.append(Table("Win shares", ["Group", *SHARE_COLUMNS, "95% CI"], rows, "Against .5, one-tailed."))
    scores = [
        block for at, each in enumerate(detail.group_rankings) for block in _ranking_blocks(answers, each, f"bt{at}")
    ]
    group_of = {key: group for pair in detail.pairs for key, group in zip(pair.pictures, pair.groups, strict=True)}
    for ranking in detail.picture_rankings:
        if isinstance(ranking, Undefined):
            scores.append(say("Scores of single pictures", ranking))
        else:
            ranked = sorted(ranking.abilities.items(), key=lambda each: -each[1].centred)
            tiles = [make_tile(answers, thumbnails, key, group_of[key], a.centred, a.lwr, a.upr) for key, a in ranked]
            scores.append(make_gallery("Pictures by their score, with 95% intervals.", tiles))
    checks = [agreement_sentence(detail.agreement)]
    if isinstance(side := detail.side_bias, Undefined):
        checks.append(say("Side bias", side))
    else:
        share = f"{apa.percent(side.left_share)} of choices, 95% CI {apa.interval(side.lwr, side.upr, unit=True)}"
        checks.append(say("Side bias", f"the left or upper picture got {share}, {apa.t_is(side.t, side.df, side.p)}"))
    return [
        Panel("Answers", question.prompt, chosen, extremes(answers, question, shares)),
        *([Panel("Ranking", "One scale from many choices", scores)] if scores else []),
        Panel("Checks", "Agreement and side bias", checks),
    ]

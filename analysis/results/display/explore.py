"""An exploration of one question, as panels."""

from collections.abc import Iterable, Mapping, Sequence

from analysis.results.display import apa, figures
from analysis.results.display.blocks import Block, Figure, Gallery, Panel, Sentence, Table, Thumbnails, Tile
from analysis.results.display.paper import RANGE_COLUMNS, SHARE_COLUMNS, extremes, range_cells, share_cells, versus
from analysis.stats.agreement import Agreement
from analysis.stats.anova import Range
from analysis.stats.answers import Answers, Question
from analysis.stats.assumptions import Normality
from analysis.stats.bradley_terry import Ranking
from analysis.stats.classical import Mean
from analysis.stats.crossed import PlainModel
from analysis.stats.exploration import BetweenStrata, Exploration, ItemMean, PairDetail, RatingDetail, ScoreDetail
from analysis.stats.outcomes import Comparison, Interval, Undefined

MAX_TILES = 200
MAX_LINES = 60  # In a plot of intervals.
MEAN_COLUMNS = [apa.N, apa.M, apa.SD, "95% CI"]


def _mean_cells(mean: Mean | Undefined) -> list[str]:
    if isinstance(mean, Undefined):
        return [mean.reason]
    return [f"{mean.n:,}", apa.number(mean.mean), apa.number(mean.sd), apa.interval(mean.lwr, mean.upr)]


def _sized(symbol: str, size: Interval | None) -> str:
    return (
        f", {symbol} = {apa.bounded(size.estimate)}, 95% CI {apa.interval(size.lwr, size.upr, unit=True)}"
        if size
        else ""
    )


def _say(method: str, result: str | Undefined) -> Sentence:
    return Sentence(f"{method}: {result.reason}" if isinstance(result, Undefined) else f"{method}: {result}.")


def _range_figure(key: str, caption: str, named: Iterable[tuple[str, Comparison[Range]]]) -> list[Block]:
    rows = {name: Interval(t.diff, t.lwr, t.upr) for name, each in named if isinstance(t := each.test, Range)}
    return [Figure(key, caption, figures.intervals(rows, "Difference"))] if 0 < len(rows) <= MAX_LINES else []


def _omnibus(detail: RatingDetail) -> list[Block]:
    fit, within = detail.tests.anova, detail.tests.within
    text = (
        fit
        if isinstance(fit, Undefined)
        else f"{apa.f_is(fit)}{_sized('η²', detail.eta2)}, ω² = {apa.bounded(fit.omega2)}"
    )
    sentences: list[Block] = [_say("One-way ANOVA, as in the paper", text)]
    if within is None:
        return sentences
    if isinstance(repeated := within.rm_anova, Undefined):
        sentences.append(_say("Repeated-measures ANOVA", repeated))
    else:
        corrected = (
            f"{apa.F}({apa.degrees(repeated.df1_gg)}, {apa.degrees(repeated.df2_gg)}), {apa.p_is(repeated.p_gg)}"
        )
        text = (
            f"{apa.f_is(repeated)}{_sized('partial η²', detail.partial_eta2)}; with the Greenhouse-Geisser correction"
        )
        sentences.append(
            _say("Repeated-measures ANOVA", f"{text} (ε = {apa.bounded(repeated.gg_epsilon)}), {corrected}")
        )
        if repeated.mauchly_p is None:
            sentences.append(Sentence(f"Mauchly's test of sphericity: {repeated.mauchly_reason}"))
        else:
            text = f"{apa.W} = {apa.bounded(repeated.mauchly_w)}, {apa.p_is(repeated.mauchly_p)}"
            sentences.append(_say("Mauchly's test of sphericity", text))
    if isinstance(ranks := within.friedman, Undefined):
        return [*sentences, _say("Friedman's test", ranks)]
    text = f"χ²({ranks.df}) = {apa.number(ranks.chi2)}, {apa.p_is(ranks.p)}"
    text += f", Kendall's {apa.W} = {apa.bounded(ranks.kendall_w)}"
    return [*sentences, _say("Friedman's test", text)]


def _paired_table(answers: Answers, detail: RatingDetail) -> Table:
    tests, rows = {(c.a, c.b): c.test for c in (detail.tests.within.paired if detail.tests.within else [])}, []
    for each in detail.dz:
        test, name = tests[each.a, each.b], versus(answers, each.a, each.b)
        if isinstance(test, Undefined):
            rows.append([name, test.reason])
        elif isinstance(size := each.test, Interval):
            row = [name, apa.number(test.diff), apa.interval(test.lwr, test.upr), apa.number(test.t), str(test.df)]
            rows.append([*row, apa.p_value(test.p_two_sided), apa.number(test.dz), apa.interval(size.lwr, size.upr)])
    columns = ["Comparison", "Difference", "95% CI", apa.T, apa.DF, apa.P, apa.italic("dz"), "95% CI"]
    return Table("Paired t-tests", columns, rows, "Two-tailed and not adjusted.")


def _model_panel(answers: Answers, model: PlainModel | Undefined) -> Panel:
    title = "The plain crossed model"
    if isinstance(model, Undefined):
        return Panel("People and pictures", title, [], model.reason)
    rows = [
        [versus(answers, c.a, c.b), *map(apa.number, (t.estimate, t.se, t.t)), apa.degrees(t.df), apa.p_value(t.p)]
        for c in model.contrasts
        if not isinstance(t := c.test, Undefined)
    ]
    variances = apa.listed([f"{name} {apa.number(value, 3)}" for name, value in model.variance.items()])
    blocks: list[Block] = [
        Sentence(f"Effect of group: {apa.f_is(model.anova)}. Variances: {variances}. {model.note or ''}".strip()),
        Table(
            "Contrasts of the crossed model",
            ["Comparison", "Difference", apa.SE, apa.T, apa.DF, apa.P],
            rows,
            "value ~ group + (1 | participant) + (1 | stimulus), by REML, with Satterthwaite's degrees of freedom. "
            "Two-tailed and not adjusted.",
        ),
    ]
    lead = (
        "This model lets people and pictures vary, but not people's tastes for a group. Where tastes differ it finds "
        "too many effects, so the hypothesis cards use a richer one."
    )
    return Panel("People and pictures", title, blocks, lead)


def _agreement(result: Agreement | Undefined) -> Sentence:
    if isinstance(result, Undefined):
        return _say("Agreement between people", result)
    text = f"Krippendorff's α = {apa.bounded(result.krippendorff_alpha)}"
    if result.icc_single is not None:
        text += (
            f"; ICC = {apa.bounded(result.icc_single)} for one person, {apa.bounded(result.icc_average)} for their mean"
        )
    return _say("Agreement between people", text)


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


def _check_tables(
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


def _tile(
    answers: Answers, thumbnails: Thumbnails, key: str, group: str, score: float, lwr: float | None, upr: float | None
) -> Tile:
    name, label = answers.picture_names.get(key, key), answers.groups.get(group, "")
    return Tile(
        name, thumbnails.get(key, ""), label, figures.colour(answers, group), apa.number(score), apa.interval(lwr, upr)
    )


def _gallery(caption: str, tiles: Sequence[Tile]) -> Gallery:
    more = f" These are the first {MAX_TILES} of {len(tiles):,}; choose a class to see others."
    return Gallery(caption + (more if len(tiles) > MAX_TILES else ""), tiles[:MAX_TILES])


def _rating_panels(answers: Answers, question: Question, detail: RatingDetail, thumbnails: Thumbnails) -> list[Panel]:
    label, tests = answers.groups, detail.tests
    means = {group: mean.mean for group, mean in tests.descriptives.items() if isinstance(mean, Mean)}
    rows = [[label[group], *_mean_cells(mean)] for group, mean in tests.descriptives.items()]
    answered: list[Block] = [
        Figure("likert", "Every single rating, by group.", figures.likert(answers, question, detail.distribution)),
        Table("Mean ratings", ["Group", *MEAN_COLUMNS], rows, "Of each person's mean rating of the group."),
    ]
    tiles = [_tile(answers, thumbnails, p.pictures[0], p.groups[0], p.mean, p.lwr, p.upr) for p in detail.pictures]
    panels = [
        Panel("Answers", question.prompt, answered, extremes(answers, question, means)),
        Panel("Pictures", "From highest to lowest", [_gallery("Mean ratings with 95% intervals.", tiles)]),
    ]
    variances = detail.brown_forsythe
    checks = [
        _agreement(detail.agreement),
        _say(
            "Equal variances (Brown-Forsythe)", variances if isinstance(variances, Undefined) else apa.f_is(variances)
        ),
        *_check_tables(
            {label[group]: test for group, test in detail.normality.items()},
            {label[group]: alpha for group, alpha in detail.reliability.items()},
        ),
    ]
    if len(tests.descriptives) > 1:
        named = [(versus(answers, each.a, each.b), each) for each in tests.tukey]
        differences = [
            *_range_figure("tukey", "Tukey's simultaneous 95% intervals. Those in colour exclude zero.", named),
            *_omnibus(detail),
            _paired_table(answers, detail),
            Table("Tukey's HSD", ["Comparison", *RANGE_COLUMNS], [[n, *range_cells(c)] for n, c in named], folded=True),
        ]
        panels += [Panel("These pictures", "Do the groups differ?", differences), _model_panel(answers, detail.lmer)]
    return [*panels, Panel("Checks", "Agreement, reliability and assumptions", checks)]


def ranking_blocks(answers: Answers, ranking: Ranking | Undefined, key: str) -> list[Block]:
    if isinstance(ranking, Undefined):
        return [_say("Bradley-Terry scores", ranking)]
    ranked = sorted(ranking.abilities.items(), key=lambda each: -each[1].centred)
    rows = [
        [answers.groups[name], apa.number(a.centred), apa.interval(a.lwr, a.upr), f"{a.wins:,}", f"{a.comparisons:,}"]
        for name, a in ranked
    ]
    note = "Log-odds, centred on zero. The intervals allow for each person making many choices."
    table = Table("Bradley-Terry scores", ["Group", "Score", "95% CI", "Wins", "Comparisons"], rows, note)
    if not 2 < len(ranked) <= MAX_LINES:
        return [table]
    spans = {answers.groups[name]: figures.span(Mean(0, a.centred, None, a.lwr, a.upr)) for name, a in ranked}
    return [Figure(key, "Scores with 95% intervals.", figures.intervals(spans, "Bradley-Terry score")), table]


def _pair_panels(answers: Answers, question: Question, detail: PairDetail, thumbnails: Thumbnails) -> list[Panel]:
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
        block for at, each in enumerate(detail.group_rankings) for block in ranking_blocks(answers, each, f"bt{at}")
    ]
    group_of = {key: group for pair in detail.pairs for key, group in zip(pair.pictures, pair.groups, strict=True)}
    for ranking in detail.picture_rankings:
        if isinstance(ranking, Undefined):
            scores.append(_say("Scores of single pictures", ranking))
        else:
            ranked = sorted(ranking.abilities.items(), key=lambda each: -each[1].centred)
            tiles = [_tile(answers, thumbnails, key, group_of[key], a.centred, a.lwr, a.upr) for key, a in ranked]
            scores.append(_gallery("Pictures by their score, with 95% intervals.", tiles))
    checks = [_agreement(detail.agreement)]
    if isinstance(side := detail.side_bias, Undefined):
        checks.append(_say("Side bias", side))
    else:
        share = f"{apa.percent(side.left_share)} of choices, 95% CI {apa.interval(side.lwr, side.upr, unit=True)}"
        checks.append(_say("Side bias", f"the left or upper picture got {share}, {apa.t_is(side.t, side.df, side.p)}"))
    return [
        Panel("Answers", question.prompt, chosen, extremes(answers, question, shares)),
        *([Panel("Ranking", "One scale from many choices", scores)] if scores else []),
        Panel("Checks", "Agreement and side bias", checks),
    ]


def _score_panels(question: Question, detail: ScoreDetail) -> list[Panel]:
    blocks: list[Block] = [
        Figure("histogram", "People's scores, after any reverse coding.", figures.histogram(detail.distribution)),
        Table("Mean score", ["Score", *MEAN_COLUMNS], [[question.key, *_mean_cells(detail.mean)]]),
    ]
    lead = f"The mean is {apa.number(detail.mean.mean)}." if isinstance(detail.mean, Mean) else ""
    checks = _check_tables({question.key: detail.normality}, {question.key: detail.reliability})
    return [Panel("Answers", question.prompt, blocks, lead), Panel("Checks", "Reliability and assumptions", checks)]


def strata_panel(answers: Answers, question: Question, between: Mapping[str, BetweenStrata], by: str) -> Panel:
    cells: dict[str, dict[str, Interval]] = {}
    means, pairwise, sentences = [], [], []
    for group, result in between.items():
        label = answers.groups.get(group, question.key)
        for name, mean in result.means.items():
            cells.setdefault(name, {}).update({group: figures.span(mean)} if isinstance(mean, Mean) else {})
            means.append([label, name, *_mean_cells(mean)])
        pairwise += [[label, f"{each.a} minus {each.b}", *range_cells(each)] for each in result.games_howell]
        fit = result.welch_anova
        sentences.append(_say(f"Welch's ANOVA, {label}", fit if isinstance(fit, Undefined) else apa.f_is(fit)))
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
        panels = _rating_panels(answers, question, found.detail, thumbnails)
    elif isinstance(found.detail, PairDetail):
        panels = _pair_panels(answers, question, found.detail, thumbnails)
    else:
        panels = _score_panels(question, found.detail)
    if found.between_strata:
        panels.insert(0, strata_panel(answers, question, found.between_strata, by))
    return panels

"""Explore's panels for a question that pictures are rated on."""

from collections.abc import Iterable

from analysis.results.display import apa, figures
from analysis.results.display.blocks import Block, Figure, Panel, Sentence, Table, Thumbnails
from analysis.results.display.cells import MEAN_COLUMNS, RANGE_COLUMNS, extremes, mean_cells, range_cells, say, versus
from analysis.results.display.checks import agreement_sentence, check_tables
from analysis.results.display.galleries import make_gallery, make_tile
from analysis.stats.anova import Range
from analysis.stats.answers import Answers, Question
from analysis.stats.classical import Mean
from analysis.stats.crossed import PlainModel
from analysis.stats.exploration import RatingDetail
from analysis.stats.outcomes import Comparison, Interval, Undefined


def _sized(symbol: str, size: Interval | None) -> str:
    return (
        f", {symbol} = {apa.bounded(size.estimate)}, 95% CI {apa.interval(size.lwr, size.upr, unit=True)}"
        if size
        else ""
    )


def _range_figure(key: str, caption: str, named: Iterable[tuple[str, Comparison[Range]]]) -> list[Block]:
    rows = {name: Interval(t.diff, t.lwr, t.upr) for name, each in named if isinstance(t := each.test, Range)}
    return [Figure(key, caption, figures.intervals(rows, "Difference"))] if 0 < len(rows) <= figures.MAX_LINES else []


def _omnibus(detail: RatingDetail) -> list[Block]:
    fit, within = detail.tests.anova, detail.tests.within
    text = (
        fit
        if isinstance(fit, Undefined)
        else f"{apa.f_is(fit)}{_sized('η²', detail.eta2)}, ω² = {apa.bounded(fit.omega2)}"
    )
    sentences: list[Block] = [say("One-way ANOVA, as in the paper", text)]
    if within is None:
        return sentences
    if isinstance(repeated := within.rm_anova, Undefined):
        sentences.append(say("Repeated-measures ANOVA", repeated))
    else:
        corrected = (
            f"{apa.F}({apa.degrees(repeated.df1_gg)}, {apa.degrees(repeated.df2_gg)}), {apa.p_is(repeated.p_gg)}"
        )
        text = (
            f"{apa.f_is(repeated)}{_sized('partial η²', detail.partial_eta2)}; with the Greenhouse-Geisser correction"
        )
        sentences.append(
            say("Repeated-measures ANOVA", f"{text} (ε = {apa.bounded(repeated.gg_epsilon)}), {corrected}")
        )
        if repeated.mauchly_p is None:
            sentences.append(Sentence(f"Mauchly's test of sphericity: {repeated.mauchly_reason}"))
        else:
            text = f"{apa.W} = {apa.bounded(repeated.mauchly_w)}, {apa.p_is(repeated.mauchly_p)}"
            sentences.append(say("Mauchly's test of sphericity", text))
    if isinstance(ranks := within.friedman, Undefined):
        return [*sentences, say("Friedman's test", ranks)]
    text = f"χ²({ranks.df}) = {apa.number(ranks.chi2)}, {apa.p_is(ranks.p)}"
    text += f", Kendall's {apa.W} = {apa.bounded(ranks.kendall_w)}"
    return [*sentences, say("Friedman's test", text)]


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


def rating_panels(answers: Answers, question: Question, detail: RatingDetail, thumbnails: Thumbnails) -> list[Panel]:
    label, tests = answers.groups, detail.tests
    means = {group: mean.mean for group, mean in tests.descriptives.items() if isinstance(mean, Mean)}
    rows = [[label[group], *mean_cells(mean)] for group, mean in tests.descriptives.items()]
    answered: list[Block] = [
        Figure("likert", "Every single rating, by group.", figures.likert(answers, question, detail.distribution)),
        Table("Mean ratings", ["Group", *MEAN_COLUMNS], rows, "Of each person's mean rating of the group."),
    ]
    tiles = [make_tile(answers, thumbnails, p.pictures[0], p.groups[0], p.mean, p.lwr, p.upr) for p in detail.pictures]
    panels = [
        Panel("Answers", question.prompt, answered, extremes(answers, question, means)),
        Panel("Pictures", "From highest to lowest", [make_gallery("Mean ratings with 95% intervals.", tiles)]),
    ]
    variances = detail.brown_forsythe
    checks = [
        agreement_sentence(detail.agreement),
        say("Equal variances (Brown-Forsythe)", variances if isinstance(variances, Undefined) else apa.f_is(variances)),
        *check_tables(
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

"""The paper's tables: every question, by class of object and stratum of people."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

from analysis.results.display import apa, figures
from analysis.results.display.blocks import Block, Figure, Panel, Table
from analysis.results.display.cells import RANGE_COLUMNS, SHARE_COLUMNS, Row, extremes, range_cells, share_cells, versus
from analysis.stats.answers import Answers, Question, Score
from analysis.stats.classical import Mean, RatingTests, ShareTests
from analysis.stats.inquiry import ALL, Cells, Inquiry
from analysis.stats.outcomes import Undefined
from analysis.stats.ttests import OneSample, Pearson

Tests = TypeVar("Tests")
KINDS = {"ratings": "Ratings", "pairs": "Pairs", "scenes": "Scene pairs", "scores": "Score"}


def _class_label(key: str) -> str:
    return "All" if key == ALL else key


def _walk(inquiry: Inquiry, cells: Cells[Tests], rows: list[Row]) -> Iterator[tuple[str, Tests]]:
    """Each cell that has results, by stratum and then class. Headings and reasons are added to `rows` on the way."""
    for key, stratum in inquiry.people.items():
        if inquiry.strata:
            rows.append([stratum.label])
        for object_class, by_stratum in cells.items():
            if isinstance(tests := by_stratum[key], Undefined):
                rows.append([_class_label(object_class), tests.reason])
            else:
                yield _class_label(object_class), tests


def _mean_cell(mean: Mean | Undefined | None) -> str:
    if not isinstance(mean, Mean):
        return "–"
    return apa.number(mean.mean) + ("" if mean.sd is None else f" ({apa.number(mean.sd)})")


def _means_table(inquiry: Inquiry, question: Question, cells: Cells[RatingTests]) -> Table:
    groups, rows = inquiry.answers.groups_of(question), list[Row]()
    for label, tests in _walk(inquiry, cells, rows):
        sizes = sorted({mean.n for mean in tests.descriptives.values() if isinstance(mean, Mean)}) or [0]
        row = [label, "–".join(f"{n:,}" for n in dict.fromkeys((sizes[0], sizes[-1])))]
        row += [_mean_cell(tests.descriptives.get(group)) for group in groups]
        if isinstance(fit := tests.anova, Undefined):
            rows.append([*row, fit.reason])
        else:
            rows.append([*row, apa.number(fit.F), f"{fit.df1}, {fit.df2}", apa.p_value(fit.p), apa.bounded(fit.eta2)])
    columns = ["Class", apa.N, *(inquiry.answers.groups[group] for group in groups), apa.F, apa.DF, apa.P, "η²"]
    note = (
        f"{apa.M} ({apa.SD}) of each person's mean rating of the group. As in the paper, the ANOVA takes the groups as "
        "independent samples, and speaks of these pictures only."
    )
    return Table(f"Mean ratings and one-way ANOVA: {question.prompt}", columns, rows, note)


def _pairwise_tables(inquiry: Inquiry, question: Question, cells: Cells[RatingTests]) -> list[Table]:
    answers, tukey, welch = inquiry.answers, list[Row](), list[Row]()
    for label, tests in _walk(inquiry, cells, tukey):
        tukey += [[label, versus(answers, each.a, each.b), *range_cells(each)] for each in tests.tukey]
    for label, tests in _walk(inquiry, cells, welch):
        found = {(each.a, each.b): each.test for each in tests.welch}
        for a, b in combinations(tests.descriptives, 2):
            test, reverse, row = found[a, b], found[b, a], [label, versus(answers, a, b)]
            if isinstance(test, Undefined):
                welch.append([*row, test.reason])
            elif not isinstance(reverse, Undefined):
                row += [apa.number(test.diff), apa.number(test.t), apa.degrees(test.df)]
                welch.append([*row, apa.p_value(test.p), apa.p_value(reverse.p)])
    start = ["Class", "Comparison"]
    tails = ["Difference", apa.T, apa.DF, f"{apa.P} (first higher)", f"{apa.P} (second higher)"]
    simultaneous = "Intervals and p-values are adjusted for all the comparisons within a class."
    directed = "Choose the direction before seeing the data. The p-values are not adjusted."
    return [
        Table(f"Tukey's HSD: {question.prompt}", start + RANGE_COLUMNS, tukey, simultaneous, 2, folded=True),
        Table(f"One-tailed Welch tests: {question.prompt}", start + tails, welch, directed, 2, folded=True),
    ]


def _pearson_tables(inquiry: Inquiry, question: Question, cells: Cells[RatingTests] | Cells[ShareTests]) -> list[Table]:
    rows, found = list[Row](), False
    either: Cells[RatingTests | ShareTests] = {key: dict(row) for key, row in cells.items()}
    for label, tests in _walk(inquiry, either, rows):
        found |= tests.pearson is not None
        if isinstance(test := tests.pearson, Pearson):
            size = [f"{test.n:,}", apa.bounded(test.r), apa.interval(test.lwr, test.upr, unit=True)]
            rows.append([label, *size, apa.number(test.t), apa.p_value(test.p)])
        elif test:
            rows.append([label, test.reason])
    if not (found and inquiry.correlated_groups):
        return []
    names = " and ".join(inquiry.answers.groups[group] for group in inquiry.correlated_groups)
    note = "Two-tailed." + ("" if question.is_choice else " Generous raters alone make raw ratings correlate.")
    columns = ["Class", apa.N, apa.R, "95% CI", apa.T, apa.P]
    return [Table(f"Pearson correlations between {names}: {question.prompt}", columns, rows, note, folded=True)]


def _overview(
    answers: Answers, question: Question, key: str, everyone: Mapping[str, Mapping[str, Mean | OneSample]]
) -> tuple[str, list[Block]]:
    lead = extremes(answers, question, {group: mean.mean for group, mean in everyone.get(ALL, {}).items()})
    cells = {_class_label(name): {g: figures.span(mean) for g, mean in cell.items()} for name, cell in everyone.items()}
    if not any(cells.values()):
        return lead, []
    return lead, [Figure(key, "Everyone, with 95% intervals.", figures.means(answers, question, cells))]


def _rating_panel(inquiry: Inquiry, question: Question, key: str) -> Panel:
    cells = inquiry.rating_tables(question)
    everyone = {
        name: {group: mean for group, mean in tests.descriptives.items() if isinstance(mean, Mean)}
        for name, row in cells.items()
        if not isinstance(tests := row[ALL], Undefined)
    }
    lead, blocks = _overview(inquiry.answers, question, key, everyone)
    blocks += [_means_table(inquiry, question, cells), *_pairwise_tables(inquiry, question, cells)]
    return Panel("Ratings", question.prompt, blocks + _pearson_tables(inquiry, question, cells), lead)


def _leading_groups(inquiry: Inquiry, question: Question) -> Sequence[str]:
    """Where two groups only ever meet each other, one's share tells the other's, so one of them is shown."""
    answers, shown = inquiry.answers, list[str]()
    groups, named = answers.groups_of(question), inquiry.correlated_groups or ()
    columns = {group: answers.columns_of(Score(question, group)) for group in groups}
    for group in sorted(groups, key=lambda group: group not in named):
        if all(columns[group] != columns[other] for other in shown):
            shown.append(group)
    return [group for group in groups if group in shown]


def _pair_panel(inquiry: Inquiry, question: Question, key: str) -> Panel:
    answers, cells, groups = inquiry.answers, inquiry.share_tables(question), _leading_groups(inquiry, question)
    if not groups:
        lead = (
            "These pairs compare pictures of the same group, so no group has a win share. Explore ranks the pictures."
        )
        return Panel(KINDS[question.section], question.prompt, [], lead)
    rows: list[Row] = []
    for label, cell in _walk(inquiry, cells, rows):
        rows += [[label, answers.groups[g], *share_cells(cell.shares[g])] for g in groups if g in cell.shares]
    everyone = {
        name: {
            group: test if isinstance(test, OneSample) else Mean(test.n, test.mean)
            for group, test in tests.shares.items()
            if group in groups and not isinstance(test, Undefined)
        }
        for name, row in cells.items()
        if not isinstance(tests := row[ALL], Undefined)
    }
    lead, blocks = _overview(answers, question, key, everyone)
    note = "Each person's share of the group's pairs that it won, tested against .5, one-tailed."
    title = f"Win shares and one-sample t-tests: {question.prompt}"
    blocks.append(Table(title, ["Class", "Group", *SHARE_COLUMNS], rows, note, 2))
    return Panel(KINDS[question.section], question.prompt, blocks + _pearson_tables(inquiry, question, cells), lead)


def paper_panels(inquiry: Inquiry) -> list[Panel]:
    questions = [q for section in ("ratings", "pairs", "scenes") for q in inquiry.answers.questions(section)]
    return [
        (_pair_panel if question.is_choice else _rating_panel)(inquiry, question, f"q{place}")
        for place, question in enumerate(questions)
    ]

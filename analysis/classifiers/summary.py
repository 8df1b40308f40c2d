"""A report as tables for a spreadsheet, and as text for a terminal."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict, astuple

from analysis.classifiers.report import LEARNERS, Contrast, Estimate, Report

Rows = list[Sequence[str | int | float | None]]

CONTRASTS: dict[Contrast, str] = {
    "own_vs_foreign": "Own culture's model minus the other culture's",
    "own_vs_both": "Own culture's model minus the one trained on both",
    "knowing_culture": "Trained on both: with the culture minus without",
    "borrowing": "Borrowing the other culture's rows minus own rows only",
}
INTERVAL = ("95% low", "95% high")


def format_p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def format_estimate(estimate: Estimate) -> str:
    return f"{estimate.value:.3f} (95% interval {estimate.low:.3f} to {estimate.high:.3f}, {format_p(estimate.p)})"


def remarks(report: Report) -> list[str]:
    """What was done to the data, beyond the giveaways."""
    removed = report.data.removed_items
    removal = [f"Removed from the features, since they mention the target: {', '.join(removed)}."] if removed else []
    return removal + report.data.notes


def warnings(report: Report) -> list[str]:
    return [
        f'"{giveaway.feature}" gives the target away: it {giveaway.reason}. '
        + ("It was removed." if giveaway.removed else "It was kept; leave it out if it is a leak.")
        for giveaway in report.data.giveaways
    ]


def score_rows(report: Report) -> Rows:
    header = ("data", "learner", "trained on", "training rows", "tested on", "AUC", *INTERVAL, "balanced accuracy")
    rows: Rows = [(*header, "true no", "false yes", "false no", "true yes", "tuned to")]
    rows += [
        [
            report.data.source,
            LEARNERS[result.learner],
            result.name,
            result.train_rows,
            score.tested_on,
            score.auc.value,
            score.auc.low,
            score.auc.high,
            score.balanced_accuracy,
            *asdict(score.confusion).values(),
            result.tuned_to,
        ]
        for result in report.results
        for score in result.scores
    ]
    return rows


def sheets(report: Report) -> dict[str, Rows]:
    data, verdict, transfer = report.data, report.verdict, report.transfer
    cultures = [each.culture for each in data.cultures]
    about: Rows = [("data", data.source), ("target", data.target), ("complete", "yes" if report.complete else "no")]
    if verdict:
        about += [("verdict", verdict.headline), ("in figures", verdict.explanation)]
        about += zip(("gap in AUC", *INTERVAL, "p"), astuple(verdict.gap), strict=True)
    about += [(f"{c.culture}: {name}", value) for c in data.cultures for name, value in list(asdict(c).items())[1:]]
    about += [(name.replace("_", " "), str(value)) for name, value in asdict(report.settings).items()]
    about += [("note", note) for note in warnings(report) + remarks(report)]
    about += [("feature column", column) for column in data.columns]
    return {
        "Verdict": about,
        "Scores": score_rows(report),
        "Comparisons": [
            ("comparison", "learner", "tested on", "difference in AUC", *INTERVAL, "p"),
            *(
                (CONTRASTS[each.contrast], LEARNERS[each.learner], each.tested_on, *astuple(each.difference))
                for each in report.comparisons
            ),
        ],
        "Features": [
            ("feature", *(f"{name} in {culture}" for name in ("importance", "correlation") for culture in cultures)),
            *((each.feature, *each.importance, *each.correlation) for each in report.differences),
        ],
        "ROC": [
            ("learner", "trained on", "tested on", "false yes rate", "true yes rate"),
            *(
                (LEARNERS[result.learner], result.name, score.tested_on, *point)
                for result in report.results
                for score in result.scores
                for point in zip(score.false_yes_rate, score.true_yes_rate, strict=True)
            ),
        ],
        "Transfer": [
            ("AUC: trained on (down), tested on (across)", *transfer.cultures),
            *((culture, *row) for culture, row in zip(transfer.cultures, transfer.auc, strict=True)),
        ]
        if transfer
        else [],
    }


def describe(report: Report) -> str:
    data, verdict = report.data, report.verdict
    cultures = [each.culture for each in data.cultures]
    blocks = []
    if verdict:
        blocks += [_wrap(verdict.headline, verdict.explanation, f"Gap in AUC: {format_estimate(verdict.gap)}.")]
    blocks += [
        _wrap(*warnings(report)),
        _align(
            [
                (data.target, "rows", "yes", "train", "test"),
                *((c.culture, *(f"{count:,}" for count in astuple(c)[1:])) for c in data.cultures),
            ]
        ),
    ]
    for learner, name in LEARNERS.items():
        rows = [
            (result.name, *(f"{score.auc.value:.3f} / {score.balanced_accuracy:.3f}" for score in result.scores))
            for result in report.results
            if result.learner == learner
        ]
        blocks.append(_align([(f"{name}: AUC / balanced accuracy", *(f"on {c}" for c in cultures)), *rows]))
    if report.differences:
        rows = [(each.feature, *(f"{share:+.1%}" for share in each.importance)) for each in report.differences]
        blocks.append(_align([("Matters differently (+ towards yes)", *cultures), *rows]))
    return "\n\n".join(filter(None, [*blocks, _wrap(*remarks(report))]))


def _wrap(*paragraphs: str) -> str:
    return "\n".join(textwrap.fill(paragraph, 100, subsequent_indent="  ") for paragraph in paragraphs)


def _align(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("   ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows)

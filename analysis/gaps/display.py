"""A stored report arranged for its page."""

from dataclasses import dataclass
from typing import Any

from analysis.classifiers import summary
from analysis.classifiers.files import parse_report
from analysis.classifiers.report import BORROWING, LEARNERS, OWN, Confusion, Learner, Report, name_models
from analysis.gaps import plots
from analysis.gaps.models import GapReport
from lab.pictures.models import Picture


@dataclass(frozen=True)
class Cell:
    count: int
    percent: int  # of the rows with the same true answer
    is_right: bool


def arrange_report(stored: GapReport, wanted: str) -> dict[str, Any]:
    """Curves and matrices are for one learner at a time: the one `wanted`, or the first that has any."""
    if not stored.result:
        return {}
    report = parse_report(stored.result)
    cultures = tuple(each.culture for each in report.data.cultures)
    results = {(each.learner, each.model): each for each in report.results}
    ready = [learner for learner in LEARNERS if (learner, "a") in results]
    learner = next((each for each in ready if each == wanted), ready[0])
    transfer = report.transfer if report.transfer and len(report.transfer.cultures) > 1 else None
    return {
        "result": report,
        "cultures": cultures,
        "p": summary.format_p(report.verdict.gap.p) if report.verdict else "",
        "warnings": summary.warnings(report),
        "remarks": summary.remarks(report),
        "learners": [(each, LEARNERS[each]) for each in ready],
        "learner": learner,
        "score_rows": [
            {
                "name": name,
                "model": model,
                "cells": [
                    {
                        "score": found.scores[test] if (found := results.get((each, model))) else None,
                        "own": model == own,
                    }
                    for test, own in enumerate(OWN)
                    for each in LEARNERS
                ],
                "results": [results.get((each, model)) for each in LEARNERS],
            }
            for model, name in name_models(cultures).items()
        ],
        "tests": [_arrange_test(report, learner, test) for test in (0, 1)],
        "comparison_rows": _arrange_comparisons(report, cultures),
        "difference_rows": [
            (each.feature, [(100 * s, r) for s, r in zip(each.importance, each.correlation, strict=True)])
            for each in report.differences
        ],
        "galleries": _arrange_mistakes(stored, report, cultures),
        "gap_figure": plots.gap_figure(report),
        "features_figure": plots.features_figure(report),
        "transfer": transfer,
        "transfer_figure": transfer and plots.transfer_figure(transfer, cultures),
    }


def _arrange_test(report: Report, learner: Learner, test: int) -> dict[str, Any]:
    return {
        "rows": report.data.cultures[test],
        "id": f"roc-{test}",
        "figure": plots.roc_figure(report, learner, test),
        "matrices": [
            (result, result.scores[test], _confusion_rows(result.scores[test].confusion))
            for result in report.results
            if result.learner == learner and result.model != BORROWING[1 - test]
        ],
    }


def _confusion_rows(counts: Confusion) -> list[tuple[str, list[Cell]]]:
    rows = {"no": (counts.true_no, counts.false_yes), "yes": (counts.false_no, counts.true_yes)}
    return [
        (truth, [Cell(count, round(100 * count / sum(row)), said == place) for said, count in enumerate(row)])
        for place, (truth, row) in enumerate(rows.items())
    ]


def _arrange_comparisons(report: Report, cultures: tuple[str, ...]) -> list[tuple[str, list[Any]]]:
    found = {(each.contrast, each.tested_on, each.learner): each.difference for each in report.comparisons}
    return [
        (name, [found.get((contrast, culture, learner)) for culture in cultures for learner in LEARNERS])
        for contrast, name in summary.CONTRASTS.items()
    ]


def _arrange_mistakes(stored: GapReport, report: Report, cultures: tuple[str, ...]) -> list[tuple[str, str, list[Any]]]:
    """For each culture, the other one, and the pictures with their true answers. Deleted ones are passed over."""
    pictures = Picture.objects.in_bulk(stored.pictures)
    shown = [(pictures[pk], each) for pk, each in zip(stored.pictures, report.mistakes, strict=False) if pk in pictures]
    return [
        (culture, other, own)
        for culture, other in (cultures, cultures[::-1])
        if (own := [(picture, mistake.answer) for picture, mistake in shown if mistake.culture == culture])
    ]

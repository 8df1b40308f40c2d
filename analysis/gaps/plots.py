"""A report's Plotly figures, as plain dictionaries. Plotly reads tags in labels, so users' text is escaped here."""

from collections.abc import Sequence
from html import escape
from typing import Any

from analysis.classifiers.report import BORROWING, LEARNERS, Estimate, Learner, Model, Report, Transfer

Figure = dict[str, Any]

CULTURE_COLOURS = ("#0072b2", "#d55e00")
INK, GREY, GREEN = "#1c1b19", "#8b857a", "#009e73"
LINES: dict[Model, tuple[str, str]] = {
    "a": (CULTURE_COLOURS[0], "solid"),
    "b": (CULTURE_COLOURS[1], "solid"),
    "both": (GREY, "solid"),
    "both_with_culture": (INK, "dot"),
    "a_borrowing": (GREEN, "dash"),
    "b_borrowing": (GREEN, "dash"),
}


def _label(text: str, length: int = 36) -> str:
    return escape(text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}", quote=False)


def _categories(names: Sequence[str], **more: Any) -> Figure:
    """An axis by position, since two names may be cut to the same label, or look like numbers or dates."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(names)}
    return {**ticks, "showgrid": False, "zeroline": False, "fixedrange": True, **more}


def gap_figure(report: Report) -> Figure | None:
    if not report.verdict:
        return None
    colours = dict(zip((each.culture for each in report.data.cultures), CULTURE_COLOURS, strict=True))
    rows: list[tuple[str, Estimate, str]] = [
        (f"{LEARNERS[each.learner]}, on {_label(each.tested_on, 20)}", each.difference, colours[each.tested_on])
        for each in report.comparisons
        if each.contrast == "own_vs_foreign"
    ]
    rows.append(("<b>The mean, which is tested</b>", report.verdict.gap, INK))
    data = [
        {
            "x": [gap.value],
            "y": [place],
            "mode": "markers",
            "marker": {"color": colour, "size": 13 if colour == INK else 8, "symbol": 2 if colour == INK else 0},
            "error_x": {
                "array": [gap.high - gap.value],
                "arrayminus": [gap.value - gap.low],
                "color": colour,
                "width": 0,
            },
            "hovertemplate": f"{gap.value:.3f} ({gap.low:.3f} to {gap.high:.3f})<extra></extra>",
        }
        for place, (_, gap, colour) in enumerate(rows)
    ]
    ends = [0.0, *(end for _, gap, _ in rows for end in (gap.low, gap.high))]
    layout = {
        "showlegend": False,
        "margin": {"t": 10},
        "xaxis": {
            "title": {"text": "Gap in AUC"},
            "range": [min(ends) - 0.02, max(ends) + 0.02],
            "zerolinecolor": GREY,
        },
        "yaxis": _categories([name for name, _, _ in rows], range=[len(rows) - 0.5, -0.5]),
    }
    return {"data": data, "layout": layout}


def roc_figure(report: Report, learner: Learner, test: int) -> Figure:
    data = [
        {
            "x": result.scores[test].false_yes_rate,
            "y": result.scores[test].true_yes_rate,
            "name": f"{_label(result.name, 40)} ({result.scores[test].auc.value:.2f})",
            "mode": "lines",
            "line": {"color": LINES[result.model][0], "dash": LINES[result.model][1], "width": 2.5 - (place > 1)},
            "hovertemplate": "finds %{y:.0%} of the yes rows,<br>with %{x:.0%} false alarms<extra></extra>",
        }
        for place, result in enumerate(each for each in report.results if each.learner == learner)
        if result.model != BORROWING[1 - test]
    ]
    axis = {"range": [-0.01, 1.01], "tickformat": ".0%", "zeroline": False}
    layout = {
        "showlegend": True,
        "margin": {"t": 10},
        "legend": {"orientation": "v", "x": 0, "y": -0.2, "yanchor": "top", "font": {"size": 12}},
        "xaxis": {**axis, "title": {"text": "False positive rate"}},
        "yaxis": {**axis, "title": {"text": "True positive rate"}},
        "shapes": [
            {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "layer": "below", "line": {"color": "#e0dace"}}
        ],
    }
    return {"data": data, "layout": layout}


def features_figure(report: Report) -> Figure:
    data = [
        {
            "type": "bar",
            "orientation": "h",
            "name": _label(culture.culture),
            "x": [each.importance[index] for each in report.differences],
            "y": list(range(len(report.differences))),
            "marker": {"color": CULTURE_COLOURS[index]},
            "hovertemplate": "%{x:+.1%}",
        }
        for index, culture in enumerate(report.data.cultures)
    ]
    layout = {
        "bargap": 0.3,
        "xaxis": {"title": {"text": "← towards no · towards yes →"}, "tickformat": ".1~%", "zerolinecolor": GREY},
        "yaxis": _categories([_label(each.feature) for each in report.differences], autorange="reversed"),
    }
    return {"data": data, "layout": layout}


def transfer_figure(transfer: Transfer, compared: Sequence[str]) -> Figure:
    """The colour compares models on one test set, down a column: some cultures are simply easier than others."""
    names = [f"<b>{_label(name, 20)}</b>" if name in compared else _label(name, 20) for name in transfer.cultures]
    losses = [[transfer.auc[test][test] - auc for test, auc in enumerate(row)] for row in transfer.auc]
    reach = max(0.2, *(abs(loss) for row in losses for loss in row))
    heat = {
        "type": "heatmap",
        "z": losses,
        "zmin": -reach,
        "zmax": reach,
        "colorscale": [[0, "#8c510a"], [0.5, "#f6f3ec"], [1, "#1f45a8"]],
        "colorbar": {"title": {"text": "AUC lost", "side": "right"}, "thickness": 10, "outlinewidth": 0},
        "xgap": 1,
        "ygap": 1,
        "text": [[f"{auc:.2f}".removeprefix("0") for auc in row] for row in transfer.auc],
        "texttemplate": "%{text}",
        "customdata": [[f"Trained on {trained}, tested on {tested}" for tested in names] for trained in names],
        "hovertemplate": "%{customdata}<br>AUC %{text}, %{z:.2f} below its own model<extra></extra>",
    }
    layout = {
        "height": 200 + min(32 * len(names), 720),
        "xaxis": _categories(names, title={"text": "Tested on"}, side="top", tickangle=-50 if len(names) > 4 else 0),
        "yaxis": _categories(names, title={"text": "Trained on"}, autorange="reversed"),
    }
    return {"data": [heat], "layout": layout}

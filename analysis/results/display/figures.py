"""Plotly figures as plain data. Plotly reads tags in labels, so every user's text goes through `_label`."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from textwrap import shorten, wrap
from typing import Any

import numpy as np

from analysis.results.display.blocks import Thumbnails
from analysis.stats.answers import Answers, Question
from analysis.stats.classical import Mean
from analysis.stats.exploration import Distribution, ItemMean
from analysis.stats.outcomes import Floats, Interval
from analysis.stats.ttests import OneSample

Spec = dict[str, Any]
# Okabe and Ito's colour-blind-safe set, in the order of the style sheet's.
COLOURS = ("#0072b2", "#d55e00", "#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#625d54", "#b8ad16")
INK, GUIDE, ACCENT = "#1c1b19", "#8b857a", "#1f45a8"
LOW, MIDDLE, HIGH = np.array([140, 81, 10]), np.array([222, 217, 205]), np.array([1, 102, 94])  # Of a Likert bar.
MAX_THUMBNAILS = 16
MAX_POINTS = 2000
MAX_LINES = 60  # In a plot of intervals.


def colour(answers: Answers, group: str) -> str:
    """A group keeps its colour in every plot."""
    return COLOURS[list(answers.groups).index(group) % len(COLOURS)] if group in answers.groups else ACCENT


def _label(text: str, width: int = 60) -> str:
    lines = wrap(shorten(text, 3 * width, placeholder="…") if len(text) > 3 * width else text, width)
    return "<br>".join(escape(line, quote=False).replace("%{", "%\u2060{") for line in lines)


def _ticks(labels: Sequence[str], width: int = 24) -> Spec:
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [_label(text, width) for text in labels],
        "zeroline": False,
    }


def _guide(axis: str, at: float) -> Spec:
    other = "y" if axis == "x" else "x"
    ends = {f"{axis}0": at, f"{axis}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    return {"type": "line", "layer": "between", "line": {"color": GUIDE, "width": 1, "dash": "dot"}, **ends}


def _dots(axis: str, places: Sequence[float], values: Sequence[Interval], shade: str | list[str], **extra: Any) -> Spec:
    """Estimates with whiskers along one axis."""
    whiskers = {
        "array": [value.upr - value.estimate for value in values],
        "arrayminus": [value.estimate - value.lwr for value in values],
        "color": shade if isinstance(shade, str) else GUIDE,
        "thickness": 2,
        "width": 0,
    }
    return {
        "mode": "markers",
        axis: [value.estimate for value in values],
        "y" if axis == "x" else "x": list(places),
        f"error_{axis}": whiskers,
        "marker": {"color": shade, "size": 8},
        "customdata": [[value.lwr, value.upr] for value in values],
        "hovertemplate": f"%{{{axis}:.2f}} [%{{customdata[0]:.2f}}, %{{customdata[1]:.2f}}]<extra></extra>",
        **extra,
    }


def span(mean: Mean | ItemMean | OneSample) -> Interval:
    return Interval(mean.mean, *(mean.mean if end is None else end for end in (mean.lwr, mean.upr)))


def _image(source: str, x: float, y: float, width: float, height: float) -> Spec:
    place = {"xref": "x", "yref": "y", "xanchor": "center", "yanchor": "middle", "x": x, "y": y}
    return {"source": source, "sizex": width, "sizey": height, "layer": "above", **place}


def _scale(question: Question, origin: float, room: float = 0.04) -> list[float] | None:
    margin = room * (question.high - question.low)
    return [question.low + origin - margin, question.high + origin + margin] if math.isfinite(margin) else None


def means(answers: Answers, question: Question, cells: Mapping[str, Mapping[str, Interval]]) -> Spec:
    """Each group's mean or win share with its interval, side by side within each of the named cells."""
    groups = [group for group in (*answers.groups, "") if any(group in cell for cell in cells.values())]
    traces = []
    for place, group in enumerate(groups):
        width = min(0.16, 0.8 / len(groups))
        shift = (place - (len(groups) - 1) / 2) * width
        points = {at + shift: cell[group] for at, cell in enumerate(cells.values()) if group in cell}
        name, shade = _label(answers.groups.get(group, "")), colour(answers, group)
        traces.append(_dots("y", list(points), list(points.values()), shade, name=name, legendgroup=group))
        if question.section != "scores":
            # A stem from the foot of the scale, or from one half, shows the size at a glance.
            foot = 0.5 if question.is_choice else question.low + answers.origin
            traces.append({
                "type": "bar", "x": list(points), "y": [value.estimate - foot for value in points.values()],
                "base": foot, "width": 0.86 * width, "marker": {"color": shade, "opacity": 0.3},
                "legendgroup": group, "showlegend": False, "hoverinfo": "skip",
            })  # fmt: skip
    title = {"ratings": "Mean rating", "scores": "Mean"}.get(question.section, "Share of pairs won")
    layout = {
        "height": 340,
        "barmode": "overlay",
        "showlegend": groups != [""],
        "xaxis": {**_ticks(list(cells)), "showgrid": False, "range": [-0.5, len(cells) - 0.5]},
        "yaxis": {"title": {"text": title}, "range": _scale(question, 0 if question.is_choice else answers.origin)},
        "shapes": [_guide("y", 0.5)] if question.is_choice else [],
    }
    return {"data": traces, "layout": layout}


def intervals(rows: Mapping[str, Interval], title: str) -> Spec:
    """Differences or scores with their intervals, one a line, against zero."""
    shades = [ACCENT if value.lwr > 0 or value.upr < 0 else GUIDE for value in rows.values()]
    layout = {
        "height": 100 + 30 * len(rows),
        "xaxis": {"title": {"text": title}, "zeroline": False},
        "yaxis": {**_ticks(list(rows), 44), "range": [len(rows) - 0.5, -0.5]},
        "shapes": [_guide("x", 0)],
    }
    return {"data": [_dots("x", range(len(rows)), list(rows.values()), shades)], "layout": layout}


def _names(answers: Answers, item: ItemMean) -> str:
    return _label(" against ".join(answers.picture_names.get(key, key) for key in item.pictures))


def pictures_on_scale(
    answers: Answers,
    question: Question,
    groups: Mapping[str, Interval],
    pictures: Sequence[ItemMean],
    thumbnails: Thumbnails,
) -> Spec:
    """Each picture hangs at the height of its mean rating, and each group's mean is a band behind its pictures."""
    shown = len(pictures) <= MAX_THUMBNAILS and all(picture.pictures[0] in thumbnails for picture in pictures)
    traces, images, shapes, centres, names, start = [], [], [], [], [], 0.0
    length = question.high - question.low
    for group, mean in groups.items():
        own = sorted((picture for picture in pictures if picture.groups[0] == group), key=lambda each: -each.mean)
        places, shade = [start + rank for rank in range(len(own))], colour(answers, group)
        dots = _dots("y", places, [span(picture) for picture in own], shade, opacity=0 if shown else 0.7)
        names_of = [_names(answers, picture) for picture in own]
        traces.append(dots | {"text": names_of, "hovertemplate": "%{text}: %{y:.2f}<extra></extra>"})
        if shown:
            hung = zip(own, places, strict=True)
            images += [_image(thumbnails[each.pictures[0]], x, each.mean, 0.84, 0.22 * length) for each, x in hung]
        across = {"x0": start - 0.65, "x1": start + len(own) - 0.35, "layer": "below", "type": "rect"}
        for low, high, opacity in ((question.low - length, question.high + length, 0.06), (mean.lwr, mean.upr, 0.3)):
            shapes.append(
                {**across, "y0": low, "y1": high, "fillcolor": shade, "opacity": opacity, "line": {"width": 0}}
            )
        line = {"color": shade, "width": 2}
        shapes.append({**across, "type": "line", "y0": mean.estimate, "y1": mean.estimate, "line": line})
        centres.append(start + (len(own) - 1) / 2)
        names.append(f"<b>{_label(answers.groups[group], 24)}</b>, mean {mean.estimate:.2f}")
        start += len(own) + 0.5
    points = range(int(question.low), int(question.high) + 1) if length < 11 and question.labels else None
    ticks = {
        "tickvals": list(points or []),
        "ticktext": [_label(f"{question.labels.get(p, '')} {p}", 16) for p in points or []],
    }
    layout = {
        "height": 370,
        "margin": {"t": 10},
        "showlegend": False,
        "xaxis": {
            "tickvals": centres,
            "ticktext": names,
            "range": [-0.7, start - 0.8],
            "zeroline": False,
            "showgrid": False,
        },
        "yaxis": {"range": _scale(question, answers.origin, 0.11), "zeroline": False, **(ticks if points else {})},
        "images": images,
        "shapes": shapes,
    }
    return {"data": traces, "layout": layout}


def win_shares(answers: Answers, pairs: Sequence[ItemMean], thumbnails: Thumbnails) -> Spec:
    """Each pair as a column between its two pictures. The dot lies nearer the one that was chosen more often."""
    shown = len(pairs) <= MAX_THUMBNAILS and all(key in thumbnails for pair in pairs for key in pair.pictures)
    dots = _dots("y", range(len(pairs)), [span(pair) for pair in pairs], [colour(answers, p.groups[0]) for p in pairs])
    dots |= {"text": [_names(answers, pair) for pair in pairs], "hovertemplate": "%{text}: %{y:.0%}<extra></extra>"}
    images = [
        _image(thumbnails[key], place, height, 0.92, 0.3)
        for place, pair in enumerate(pairs if shown else [])
        for key, height in zip(pair.pictures, (1.17, -0.17), strict=True)
    ]
    firsts = {answers.groups[pair.groups[0]] for pair in pairs}
    title = (
        f"Chose {_label(firsts.pop(), 30)}" if len(firsts) == 1 else f"Chose the {'upper' if shown else 'first'} one"
    )
    layout = {
        "height": 370,
        "margin": {"t": 10, "b": 10},
        "xaxis": {"visible": False, "range": [-0.5, len(pairs) - 0.5]},
        "yaxis": {
            "title": {"text": title},
            "range": [-0.34, 1.34] if shown else [-0.03, 1.03],
            "tickvals": [0, 0.25, 0.5, 0.75, 1],
            "tickformat": ".0%",
            "zeroline": False,
        },
        "images": images,
        "shapes": [_guide("y", 0.5)],
    }
    return {"data": [dots], "layout": layout}


def scatter(x: Floats, y: Floats, x_title: str, y_title: str) -> Spec:
    """People with the same two scores share a dot, whose area counts them."""
    points, counts = np.unique(np.round(x, 6) + 1j * np.round(y, 6), return_counts=True)
    if len(points) > MAX_POINTS:
        across, up = (1.1 * (float(np.ptp(values)) or 1) / math.isqrt(MAX_POINTS) for values in (x, y))
        return scatter(np.round(x / across) * across, np.round(y / up) * up, x_title, y_title)
    sizes = np.sqrt(counts / max(counts.max(), 6)) * 15 + 2
    traces: list[Spec] = [{
        "mode": "markers", "x": points.real.tolist(), "y": points.imag.tolist(), "text": counts.tolist(),
        "marker": {"size": sizes.round(1).tolist(), "color": ACCENT, "opacity": 0.45, "line": {"width": 0}},
        "hovertemplate": "%{x:.2f}, %{y:.2f}: %{text} answered so<extra></extra>",
    }]  # fmt: skip
    if np.ptp(x) > 0:
        ends = np.array([x.min(), x.max()])
        fitted = y.mean() + (ends - x.mean()) * np.cov(x, y)[0, 1] / x.var(ddof=1)
        line = {"color": INK, "width": 1.5}
        traces.append({"mode": "lines", "x": ends.tolist(), "y": fitted.tolist(), "line": line, "hoverinfo": "skip"})
    axes = {axis: {"title": {"text": _label(text, 40)}} for axis, text in (("xaxis", x_title), ("yaxis", y_title))}
    return {"data": traces, "layout": {"height": 340, "margin": {"t": 10}, "showlegend": False, **axes}}


def likert(answers: Answers, question: Question, distribution: Distribution) -> Spec:
    """Shares of answers, stacked outwards from the middle of the scale."""
    groups = [group for group, counts in distribution.counts.items() if sum(counts)]
    counts = np.array([distribution.counts[group] for group in groups])
    shares = counts / counts.sum(axis=1, keepdims=True)
    starts = shares.cumsum(axis=1) - shares
    size = len(distribution.points)
    starts -= (starts[:, size // 2] + size % 2 * shares[:, size // 2] / 2)[:, None]
    traces = []
    for place, point in enumerate(distribution.points):
        lean = 2 * place / max(size - 1, 1) - 1
        shade = (MIDDLE + abs(lean) * ((HIGH if lean > 0 else LOW) - MIDDLE)).round().astype(int).tolist()
        name = f"{point:.4g} {question.labels.get(round(point), '') if point == round(point) else ''}"
        traces.append({
            "type": "bar", "orientation": "h", "name": _label(name), "y": list(range(len(groups))),
            "x": shares[:, place].tolist(), "base": starts[:, place].tolist(),
            "marker": {"color": f"rgb({shade[0]},{shade[1]},{shade[2]})"},
            "text": [f"{share:.0%}" if share >= 0.05 else "" for share in shares[:, place]],
            "textposition": "inside", "insidetextanchor": "middle", "textangle": 0,
            "customdata": counts[:, place].tolist(), "hovertemplate": "%{customdata:,} answers",
        })  # fmt: skip
    ticks = [-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1]
    layout = {
        "height": 120 + 46 * len(groups),
        "barmode": "overlay",
        "xaxis": {"tickvals": ticks, "ticktext": [f"{abs(tick):.0%}" for tick in ticks]},
        "yaxis": {**_ticks([answers.groups[group] for group in groups]), "range": [len(groups) - 0.5, -0.5]},
        "shapes": [_guide("x", 0)],
    }
    return {"data": traces, "layout": layout}


def histogram(distribution: Distribution) -> Spec:
    bars = {"type": "bar", "x": distribution.points, "y": distribution.counts[""], "marker": {"color": ACCENT}}
    return {"data": [bars], "layout": {"height": 300, "yaxis": {"title": {"text": "People"}}}}


def evidence(paths: Mapping[str, Sequence[tuple[int, float]]], thresholds: set[float]) -> Spec:
    """E-values on a logarithmic scale, cut off where more evidence would change nothing."""
    dashes = ("solid", "dash", "dot", "dashdot", "longdash")
    traces = [
        {
            "mode": "lines", "name": _label(name), "x": [n for n, _ in path],
            "y": [10 ** min(max(log10_e, -2), 6) for _, log10_e in path],
            "line": {"color": (ACCENT, INK, "#8c510a", "#01665e")[place % 4], "dash": dashes[place % 5], "width": 2},
            "hovertemplate": "%{x:,} people: e = %{y:,.3r}",
        }
        for place, (name, path) in enumerate(paths.items())
    ]  # fmt: skip
    ticks = {"tickvals": [0.01, 1, 100, 1e4, 1e6], "ticktext": ["0.01", "1", "100", "10,000", "1,000,000+"]}
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y1": 10**6.3, "layer": "below", "line": {"width": 0}}
    layout = {
        "height": 320,
        "showlegend": True,
        "xaxis": {"title": {"text": "People, as they finished"}, "rangemode": "tozero"},
        "yaxis": {"type": "log", "range": [-2.2, 6.3], "title": {"text": "e-value"}, **ticks},
        "shapes": [{**band, "y0": threshold, "fillcolor": "rgba(28,107,69,0.08)"} for threshold in sorted(thresholds)],
    }
    return {"data": traces, "layout": layout}

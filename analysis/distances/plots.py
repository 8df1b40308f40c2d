"""The report's Plotly figures, as plain dictionaries. Plotly reads tags in labels, so users' text is escaped here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from analysis.fuzzy.arithmetic import ARRAYS
from analysis.fuzzy.behaviours import Behaviour
from analysis.fuzzy.controller import Controller
from analysis.fuzzy.explanation import Explanation
from analysis.fuzzy.scores import Scores
from analysis.fuzzy.validation import Validation
from analysis.fuzzy.variables import NoAnswer, Numeric, Score, Variable

Figure = dict[str, Any]

_ACCENT, _INK, _GREY = "#1f45a8", "#1c1b19", "#8b857a"
_TERM_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", _INK)
_MOST_DOTS = 400


@dataclass(frozen=True)
class MappingPlot:
    behaviour: str
    figure: Figure
    caption: str


def _label(text: str) -> str:
    return escape(text, quote=False)


def _axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": _label(title[:1].upper() + title[1:])}, **more}


def _line(x: Any, y: Any, name: str, colour: str | None, **more: Any) -> dict[str, Any]:
    return {"x": x, "y": y, "name": _label(name), "mode": "lines", "line": {"color": colour, "width": 2.5}, **more}


def _rounded(values: Any) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def memberships(variable: Numeric, table: Scores | None) -> Figure:
    """The fitted curves over the c-means degrees of each score, as in the paper's first figure."""
    x = np.linspace(variable.low, variable.high, 201)
    curves = zip(variable.terms, variable.degrees(x, ARRAYS), _TERM_COLOURS, strict=False)
    data = [_line(_rounded(x), _rounded(y), term, colour) for term, y, colour in curves]
    if table and variable.name in table.columns and variable.name not in table.text_columns:
        from analysis.fuzzy.clustering import c_means_degrees

        rows = [(row, cell) for row, cell in enumerate(table.columns[variable.name]) if cell is not None]
        rows = rows[:: len(rows) // _MOST_DOTS + 1]
        scores = np.array([cell for _, cell in rows], dtype=float)
        names = [_label(table.places[row]) if table.places else "" for row, _ in rows]
        dots = {"x": _rounded(scores), "text": names, "mode": "markers", "showlegend": False}
        dots["hovertemplate"] = "%{text} %{x}<extra></extra>"
        for degrees, colour in zip(c_means_degrees(scores, variable.centres), _TERM_COLOURS, strict=False):
            data.append({**dots, "y": _rounded(degrees), "marker": {"color": colour, "size": 6, "opacity": 0.45}})
        data.append({**dots, "y": [-0.06] * len(rows), "marker": {"symbol": "line-ns-open", "color": _INK}})
    rule = {"type": "line", "y0": 0, "y1": 1, "line": {"color": _GREY, "width": 1, "dash": "dot"}}
    layout = {
        "xaxis": _axis(variable.name, range=[variable.low, variable.high]),
        "yaxis": _axis("membership", range=[-0.12, 1.05]),
        "shapes": [{**rule, "x0": centre, "x1": centre} for centre in variable.centres],
    }
    return {"data": data, "layout": layout}


def mappings(controller: Controller, scores: Mapping[str, Score], first: Sequence[str] = ()) -> list[MappingPlot]:
    """Each behaviour over two of its variables, those in `first` if it has them. The rest are held at `scores`."""
    return [_mapping(controller, behaviour, scores, first) for behaviour in controller.behaviours]


def _mapping(
    controller: Controller, output: Behaviour, scores: Mapping[str, Score], first: Sequence[str]
) -> MappingPlot:
    def value(changes: Mapping[str, Score]) -> float | None:
        try:
            return round(controller.evaluate({**scores, **changes}, output.name), 2)
        except NoAnswer:
            return None

    def points(variable: Variable, count: int) -> Sequence[Score]:
        if isinstance(variable, Numeric):
            return list(np.linspace(variable.low, variable.high, count).tolist())
        return variable.terms

    variables = controller.maps[output.name].base.variables
    ranked = sorted(variables, key=lambda variable: (variable.name not in first, variable.kind != "numeric"))
    across, *others = sorted(ranked[:2], key=lambda variable: variable.kind != "numeric")
    title = f"{output.name} ({output.unit})"
    ends = [output.intercept + output.slope * end for end in (output.low, output.high)]
    span = [min(output.low, *ends), max(output.high, *ends)]
    data: list[Figure]
    layout = {"xaxis": _axis(across.name), "yaxis": _axis(title, range=span), "showlegend": bool(others)}
    here: list[Any] = [scores.get(across.name), value({})]
    if others and isinstance(up := others[0], Numeric):
        x, y = points(across, 49), points(up, 49)
        z = [[value({across.name: a, up.name: b}) for a in x] for b in y]
        colours = [[0, "#f6ecd2"], [0.5, "#9db9e3"], [1, _ACCENT]]
        surface = {"type": "contour", "x": x, "y": y, "z": z, "colorscale": colours, "connectgaps": False}
        data = [surface | {"name": "", "line": {"color": "#fff"}, "colorbar": {"title": output.unit, "thickness": 12}}]
        layout |= {"yaxis": _axis(up.name, range=[y[0], y[-1]]), "xaxis": _axis(across.name, range=[x[0], x[-1]])}
        layout["showlegend"], here[1] = False, here[1] and scores.get(up.name)
    else:
        x = points(across, 201)
        shown = [_label(each) if isinstance(each, str) else each for each in x]
        series = {f"{other.name}: {term}": {other.name: term} for other in others for term in other.terms} or {"": {}}
        data = [
            _line(shown, [value({across.name: a, **level}) for a in x], name, None if others else _ACCENT)
            for name, level in series.items()
        ]
        if not isinstance(across, Numeric):
            data = [trace | {"type": "bar", "marker": {"color": trace["line"]["color"]}} for trace in data]
            layout |= {"xaxis": _axis(across.name, type="category"), "yaxis": _axis(title)}
    if here[1] is not None and isinstance(across, Numeric):
        marker = {"size": 13, "color": "#d55e00", "line": {"color": "#fff", "width": 2}}
        at = {"x": [across.read(here[0])], "y": [float(here[1])]}
        data.append(at | {"name": "this input", "mode": "markers", "marker": marker, "showlegend": False})
    layout["uirevision"] = repr([span, *(variable.name for variable in ranked[:2])])
    held = ", ".join(f"{variable.name} {_spelt(scores.get(variable.name))}" for variable in ranked[2:])
    return MappingPlot(output.name, {"data": data, "layout": layout}, f"With {held}." if held else "")


def _spelt(score: Score | None) -> str:
    return f"{score:g}" if isinstance(score, float) else score or "missing"


def area(output: Behaviour, explanation: Explanation) -> Figure:
    """The behaviour's values, the area that the rules leave of them, and its centre."""
    import skfuzzy

    x = np.linspace(output.low, output.high, 301)
    shapes = [skfuzzy.trapmf(x, shape) for shape in output.shapes]
    left = np.max([np.minimum(shape, h) for shape, h in zip(shapes, explanation.heights.values(), strict=True)], axis=0)
    fill = {"fill": "tozeroy", "fillcolor": "rgba(31,69,168,.18)", "mode": "none", "showlegend": False}
    data = [{"x": _rounded(x), "y": _rounded(left), "hoverinfo": "skip", **fill}] + [
        _line(shape, [0, 1, 1, 0], term, colour)
        for shape, term, colour in zip(output.shapes, output.terms, _TERM_COLOURS, strict=False)
    ]
    centre = explanation.centre_of_area
    layout = {
        "xaxis": _axis(f"{output.name} ({output.unit})"),
        "yaxis": _axis("membership", range=[0, 1.3]),
        "shapes": [{"type": "line", "x0": centre, "x1": centre, "y0": 0, "y1": 1.04, "line": {"color": _INK}}],
        "annotations": [{"x": centre, "y": 1.17, "text": f"centre of area {centre:.1f}", "showarrow": False}],
    }
    return {"data": data, "layout": layout}


def agreement(result: Validation) -> Figure:
    """Each country's measured distance against the mapping's."""
    countries = result.countries[:_MOST_DOTS]
    predicted, measured = [each.predicted for each in countries], [each.measured for each in countries]
    span = [min(predicted + measured) - 5, max(predicted + measured) + 5]
    dots = {
        "x": _rounded(predicted),
        "y": _rounded(measured),
        "text": [f"{_label(each.country)} (n = {each.count})" for each in countries],
        "mode": "markers",
        "showlegend": False,
        "marker": {"color": _ACCENT, "size": 9, "opacity": 0.75},
        "hovertemplate": "%{text}<br>mapping %{x:.1f} cm, measured %{y:.1f} cm<extra></extra>",
    }
    guides = [
        _line(span, span, "a perfect mapping", _GREY, line={"color": _GREY, "width": 1.5}),
        _line(span, [result.constant] * 2, "the constant", None, line={"color": "#d55e00", "dash": "dash"}),
    ]
    layout = {"xaxis": _axis("the mapping's distance (cm)"), "yaxis": _axis("measured, mean by country (cm)")}
    return {"data": [*guides, dots], "layout": layout}

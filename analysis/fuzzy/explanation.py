"""Why an input gives its output: each step of the inference, as numbers and as sentences."""

from collections.abc import Mapping
from dataclasses import dataclass

from analysis.fuzzy.arithmetic import FLOATS
from analysis.fuzzy.controller import Controller
from analysis.fuzzy.names import listed
from analysis.fuzzy.variables import Numeric, Score, Variable

# Smaller differences between the table and plain inference do not show at one decimal.
_NOTICEABLE = 0.05


@dataclass(frozen=True)
class Firing:
    sentence: str
    strength: float


@dataclass(frozen=True)
class Explanation:
    behaviour: str
    unit: str
    value: float
    centre_of_area: float
    degrees: dict[str, dict[str, float]]
    firings: tuple[Firing, ...]
    heights: dict[str, float]
    steps: tuple[str, ...]


def explain(controller: Controller, scores: Mapping[str, Score | None], behaviour: str) -> Explanation:
    """Raises NoAnswer where `Controller.evaluate` does."""
    value = controller.evaluate(scores, behaviour)
    mapping = controller.map_for(behaviour)
    base, point = mapping.base, mapping.point(scores)
    output = base.behaviour
    degrees = base.degrees(point, FLOATS)
    heights = dict(zip(output.terms, base.heights(degrees, FLOATS), strict=True))
    centre, ordered = output.centre_of_area(list(heights.values()), FLOATS), mapping.uncalibrated(scores)

    steps = [_reading(*each) for each in zip(base.variables, point, degrees, strict=True)]
    cuts = listed((f"“{term}” at {height:.2f}" for term, height in heights.items() if height >= 0.005), "and")
    steps.append(f"The rules cut {cuts}. The centre of the area left is {centre:.1f} {output.unit}.")
    if abs(ordered - centre) > _NOTICEABLE:
        steps.append(f"To keep the order that the rules ask for, it is levelled to {ordered:.1f} {output.unit}.")
    if (output.intercept, output.slope) != (0, 1):
        steps.append(f"Calibration gives {output.intercept:.1f} + {output.slope:.2f} × {ordered:.1f} = {value:.1f}.")
    strengths = base.strengths(degrees, FLOATS)
    return Explanation(
        behaviour=behaviour,
        unit=output.unit,
        value=value,
        centre_of_area=centre,
        degrees={v.name: dict(zip(v.terms, d, strict=True)) for v, d in zip(base.variables, degrees, strict=True)},
        firings=tuple(Firing(rule.sentence, strength) for rule, strength in zip(base.rules, strengths, strict=True)),
        heights=heights,
        steps=tuple(steps),
    )


def _reading(variable: Variable, x: float, degrees: list[float]) -> str:
    name = variable.name.capitalize()
    if not isinstance(variable, Numeric):
        return f"{name} is {variable.terms[int(x)]}."
    memberships = listed((f"{d:.2f} {term}" for term, d in zip(variable.terms, degrees, strict=True)), "and")
    held = min(max(x, variable.centres[0]), variable.centres[-1])
    beyond = f" lies beyond the outer centre, so it is read as {held:.1f}, which" if held != x else ""
    return f"{name} {x:g}{beyond} is {memberships}."

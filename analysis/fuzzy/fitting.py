"""From a table of scores and a rule base in sentences to a controller."""

import math
from dataclasses import replace

from analysis.fuzzy.behaviours import BEHAVIOURS, DISTANCE, WIDEST, Behaviour
from analysis.fuzzy.clustering import RADIUS, check_radius, fit_variable, variable_around
from analysis.fuzzy.controller import Controller, paper_controller
from analysis.fuzzy.inference import Rule
from analysis.fuzzy.names import MAX_GRADES, graded, in_sentence, listed, variable_name
from analysis.fuzzy.scores import Scores
from analysis.fuzzy.sentences import MAX_LEVELS, Script, on_line, read_rules, read_script
from analysis.fuzzy.variables import Levels, Numeric, Variable
from lab.errors import InputError

MAX_VARIABLES = 6
MAX_COMBINATIONS = 5000


def fit_controller(text: str, scores: Scores | None = None, *, radius: float = RADIUS) -> Controller:
    """Fits the variables that the rules mention. Without a table, individualism has the shipped memberships."""
    check_radius(radius)
    script = read_script(text)
    variables: dict[str, Variable] = {}

    def find(name: str) -> Variable:
        if name not in variables:
            if len(variables) == MAX_VARIABLES:
                raise InputError(f"A controller may use {MAX_VARIABLES} variables, and “{name}” is one more.")
            variables[name] = _with_range(_variable(name, script, scores, radius), script)
        return variables[name]

    rules: list[Rule] = []
    for number, *parts in script.rules:
        with on_line(number):
            rules += read_rules(parts[0], parts[1], parts[2], find)
    for name in (*script.ranges, *script.counts):
        if name not in (*BEHAVIOURS, *_known_names(script, scores)):
            raise InputError(f"A line describes “{name}”, which is neither a variable nor a behaviour. Correct it.")
    if (combinations := math.prod(len(variable.terms) for variable in variables.values())) > MAX_COMBINATIONS:
        raise InputError(
            f"These variables' values combine in {combinations:,} ways; the limit is {MAX_COMBINATIONS:,}. Use fewer."
        )
    behaviours = tuple(
        _behaviour(behaviour, used, script)
        for behaviour in BEHAVIOURS.values()
        if (used := {rule.term for rule in rules if rule.behaviour == behaviour.name})
    )
    return Controller(tuple(variables.values()), behaviours, tuple(rules))


def rising_rules(scores: Scores, column: str, *, radius: float = RADIUS, clusters: int | None = None) -> str:
    """The paper's rule base for any numeric column: the higher the score, the greater the distance."""
    name = variable_name(column)
    variable = fit_variable(name, scores.numbers(name), radius, clusters)
    if len(variable.terms) == 1:
        raise InputError(
            f"The {name} scores form one cluster, around {variable.centres[0]:.1f}, so they cannot tell low from high "
            "and give no mapping. Ask for 2 clusters, use a smaller radius, or choose another variable."
        )
    name, conclusions = in_sentence(name), graded(len(variable.terms), *DISTANCE.opposites)
    lines = [f"If {name} is {a} then distance is {b}" for a, b in zip(variable.terms, conclusions, strict=True)]
    return "\n".join([f"{name} has {clusters} values", *lines] if clusters else lines)


def _known_names(script: Script, scores: Scores | None) -> list[str]:
    shipped = [variable.name for variable in paper_controller().variables]
    return list(dict.fromkeys([*(scores.columns if scores else shipped), *script.levels, *script.centres]))


def _variable(name: str, script: Script, scores: Scores | None, radius: float) -> Variable:
    if name in script.levels:
        return script.levels[name]
    if name in script.centres:
        return variable_around(name, script.centres[name])
    if name not in (known := _known_names(script, scores)):
        raise InputError(
            f"“{name}” is not a variable here. Use {listed(known)}, or declare it, as in “{name} is one of a, b”."
        )
    if scores is None:
        if name in script.counts:
            raise InputError(f"Clustering {name} again needs its scores. Upload a table of them.")
        return paper_controller().variables[0]
    if name not in scores.text_columns:
        return fit_variable(name, scores.numbers(name), radius, script.counts.get(name))
    levels = scores.levels(name)
    if len(levels) > MAX_LEVELS:
        raise InputError(f"“{name}” has {len(levels)} different values; a nominal variable may have {MAX_LEVELS}.")
    return Levels(name, levels, "nominal")


def _with_range(variable: Variable, script: Script) -> Variable:
    if variable.name not in script.ranges:
        return variable
    low, high = script.ranges[variable.name]
    if not isinstance(variable, Numeric):
        raise InputError(f"“{variable.name}” has named values, so it has no range. Remove that line.")
    if low > variable.centres[0] or high < variable.centres[-1]:
        centres = listed((f"{centre:.1f}" for centre in variable.centres), "and")
        raise InputError(f"The range of {variable.name} must include its centres, {centres}.")
    return replace(variable, low=low, high=high)


def _behaviour(behaviour: Behaviour, used: set[str], script: Script) -> Behaviour:
    """The behaviour with the fewest values that include those which the rules use."""
    counts = [script.counts[behaviour.name]] if behaviour.name in script.counts else range(2, MAX_GRADES + 1)
    fitting = [n for n in counts if 2 <= n <= MAX_GRADES and used <= set(graded(n, *behaviour.opposites))]
    if not fitting:
        raise InputError(f"With {counts[0]} values, {behaviour.name} lacks some that the rules use. Remove that line.")
    low, high = script.ranges.get(behaviour.name, (behaviour.low, behaviour.high))
    least, most = WIDEST[behaviour.name]
    if low < least or high > most:
        raise InputError(f"The range of {behaviour.name} must lie between {least:g} and {most:g} {behaviour.unit}.")
    return replace(behaviour, low=low, high=high, grades=fitting[0])

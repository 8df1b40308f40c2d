"""A controller rebuilt as scikit-fuzzy's ControlSystem: the tests' oracle, and the benchmark's baseline."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np
import skfuzzy
from skfuzzy import control

from analysis.fuzzy.inference import RuleBase
from analysis.fuzzy.variables import Numeric, Score


def control_system(base: RuleBase, *, points: int) -> Callable[[Mapping[str, Score]], float]:
    """Each universe has this many points. The simulation is built once, and is not thread-safe."""
    inputs = {}
    for variable in base.variables:
        if isinstance(variable, Numeric):
            # ControlSystem clips an input to its universe, as we do to the outer centres.
            x = np.linspace(variable.centres[0], variable.centres[-1], points)
            curves = [
                np.minimum(
                    sum(height * skfuzzy.gaussmf(x, middle, width / 2**0.5) for height, middle, width in pair), 1
                )
                for pair in variable.bells
            ]
        else:
            x, curves = np.arange(len(variable.terms)), list(np.eye(len(variable.terms)))
        inputs[variable.name] = control.Antecedent(x, variable.name)
        for term, curve in zip(variable.terms, curves, strict=True):
            inputs[variable.name][term] = curve
    behaviour = base.behaviour
    output = control.Consequent(np.linspace(behaviour.low, behaviour.high, points), behaviour.name)
    for term, shape in zip(behaviour.terms, behaviour.shapes, strict=True):
        output[term] = skfuzzy.trapmf(output.universe, shape)
    rules = []
    for rule in base.rules:
        alternatives = [
            reduce(operator.and_, (reduce(operator.or_, (inputs[c.variable][t] for t in c.terms)) for c in conditions))
            for conditions in rule.alternatives
        ]
        rules.append(control.Rule(reduce(operator.or_, alternatives), output[rule.term]))
    simulation = control.ControlSystemSimulation(control.ControlSystem(rules), cache=False)

    def evaluate(scores: Mapping[str, Score]) -> float:
        for variable in base.variables:
            score = scores[variable.name]
            simulation.input[variable.name] = variable.terms.index(score) if isinstance(score, str) else score
        simulation.compute()
        return float(simulation.output[behaviour.name])

    return evaluate

"""A fitted controller: immutable, safe to share between threads, and stored as a small JSON document."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from importlib.resources import files
from typing import Any

from pydantic import TypeAdapter

from analysis.fuzzy.behaviours import DISTANCE, Behaviour
from analysis.fuzzy.inference import MIN_STRENGTH, Rule, RuleBase
from analysis.fuzzy.monotone import Table, tabulate
from analysis.fuzzy.variables import NoAnswer, Score, Variable
from lab.errors import InputError

FORMAT = 1


class BehaviourMap:
    """From scores to one behaviour."""

    def __init__(self, base: RuleBase) -> None:
        self.base = base
        self._nominal = [index for index, variable in enumerate(base.variables) if variable.kind == "nominal"]
        self._tables: Callable[[tuple[Any, ...]], Table | None] = lru_cache(maxsize=64)(partial(tabulate, base))

    def point(self, scores: Mapping[str, Score | None]) -> list[float]:
        return [variable.read(scores.get(variable.name)) for variable in self.base.variables]

    def table(self, point: list[float]) -> Table | None:
        return self._tables(tuple([point[index] for index in self._nominal]) if self._nominal else ())

    def uncalibrated(self, scores: Mapping[str, Score | None]) -> float:
        point = self.point(scores)
        table = self.table(point)
        value = table.read(point) if table else self.base.infer(point)
        if value != value:  # NaN
            given = ", ".join(f"{variable.name} {scores[variable.name]}" for variable in self.base.variables)
            raise NoAnswer(
                f"No rule for {self.base.behaviour.name} fires at {given} (none reaches {MIN_STRENGTH}). "
                "Add a rule for this case."
            )
        return value


@dataclass(frozen=True)
class Controller:
    variables: tuple[Variable, ...]
    behaviours: tuple[Behaviour, ...]
    rules: tuple[Rule, ...]

    @cached_property
    def maps(self) -> dict[str, BehaviourMap]:
        maps = {}
        for behaviour in self.behaviours:
            rules = tuple(rule for rule in self.rules if rule.behaviour == behaviour.name)
            used = {condition.variable for rule in rules for all_of in rule.alternatives for condition in all_of}
            variables = tuple(variable for variable in self.variables if variable.name in used)
            maps[behaviour.name] = BehaviourMap(RuleBase(behaviour, variables, rules))
        return maps

    @property
    def most_variables(self) -> int:
        """That any one behaviour depends on."""
        return max(len(mapping.base.variables) for mapping in self.maps.values())

    def map_for(self, behaviour: str) -> BehaviourMap:
        try:
            return self.maps[behaviour]
        except KeyError:
            raise NoAnswer(f"This controller has no rule for {behaviour}.") from None

    def evaluate(self, scores: Mapping[str, Score | None], behaviour: str = DISTANCE.name) -> float:
        """The behaviour's value for these scores, keyed by variable name. Raises NoAnswer, with the reason."""
        mapping = self.map_for(behaviour)
        output = mapping.base.behaviour
        return output.intercept + output.slope * mapping.uncalibrated(scores)

    def calibrated(self, *, intercept: float, slope: float) -> "Controller":
        """The same controller with this calibration of its distance in place of any earlier one."""
        behaviours = tuple(
            replace(each, intercept=intercept, slope=slope) if each.name == DISTANCE.name else each
            for each in self.behaviours
        )
        return replace(self, behaviours=behaviours)

    def to_document(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "Controller":
        if document.get("format") != FORMAT:
            raise InputError(f"This controller has format {document.get('format')}. Upgrade Brushstroke to open it.")
        return _adapter().validate_python(document)


@cache
def _adapter() -> TypeAdapter[Controller]:
    return TypeAdapter(Controller)


@cache
def paper_controller() -> Controller:
    """The paper's two rules, with memberships fitted to the 78 Individualism scores. It holds none of the scores."""
    return Controller.from_document(json.loads(files(__package__).joinpath("paper.json").read_bytes()))

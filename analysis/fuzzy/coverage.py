"""What is wrong with a rule base that reads well: cases that no rule covers, and cases where rules disagree."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.fuzzy.controller import Controller
from analysis.fuzzy.inference import RuleBase
from analysis.fuzzy.names import in_sentence

_SHOWN = 8


@dataclass(frozen=True)
class Coverage:
    behaviour: str
    cases: int
    uncovered: int
    gaps: tuple[str, ...]  # The first few, worded as a rule's condition.
    contested: int
    conflicts: tuple[str, ...]


def check_coverage(controller: Controller) -> list[Coverage]:
    return [_check(mapping.base) for mapping in controller.maps.values()]


def _check(base: RuleBase) -> Coverage:
    lowest, highest = base.verdicts
    uncovered, contested = np.isnan(lowest), lowest < highest
    return Coverage(
        behaviour=base.behaviour.name,
        cases=uncovered.size,
        uncovered=int(uncovered.sum()),
        gaps=_describe(base, uncovered),
        contested=int(contested.sum()),
        conflicts=_describe(base, contested),
    )


def _describe(base: RuleBase, marked: NDArray[np.bool_]) -> tuple[str, ...]:
    """Conditions that together take in the marked cases, each leaving out the variables that make no difference."""
    left = marked.copy()
    conditions: list[str] = []
    while left.any() and len(conditions) < _SHOWN:
        case: list[int | slice] = np.argwhere(left)[0].tolist()
        for axis in range(len(case)):
            wider = [*case[:axis], slice(None), *case[axis + 1 :]]
            if marked[tuple(wider)].all() and any(isinstance(term, int) for term in wider):
                case = wider
        left[tuple(case)] = False
        named = [(v.name, v.terms[term]) for v, term in zip(base.variables, case, strict=True) if isinstance(term, int)]
        conditions.append(" and ".join(f"{in_sentence(name)} is {in_sentence(term)}" for name, term in named))
    return tuple(conditions)

"""Checking what a browser sends for one screen against that person's plan. No Django here.

A reply has one entry for each of `Screen.fields`: null for no answer; the point of a scale; an option's index, or a
list of them; for a pair, 0 for the picture shown left or on top and 1 for the other; or the number, country or text.
"""

from dataclasses import dataclass

from lab.errors import InputError
from survey.layout import Column, Value
from survey.plans import Plan, Step

MAX_MS = 2**31 - 1


@dataclass(frozen=True)
class Reply:
    position: int
    values: dict[str, Value]  # By column key, with what the person was shown.
    ms: int


def read_reply(plan: Plan, sent: object) -> Reply:
    """The messages name a screen and a question by number, since keys could tell a picture's group."""
    if not isinstance(sent, dict) or sent.keys() != {"position", "answers", "ms"}:
        raise InputError("Each screen needs a position, its answers and its time in ms, and nothing else.")
    position, answers, ms = sent["position"], sent["answers"], sent["ms"]
    if type(position) is not int or not 0 <= position < len(plan.steps):
        raise InputError(f"This participant's screens have the positions 0 to {len(plan.steps) - 1}.")
    if type(ms) is not int or not 0 <= ms <= MAX_MS:
        raise InputError(f"The time of screen {position} must be a whole number of ms, from 0 to {MAX_MS}.")
    step = plan.steps[position]
    fields = step.screen.fields
    if not isinstance(answers, list) or len(answers) != len(fields):
        raise InputError(f"Screen {position} takes a list of {len(fields)} answers.")
    values = dict(step.shown)
    for number, (columns, answer) in enumerate(zip(fields, answers, strict=True), 1):
        try:
            values |= _read_field(step, columns, answer)
        except InputError as error:
            raise InputError(f"Screen {position}, question {number}: {error}") from None
    return Reply(position, values, ms)


def _read_field(step: Step, columns: tuple[Column, ...], answer: object) -> dict[str, Value]:
    column = columns[0]
    if answer is None or answer == [] or (isinstance(answer, str) and not answer.strip()):
        if column.required:
            raise InputError("An answer is required.")
        return {}
    if column.kind == "tick":
        if not isinstance(answer, list):
            raise InputError("Give a list of the options' indices.")
        ticked = {_index(index, len(columns)) for index in answer}
        return {tick.key: int(index in ticked) for index, tick in enumerate(columns)}
    if column.kind == "pair":
        return {column.key: column.levels[_index(answer, 2) ^ step.flipped]}
    if column.levels:
        return {column.key: column.levels[_index(answer, len(column.levels))]}
    code = column.encode(answer)
    return {column.key: answer if isinstance(answer, str) else code}


def _index(answer: object, options: int) -> int:
    if type(answer) is not int or not 0 <= answer < options:
        raise InputError(f"Give an option's index, from 0 to {options - 1}.")
    return answer

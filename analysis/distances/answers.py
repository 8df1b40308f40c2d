"""A version's answers: for one set of scores, with the reasons, and for every country of its table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from analysis.distances.models import Version
from analysis.fuzzy.controller import Controller
from analysis.fuzzy.explanation import Explanation, explain
from analysis.fuzzy.names import variable_name
from analysis.fuzzy.variables import NoAnswer, Numeric, Score
from lab.errors import InputError


@dataclass(frozen=True)
class Answer:
    """An explanation, or the reason why there is none."""

    behaviour: str
    explanation: Explanation | None
    reason: str = ""


@dataclass(frozen=True)
class CountryAnswer:
    country: str
    scores: dict[str, Score | None]
    values: dict[str, float | None]
    reason: str


def sample_scores(controller: Controller) -> dict[str, Score]:
    """Something to show before anyone has typed: a round score at which more than one rule fires."""
    return {
        variable.name: float(f"{0.7 * variable.centres[0] + 0.3 * variable.centres[-1]:.2g}")
        if isinstance(variable, Numeric)
        else variable.terms[0]
        for variable in controller.variables
    }


def scores_for(version: Version, *, country: str = "", scores: Mapping[str, Score]) -> dict[str, Score]:
    """The country's scores, with those given in place of any."""
    given = {variable_name(name): score for name, score in scores.items()}
    if not country:
        return given
    if version.scores is None:
        raise InputError(f"{version} has no table of countries. Upload one, or give a score.")
    return version.scores.of(country) | given


def answer(controller: Controller, scores: Mapping[str, Score]) -> list[Answer]:
    answers = []
    for behaviour in controller.maps:
        try:
            answers.append(Answer(behaviour, explain(controller, scores, behaviour)))
        except NoAnswer as reason:
            answers.append(Answer(behaviour, None, str(reason)))
    return answers


def country_answers(version: Version) -> Iterator[CountryAnswer]:
    controller, table = version.fitted, version.scores
    if table is None:
        return
    for country in table.place_names:
        scores = table.of(country)
        values: dict[str, float | None] = {}
        reasons: dict[str, None] = {}
        for behaviour in controller.maps:
            try:
                values[behaviour] = controller.evaluate(scores, behaviour)
            except NoAnswer as reason:
                values[behaviour] = reasons[str(reason)] = None
        used = {variable.name: scores.get(variable.name) for variable in controller.variables}
        yield CountryAnswer(country, used, values, " ".join(reasons))

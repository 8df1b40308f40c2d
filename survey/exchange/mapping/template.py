"""An import whose groups are the paper's gets the paper's hypotheses and age strata, as exploratory ones."""

import re
from typing import Any

from survey.age_bands import PAPER_AGE, is_under_30
from survey.definition import ChoiceSection, Definition, Hypothesis, NumberSection, Rule, Stratum
from survey.layout import Column, Layout
from survey.paper_design import GROUPS, SCENE_GROUPS, paper_hypotheses

_AGE = re.compile(r"\b(age|old are you|età|anni hai|alter|wie alt|âge|edad)\b|年齢")
_LIKING = re.compile(r"\b(lik(e|ing)|prefer\w*|piac\w+|gefäll\w+|aim\w+|gusta\w*)\b|好き")


def with_paper_template(definition: Definition) -> tuple[Definition, str]:
    """The definition, and a note that says what was assumed. It is unchanged if its groups are any others."""
    layout = Layout(definition)
    ratings, pairs = _among(layout.select("rating"), set(GROUPS)), _among(layout.select("pair"), set(GROUPS))
    rooms = _among(layout.select("pair"), set(SCENE_GROUPS))
    rated, paired = ({stimulus.group for column in part for stimulus in column.stimuli} for part in (ratings, pairs))
    if not (rated | paired) >= set(GROUPS):
        return definition, ""
    places = {("ratings", key): column for key, column in _two_questions(ratings).items()}
    places |= {("pairs", key): column for key, column in _two_questions(pairs).items()}
    if rooms:
        places["scenes", "realistic"] = rooms[0]

    def moved(part: Any) -> Any:
        """Points a contrast at this study's own sections and questions. KeyError if it has none such."""
        if not isinstance(part, dict):
            return part
        if "section" in part:
            column = places[part["section"], part["question"]]
            return part | {"section": column.section, "question": column.question}
        return {key: moved(value) for key, value in part.items()}

    hypotheses = []
    for hypothesis in paper_hypotheses("European", rated, paired, bool(rooms)):
        contrasts = []
        for contrast in (hypothesis.primary, *hypothesis.secondary):
            try:
                contrasts.append(moved(contrast.model_dump()))
            except KeyError:
                continue
        if contrasts:
            facts = hypothesis.model_dump() | {"primary": contrasts[0], "secondary": contrasts[1:]}
            hypotheses.append(Hypothesis.model_validate(facts))
    if not hypotheses:
        return definition, ""
    roles = {"european": "looking European", "like": "liking", "realistic": "realism"}
    taken = "; ".join(dict.fromkeys(f"“{c.prompt[:80]}” as {roles[key]}" for (_, key), c in places.items()))
    note = f"These are the paper's groups, so the study gets its hypotheses, taking {taken}. Edit them in the draft."
    return definition.changed(hypotheses=hypotheses, strata=_age_strata(definition)), note


def _among(columns: list[Column], groups: set[str]) -> list[Column]:
    return [column for column in columns if {stimulus.group for stimulus in column.stimuli} <= groups]


def _two_questions(columns: list[Column]) -> dict[str, Column]:
    """The question about liking, and the one about culture. Where the words don't tell, neither is assumed."""
    asked = {(column.section, column.question): column for column in columns}.values()
    cultural = [column for column in asked if "europ" in column.prompt.casefold()]
    liking = [column for column in asked if column not in cultural and _LIKING.search(column.prompt.casefold())]
    return {key: found[0] for key, found in (("european", cultural), ("like", liking)) if len(found) == 1}


def _age_strata(definition: Definition) -> list[Stratum]:
    for section in definition.sections:
        if isinstance(section, ChoiceSection | NumberSection) and _AGE.search(
            definition.say(section.prompt).casefold()
        ):
            if isinstance(section, NumberSection):
                old = Rule(section=section.key, at_least=PAPER_AGE)
                young = old.model_copy(update={"negate": True})
            else:
                sides = {option.key: is_under_30(definition.say(option.label)) for option in section.options}
                young, old = (
                    Rule(section=section.key, any_of=[key for key, side in sides.items() if side is wanted])
                    for wanted in (True, False)
                )
                if not (young.any_of and old.any_of):
                    return []
            return [
                Stratum(key="under30", label="Under 30", rule=young),
                Stratum(key="30plus", label="30 and over", rule=old),
            ]
    return []

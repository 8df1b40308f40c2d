"""What a participant's browser is told: their screens, and how it all ends. No Django here.

Nothing in a script names a section, a stimulus, a group or a condition, or gives away a check or a screening rule.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from survey.countries import country_names
from survey.definition import (
    CONDITION,
    AttentionSection,
    ChoiceSection,
    CountrySection,
    Definition,
    DistanceSection,
    FreeTextSection,
    NumberSection,
    PairSection,
    Points,
    RatingSection,
    Rule,
    ScaleSection,
    Section,
    Text,
    TextSection,
)  # fmt: skip
from survey.layout import Value, accepts
from survey.plans import Plan, Step
from survey.wording import render_markdown

Json = dict[str, Any]
Addresses = Mapping[tuple[str, str | None], str]  # By section key and picture hash.


def write_script(
    plan: Plan, language: str, addresses: Addresses, *, position: int, values: Callable[[], Mapping[str, Value]]
) -> Json:
    """For a person who has reached `position` with these answers. Steps that ask the same share one form."""
    definition = plan.layout.definition
    forms: dict[str, Json] = {}
    steps = []
    for step in plan.steps:
        section = step.screen.sections[0]
        if section.key not in forms:
            forms[section.key] = _form(definition, step, language)
        entry: Json = {"form": len(forms) - 1}
        if stimuli := step.screen.stimuli:
            shown = stimuli[::-1] if step.flipped else stimuli
            entry["pictures"] = [addresses[section.key, stimulus.picture] for stimulus in shown]
            if any(stimulus.alt for stimulus in shown):
                entry["alts"] = [definition.say(stimulus.alt, language) for stimulus in shown]
        if section.show_if:
            entry["when"] = browser_rule(plan, section.show_if, position, values)
        if step.screen.key in plan.layout.gates:
            entry["gate"] = True
        steps.append(entry)
    return {"forms": list(forms.values()), "steps": steps}


def browser_rule(plan: Plan, rule: Rule, position: int, values: Callable[[], Mapping[str, Value]]) -> Json | bool:
    """The rule's result if it is known by now; otherwise the rule as a test on one field of a reply."""
    for index, step in enumerate(plan.steps[position:] if rule.section != CONDITION else (), position):
        for field, columns in enumerate(step.screen.fields):
            if (column := columns[0]).section == rule.section:
                options = [tick.question for tick in columns] if column.kind == "tick" else column.levels
                among = [i for i, key in enumerate(options) if accepts(rule, key)] if options else rule.any_of or None
                test = {"among": among, "least": rule.at_least, "most": rule.at_most, "negate": rule.negate}
                return {"position": index, "field": field, **test}
    return plan.layout.passes(rule, values(), plan.condition)


def _form(definition: Definition, step: Step, language: str) -> Json:
    def say(text: Text) -> str:
        return definition.say(text, language)

    first = step.screen.sections[0]
    parts: list[Json] = []
    for section in step.screen.sections:
        if section is not first and say(section.title):
            parts.append({"type": "heading", "text": say(section.title)})
        field = sum("field" in part for part in parts)
        parts += _parts(section, step.shown, field, say, language)
    arrangement = first.arrangement if isinstance(first, PairSection) else "single" if step.screen.stimuli else ""
    return {"title": say(first.title), "arrangement": arrangement, "parts": parts}


def _parts(
    section: Section, shown: Mapping[str, Value], field: int, say: Callable[[Text], str], language: str
) -> Iterator[Json]:
    """In the order of display. `field` is the place, in a reply, of the section's first answer."""

    def scale(points: Points) -> Json:
        return {"type": "scale", "first": points.first, "points": points.points, "labels": [*map(say, points.labels)]}

    def in_order(parts: list[Any]) -> list[tuple[int, Any]]:
        return sorted(enumerate(parts), key=lambda part: shown.get(f"{section.key}.{part[1].key}:place", 0))

    if isinstance(section, TextSection):
        yield {"type": "text", "html": render_markdown(say(section.body))}
        return
    if isinstance(section, RatingSection | PairSection):
        for index, question in enumerate(section.questions):
            kind = scale(section.questions[index].scale) if isinstance(section, RatingSection) else {"type": "pair"}
            yield {"field": index, "prompt": say(question.prompt), "required": question.required, **kind}
        return
    asked = {"field": field, "prompt": say(section.prompt), "required": section.required}
    match section:
        case ScaleSection():
            if asked["prompt"]:
                yield {"type": "lead", "text": asked["prompt"]}
            for index, item in in_order(section.items):
                yield asked | scale(section.scale) | {"field": field + index, "prompt": say(item.prompt)}
        case ChoiceSection() | AttentionSection():
            options = [[index, say(option.label)] for index, option in in_order(section.options)]
            multiple = isinstance(section, ChoiceSection) and section.multiple
            yield asked | {"type": "choice", "options": options, "multiple": multiple}
        case NumberSection():
            limits = {"least": section.minimum, "most": section.maximum, "whole": section.whole}
            yield asked | {"type": "number", "unit": say(section.unit), **limits}
        case FreeTextSection():
            yield asked | {"type": "free_text", "length": section.max_length}
        case CountrySection():
            yield asked | {"type": "country", "options": list(country_names(language).items())}
        case DistanceSection():
            start = shown[f"{section.key}:start"]
            yield asked | {"type": "distance", "least": section.minimum, "most": section.maximum, "start": start}

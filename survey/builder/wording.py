"""Rules, places in a draft and changes to it, in a researcher's words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from survey.builder.documents import Difference, Path, is_key_list
from survey.builder.languages import language_name
from survey.countries import country_names
from survey.definition import CONDITION, AttentionSection, ChoiceSection, CountrySection, Definition, Rule, say

MEMBERS = {
    "sections": "section", "options": "option", "items": "statement", "questions": "question", "pairs": "pair",
    "conditions": "condition", "groups": "group", "quotas": "quota", "strata": "stratum", "hypotheses": "hypothesis",
    "stimuli": "picture", "labels": "label",
}  # fmt: skip
FIELDS = {
    "prompt": "wording", "body": "text", "alt": "description", "any_of": "answers", "show_if": "when it is shown",
    "screen_out": "screening rules", "planned_n": "planned number of people", "stimuli": "pictures",
    "close_at_planned_n": "closing at the planned number", "object_class": "class", "key": "name in the data",
    "speeding_ms": "speeding limit", "primary": "main test", "secondary": "further tests", "negate": "is not",
    "items": "statements", "exclude": "flags that exclude",
}  # fmt: skip
TEXTS = ("title", "text", "debriefing", "body", "prompt", "label", "unit", "alt", "labels")


@dataclass(frozen=True)
class Told:
    sentence: str
    old: str = ""
    new: str = ""


def answers_to(definition: Definition, section: str) -> dict[str, str] | None:
    """What a rule on this section can name, by key; None if it takes bounds."""
    subject = definition.section.get(section)
    if section == CONDITION:
        return {condition.key: condition.label or condition.key for condition in definition.conditions}
    if isinstance(subject, ChoiceSection | AttentionSection):
        return {option.key: definition.say(option.label) or option.key for option in subject.options}
    if isinstance(subject, CountrySection):
        return dict(sorted(country_names().items(), key=lambda pair: pair[1]))
    return None


def describe_rule(definition: Definition, rule: Rule) -> str:
    """The people who pass it, such as “Italy or Japan” or “age 18 to 29”."""
    low, high = rule.at_least, rule.at_most
    if rule.any_of:
        labels = answers_to(definition, rule.section) or {}
        words = " or ".join(labels.get(key, key) for key in rule.any_of)
    elif low is not None:
        words = f"{rule.section} {low:g} " + ("or more" if high is None else f"to {high:g}")
    else:
        words = f"any {rule.section}" if high is None else f"{rule.section} {high:g} or less"
    return f"not {words}" if rule.negate else words


def describe_path(path: Path) -> str:
    return " › ".join(_steps(path))


def tell(change: Difference) -> Told:
    where = describe_path(change.path)
    if change.reordered:
        return Told(f"Reordered {where}")
    if change.place is not None:
        return Told(f"{'Removed' if change.new is None else 'Added'} {where}", _brief(change.old), _brief(change.new))
    if is_key_list(change.old) and is_key_list(change.new) and (old := set(change.old)) != (new := set(change.new)):
        return Told(f"Changed {where}", _brief(sorted(old - new)), _brief(sorted(new - old)))
    return Told(f"Changed {where}", _brief(change.old), _brief(change.new))


def _steps(path: Path) -> Iterator[str]:
    steps, in_text = iter(path), False
    for step in map(str, steps):
        if in_text:
            yield language_name(step)
        elif step in MEMBERS and (member := next(steps, None)) is not None:
            yield f"{MEMBERS[step]} {member + 1}" if isinstance(member, int) else f"{MEMBERS[step]} “{member}”"
        else:
            yield FIELDS.get(step, step.replace("_", " "))
        in_text = step in TEXTS


def _brief(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(filter(None, map(_brief, value[:12]))) + (f" and {len(value) - 12} more" * (len(value) > 12))
    if isinstance(value, dict):
        names = ("prompt", "label", "statement", "name", "title", "body", "kind", "section")
        if named := [value[name] for name in names if name in value]:
            return next(filter(None, map(_brief, named)), "")
        return "" if "key" in value or not all(isinstance(words, str) for words in value.values()) else say(value)
    return "" if value is None else str(value)

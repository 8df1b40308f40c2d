"""What the builder's menus offer. Where a choice changes several fields, its value is the whole new part."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from survey.builder.documents import Document
from survey.builder.summary import KINDS, name_of
from survey.builder.wording import answers_to, describe_rule
from survey.definition import (
    CONDITION,
    Correlates,
    Definition,
    DependsOnCulture,
    PairSection,
    RatedHigher,
    RatingSection,
    Rule,
    Score,
    StrataDiffer,
    Stratum,
    WinsPairs,
)

Menu = list[tuple[Any, str]]

TESTABLE = ("choice", "attention", "country", "number", "distance")
CONTRASTS = {
    "rated_higher": "A group is rated above another",
    "wins_pairs": "A group wins more than half of its pairs",
    "correlates": "Two scores correlate",
    "strata_differ": "A score differs between conditions or kinds of people",
    "depends_on_culture": "A group's advantage depends on the participant's culture",
}
PURPOSES = {
    "rating": "One picture a screen, with Likert questions under it.",
    "pairs": "Two pictures a screen, and people choose between them.",
    "text": "Instructions or a story, with Markdown.",
    "choice": "One answer from a list.",
    "multiple": "Any number of answers from a list.",
    "scale": "Several statements on one scale, some of them reversed.",
    "number": "Such as an age, between limits that you set.",
    "free_text": "A comment in their own words.",
    "country": "From all countries, named in their language.",
    "distance": "They drag a robot towards a figure. The answer is in cm.",
    "attention": "A question with one right answer.",
}
FIXED: dict[str, Menu] = {
    "negate": [(False, "is"), (True, "is not")],
    "pairing": [
        ("source", "Generated with source"),
        ("listed", "Pairs that I pick"),
        ("all", "Each with every other"),
    ],
    "arrangement": [("side_by_side", "Side by side"), ("stacked", "One above the other")],
    "correlation": [("greater", "positive"), ("less", "negative"), ("either", "of either sign")],
    "difference": [("either", "different"), ("greater", "higher in the first"), ("less", "lower in the first")],
    "platform": [("link", "A plain link or QR code"), ("prolific", "Prolific"), ("sona", "SONA")],
    "flags": [
        ("speeding", "Speeding"),
        ("straight_lining", "Straight-lining"),
        ("one_sided", "One-sided choosing"),
        ("failed_check", "Failed attention checks"),
    ],
}


class Offers:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition

    @cached_property
    def sections(self) -> list[tuple[str, str, Document]]:
        """Each kind's name, its purpose, and what a new one holds."""
        start: dict[str, Document] = {
            "rating": {"questions": [{"key": "question1", "scale": {"labels": [{}, {}]}}]},
            "scale": {"scale": {"labels": [{}, {}]}},
            "pairs": {"questions": [{"key": "question1"}]},
            "multiple": {"type": "choice", "multiple": True},
        }
        return [(label, PURPOSES[kind], {"type": kind} | start.get(kind, {})) for kind, label in KINDS.items()]

    @cached_property
    def groups(self) -> Menu:
        return [(group.key, group.label or group.key) for group in self.definition.groups]

    @cached_property
    def classes(self) -> Menu:
        return [("", "all classes"), *((name, name) for name in self.definition.classes)]

    @cached_property
    def conditions(self) -> Menu:
        return self.answers(CONDITION)

    @cached_property
    def first_rule(self) -> Document | None:
        """For a new screening rule or quota."""
        return next((self._rule(key) for key, _ in self._subjects(with_condition=False)), None)

    @cached_property
    def first_stratum(self) -> Document | None:
        if not self.first_rule:
            return None
        return {"label": describe_rule(self.definition, Rule(**self.first_rule)), "rule": self.first_rule}

    @cached_property
    def first_contrast(self) -> Document | None:
        return next(iter(self._contrasts.values()), None)

    def answers(self, section: str) -> Menu:
        return list((answers_to(self.definition, section) or {}).items())

    def subjects(self, rule: Document | None, *, before: str = "", with_condition: bool = False) -> Menu:
        """The questions that a rule can test. `before` limits them to those before that section."""
        return [
            (rule if rule and rule["section"] == key else self._rule(key), label)
            for key, label in self._subjects(before=before, with_condition=with_condition)
        ]

    def kinds(self, contrast: Document) -> Menu:
        possible = self._contrasts | {contrast["kind"]: contrast}
        return [(possible[kind], label) for kind, label in CONTRASTS.items() if kind in possible]

    def measures(self, part: Document) -> Menu:
        """The questions that a contrast or a score can be about."""
        types = {"rated_higher": ["rating"], "wins_pairs": ["pairs"], "depends_on_culture": ["rating", "pairs"]}
        menu = []
        for kind, about, label in self._measures:
            if kind in types.get(part.get("kind", ""), [kind]):
                plain = {} if about["question"] else {"group": None, "minus": None, "object_class": ""}
                menu.append((part | about | plain, label))
        return menu

    def labellings(self, scale: Document) -> Menu:
        labels = scale["labels"]
        ends = [labels[0], labels[-1]] if labels else [{}, {}]
        every = labels if len(labels) > 2 else [ends[0], *[{}] * (scale["points"] - 2), ends[1]]
        menu = [([], "Numbers only"), (ends, "Both ends"), (every, "Every point")]
        return menu[:2] if scale["points"] == 2 else menu

    def _subjects(self, *, before: str = "", with_condition: bool) -> Iterator[tuple[str, str]]:
        for section in self.definition.sections:
            if section.key == before:
                break
            if section.type in TESTABLE:
                yield section.key, name_of(self.definition, section)[:70]
        if with_condition and self.definition.conditions:
            yield CONDITION, "The assigned condition"

    def _rule(self, section: str, answer: int = 0) -> Document:
        subject = self.definition.section.get(section)
        keys = [] if subject and subject.type == "country" else [key for key, _ in self.answers(section)]
        return Rule(section=section, any_of=keys[answer : answer + 1]).model_dump()

    @cached_property
    def _measures(self) -> list[tuple[str, Document, str]]:
        found: list[tuple[str, Document, str]] = []
        for section in self.definition.sections:
            if isinstance(section, RatingSection | PairSection):
                for question in section.questions:
                    label = f"{(self.definition.say(question.prompt) or question.key)[:70]} ({section.key})"
                    found.append((section.type, {"section": section.key, "question": question.key}, label))
            elif section.type in ("scale", "number", "distance"):
                about = {"section": section.key, "question": None}
                found.append((section.type, about, name_of(self.definition, section)[:70]))
        return found

    @cached_property
    def _contrasts(self) -> dict[str, Document]:
        """A first draft of each kind of contrast that the study has the makings of."""
        first = {kind: about for kind, about, _ in reversed(self._measures)}
        groups = [key for key, _ in self.groups[:2]]
        two_groups = dict(zip(("group", "than"), groups, strict=True)) if len(groups) == 2 else None
        scores = [
            Score(**about, group=groups[0] if k == "pairs" and groups else None) for k, about, _ in self._measures
        ]
        made: list[Any] = []
        if two_groups and "rating" in first:
            made.append(RatedHigher(**first["rating"], **two_groups))
        if two_groups and "pairs" in first:
            made.append(WinsPairs(**first["pairs"], group=groups[0]))
        if scores:
            made.append(Correlates(x=scores[0], y=scores[:2][-1]))
        if subjects := [key for key, _ in self._subjects(with_condition=True)]:
            countries = [section.key for section in self.definition.sections if section.type == "country"]
            if scores:
                made.append(
                    StrataDiffer(score=scores[0], **self._strata(CONDITION if self.conditions else subjects[0]))
                )
            if two_groups and (about := first.get("rating") or first.get("pairs")):
                made.append(DependsOnCulture(**about, **two_groups, **self._strata([*countries, *subjects][0])))
        return {contrast.kind: contrast.model_dump() for contrast in made}

    def _strata(self, section: str) -> dict[str, Any]:
        rules = {"first": Rule(**self._rule(section, 0)), "second": Rule(**self._rule(section, 1))}
        return {key: Stratum(key=key, label=describe_rule(self.definition, r), rule=r) for key, r in rules.items()}

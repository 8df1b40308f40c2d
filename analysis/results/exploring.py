"""Applies a reader's filters to a study's answers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from analysis.results.display.paper import KINDS
from analysis.stats.answers import Answers, Question
from analysis.stats.exploration import Exploration, explore
from analysis.stats.inquiry import Inquiry
from analysis.stats.outcomes import Mask
from analysis.stats.strata import Stratum, Trait
from lab.errors import InputError

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    options: Mapping[str, str]  # Labels by value.
    chosen: str

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """For templates, where `options.items` would be the option called "items", if there were one."""
        return list(self.options.items())


def _pick(name: str, value: str, options: Mapping[str, Choice]) -> Choice:
    if value not in options:
        known = ", ".join(key for key in list(options)[:20] if key) or "none"
        raise InputError(f"{name}: this study has no “{value}” here. It has: {known}.")
    return options[value]


class Filters:
    """`query` is what `ExploreQuery` gives."""

    def __init__(self, inquiry: Inquiry, query: Mapping[str, Any]) -> None:
        self.inquiry, self.query, answers = inquiry, query, inquiry.answers
        self.questions = {f"{question.section}:{question.key}": question for question in answers.questions()}
        if not self.questions:
            raise InputError("This study has no ratings, pairs, scales or numbers to explore.")
        first = min(self.questions, key=lambda key: key.startswith("scores:"))
        self.question_key = query["question"] or first
        self.question: Question = _pick("question", self.question_key, self.questions)
        self.trait: Trait | None = _pick("by", query["by"], answers.traits) if query["by"] else None

    @property
    def cuts(self) -> list[str]:
        if self.trait is None or self.trait.numbers is None:
            return list(self.query["cut"])
        # "30, 50" is two cuts, and "1,5" is a number that is refused, not guessed at.
        return [cut for typed in self.query["cut"] for cut in re.split(r"[,;]?\s+|;", typed) if cut]

    def _strata(self) -> list[Stratum]:
        return self.trait.split(self.cuts) if self.trait else []

    def _people(self) -> dict[str, tuple[str, Mask]]:
        """The strata that one can keep to, with their labels."""
        people = {stratum.key: (stratum.label, stratum.members) for stratum in self.inquiry.strata}
        for key, trait in self.inquiry.answers.traits.items():
            strata = self._strata() if trait is self.trait else trait.split()
            people |= {f"{key}={each.key}": (f"{trait.label[:40]}: {each.label}", each.members) for each in strata}
        return people

    def _items(self) -> tuple[dict[str, str], dict[str, str]]:
        answers = self.inquiry.answers
        classes = {name: name for name in answers.classes(self.question)}
        shown = answers.columns(self.question, "", self.query["object_class"])
        pictures = {key: answers.picture_names[key] for column in shown for key in answers.items[column].pictures}
        return {"": "All classes"} | classes, {"": "All pictures"} | pictures

    def menus(self) -> list[Menu]:
        classes, pictures = self._items()
        questions = {key: f"{KINDS[q.section]}: {q.prompt[:90]}" for key, q in self.questions.items()}
        people = {"": "Everyone"} | {key: label for key, (label, _) in self._people().items()}
        traits = {"": "Nothing"} | {key: trait.label[:60] for key, trait in self.inquiry.answers.traits.items()}
        menus = [
            Menu("object_class", "Class", classes, self.query["object_class"]),
            Menu("picture", "Picture", pictures, self.query["picture"]),
            Menu("only", "People", people, self.query["only"]),
            Menu("by", "Compare by", traits, self.query["by"]),
        ]
        return [Menu("question", "Question", questions, self.question_key), *(m for m in menus if len(m.options) > 1)]

    def apply(self) -> tuple[Answers, Exploration]:
        answers, strata = self.inquiry.answers, self._strata()
        classes, pictures = self._items()
        _pick("object_class", self.query["object_class"], classes)
        _pick("picture", self.query["picture"], pictures)
        if self.query["picture"]:
            answers = answers.about(self.query["picture"])
        if only := self.query["only"]:
            _, members = _pick("only", only, self._people())
            answers = answers.take(members)
            strata = [Stratum(each.key, each.label, each.members[members]) for each in strata]
            if only.startswith(f"{self.query['by']}="):
                strata = []  # One of the strata that were to be compared.
        return answers, explore(answers, self.question, self.query["object_class"], strata)

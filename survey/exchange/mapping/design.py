"""The study that a mapping describes: a new one, or an imported one with what a grown file adds."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from lab.errors import InputError
from lab.tables import fold
from lab.tables.spelling import quoted
from survey.definition import CONDITION, Definition
from survey.definition.sections import MAX_FREE_TEXT
from survey.exchange.mapping import scales
from survey.exchange.mapping.assignments import Assignment, Mapping
from survey.exchange.mapping.titles import Library, picture_key, split_grid
from survey.exchange.names import ANSWER, PERSON
from survey.layout import Layout
from survey.paper_design import SCENE_GROUPS

Part = dict[str, Any]


class MappingError(InputError):
    """A column's assignment is incomplete, or at odds with another's."""

    def __init__(self, place: int, column: Assignment, reason: str) -> None:
        super().__init__(f"Column {place + 1} of the mapping ({quoted(column.title)}) {reason}")
        self.place = place


def new_key(text: str, taken: Collection[str], fallback: str) -> str:
    """A short key that is as like the text as keys may be."""
    letters = unicodedata.normalize("NFKD", text.replace("→", "2").replace("<", "under ")).encode("ascii", "ignore")
    key = re.sub(r"[^A-Za-z0-9_-]+", "_", letters.decode()).strip("_-")
    if " " in text:
        key = key.lower()[:32].rpartition("_")[0] if len(key) > 32 else key.lower()
    key = key[:70] or fallback
    lowered = {each.lower() for each in taken}
    return next(
        each for n in range(1, len(taken) + 2) if (each := key if n == 1 else f"{key}_{n}").lower() not in lowered
    )


def design(mapping: Mapping, base: Definition, library: Library) -> tuple[Definition, Mapping]:
    """Add to `base` what the mapping describes, and give every column in use its target."""
    draft = _Draft(base, library)
    columns = _settled(mapping.columns)
    trials = _trials(columns)
    asked = defaultdict(list)
    for place, trial in trials.items():
        asked[trial].append(fold(columns[place].question))
    for place, column in enumerate(columns):
        if column.use == "skip":
            continue
        try:
            if column.target:
                draft.widen(column)
            elif place in trials:
                target = draft.add_trial(column, trials[place], frozenset(asked[trials[place]]))
                columns[place] = column.model_copy(update={"target": target})
            else:
                columns[place] = column.model_copy(update={"target": draft.add_question(column)})
        except InputError as error:
            raise MappingError(place, column, str(error)) from None
    return Definition.parse(draft.document), mapping.model_copy(update={"columns": columns})


def _settled(columns: Sequence[Assignment]) -> list[Assignment]:
    """Fill in what the researcher may leave unsaid: a question from the title, and a picture from a grid's row."""
    settled = []
    for place, column in enumerate(columns):
        changes: Part = {
            "answers": scales.expand(column.answers) if column.use in ("rating", "scale") else column.answers
        }
        if column.use != "skip" and not column.target:
            changes["question"] = question = column.question or column.title or f"Untitled column {place + 1}"
            if column.use == "rating" and not column.picture:
                changes["question"], changes["picture"] = split_grid(question)
        settled.append(column.model_copy(update=changes))
    return settled


def _trials(columns: Sequence[Assignment]) -> dict[int, tuple[object, ...]]:
    """By place, the screen that each new question about pictures is on. A pair may come up several times."""
    seen: Counter[object] = Counter()
    trials = {}
    for place, column in enumerate(columns):
        if column.use in ("rating", "pair") and not column.target:
            is_pair = column.use == "pair"
            pair = (fold(column.other_picture), fold(column.object_class)) if is_pair else ()
            shown = (column.use, column.section, fold(column.picture), *pair)
            trials[place] = (*shown, seen[shown, fold(column.question)] if is_pair else 0)
            seen[shown, fold(column.question)] += 1
    return trials


class _Draft:
    def __init__(self, base: Definition, library: Library) -> None:
        self.document = base.dump()
        self.layout = Layout(base)
        self.library = library
        self.language = base.languages[0]
        self.sections: dict[str, Part] = {section["key"]: section for section in self.document["sections"]}
        self.stimuli: dict[str, Part] = {fold(s["name"] or s["key"]): s for s in self.document["stimuli"]}
        self.stimulus_keys = {stimulus["key"] for stimulus in self.document["stimuli"]}
        self.pairs: dict[object, str] = {}
        self.homes: dict[object, Part] = {
            (section["type"], "", frozenset(fold(base.say(q["prompt"])) for q in section["questions"])): section
            for section in self.sections.values()
            if section["type"] == "rating" or section.get("pairing") == "listed"
        }

    def text(self, words: str) -> dict[str, str]:
        return {self.language: words}

    def section(self, name: str, fallback: str, **facts: Any) -> Part:
        key = new_key(name, [*self.sections, *PERSON, *ANSWER], fallback)
        self.sections[key] = {"key": key, **facts}
        self.document["sections"].append(self.sections[key])
        return self.sections[key]

    def keyed(self, parts: list[Part], words: str, fallback: str, **facts: Any) -> str:
        parts.append({"key": new_key(words, [part["key"] for part in parts], f"{fallback}{len(parts) + 1}"), **facts})
        return str(parts[-1]["key"])

    def points(self, answers: Sequence[str]) -> Part:
        if not 2 <= len(answers) <= 101:
            raise InputError("needs its scale: list 2 to 101 answers from the lowest, or write 1-5.")
        first = scales.first_point(answers)
        labels = [answer if first is None else scales.label_of(answer) for answer in answers]
        labels = labels if any(labels[1:-1]) else [labels[0], labels[-1]] if any(labels) else []
        return {"first": 1 if first is None else first, "points": len(answers), "labels": list(map(self.text, labels))}

    def add_options(self, options: list[Part], answers: Sequence[str]) -> None:
        if not answers:
            raise InputError("needs its answers listed.")
        for answer in answers[len(options) :]:
            self.keyed(options, answer, "option", label=self.text(answer))

    def widen(self, column: Assignment) -> None:
        """More options, or more points at the top, leave the answers already stored as they are."""
        known = self.layout.column.get(column.target)
        if column.target == CONDITION:
            for answer in column.answers[len(self.document["conditions"]) :]:
                self.keyed(self.document["conditions"], answer, "condition", label=answer[:300])
        elif column.answers and "options" in self.sections.get(column.target, {}):
            self.add_options(self.sections[column.target]["options"], column.answers)
        elif known and known.kind in ("rating", "scale") and scales.first_point(column.answers) == known.low:
            section = self.sections[known.section]
            holder = next((q for q in section.get("questions", []) if q["key"] == known.question), section)
            if len(column.answers) > holder["scale"]["points"]:
                holder["scale"] = self.points(column.answers)

    def add_question(self, column: Assignment) -> str:
        asking = {"prompt": self.text(column.question), "required": False}
        if column.use == "condition":
            self.widen(column.model_copy(update={"target": CONDITION}))
            return CONDITION
        if column.use == "scale":
            stem, row = split_grid(column.question)
            scale = self.points(column.answers)
            home = ("scale", column.section, fold(stem) if row else "" if column.section else id(column), repr(scale))
            if home not in self.homes:
                asking["prompt"] = self.text(stem if row else "")
                self.homes[home] = self.section(
                    column.section or stem, "scale", type="scale", items=[], scale=scale, **asking
                )
            section = self.homes[home]
            item = self.keyed(section["items"], row or stem, "item", prompt=self.text(row or stem))
            return f"{section['key']}.{item}"
        kinds: dict[str, Part] = {
            "choice": {"type": "choice", "options": []},
            "ticks": {"type": "choice", "options": [], "multiple": True},
            "number": {"type": "number", "whole": False},
            "country": {"type": "country"},
            "text": {"type": "free_text", "max_length": MAX_FREE_TEXT},
        }
        section = self.section(column.question, "question", **kinds[column.use], **asking)
        if "options" in section:
            self.add_options(section["options"], column.answers)
        return str(section["key"])

    def add_trial(self, column: Assignment, trial: object, questions: frozenset[str]) -> str:
        """Pictures that are asked the same questions share a section."""
        is_pair = column.use == "pair"
        kind = "pairs" if is_pair else "rating"
        home = (kind, column.section, questions)
        if home not in self.homes:
            facts: Part = {"pairing": "listed", "pairs": []} if is_pair else {"stimuli": []}
            name = column.section or ("scenes" if column.group in SCENE_GROUPS else "pairs" if is_pair else "ratings")
            self.homes[home] = self.homes.get((kind, "", questions)) or self.section(
                name, kind, type=kind, questions=[], shuffle=False, **facts
            )
        section = self.homes[home]
        question = self.question(section, column)
        first = self.stimulus(column.picture, column.group, "" if is_pair else column.object_class)
        if not is_pair:
            if first not in section["stimuli"]:
                section["stimuli"].append(first)
            return f"{section['key']}.{first}.{question}"
        second = self.stimulus(column.other_picture, column.other_group, "")
        if first == second or len(column.answers) != 2:
            raise InputError("needs two different pictures, and the two answers that stand for them.")
        if trial not in self.pairs:
            name = f"p{len(section['pairs']) + 1:02}"
            self.pairs[trial] = self.keyed(
                section["pairs"], name, "p", a=first, b=second, object_class=column.object_class
            )
        return f"{section['key']}.{self.pairs[trial]}.{question}"

    def question(self, section: Part, column: Assignment) -> str:
        facts = {"scale": self.points(column.answers)} if column.use == "rating" else {}
        for question in section["questions"]:
            if fold(question["prompt"].get(self.language, "")) == fold(column.question):
                if facts and any(question["scale"][name] != facts["scale"][name] for name in ("first", "points")):
                    raise InputError(
                        "has another scale than an earlier column with the same question. Make them agree."
                    )
                return str(question["key"])
        prompt = self.text(column.question)
        return self.keyed(section["questions"], column.question, "question", prompt=prompt, required=False, **facts)

    def stimulus(self, name: str, group: str, object_class: str) -> str:
        """A group or a class need be given for only one of a picture's columns."""
        if not name:
            raise InputError("needs a name for each picture that it asks about.")
        if fold(name) not in self.stimuli:
            known = self.library.get(picture_key(name))
            key = new_key(name, self.stimulus_keys, "picture")
            self.stimulus_keys.add(key)
            self.stimuli[fold(name)] = {"key": key, "name": name, "picture": known.sha256 if known else None}
            self.document["stimuli"].append(self.stimuli[fold(name)])
        stimulus = self.stimuli[fold(name)]
        for fact, value, words in (("group", self.group(group), "group"), ("object_class", object_class, "class")):
            if value and fold(stimulus.get(fact) or value) != fold(value):
                raise InputError(f"gives {quoted(name)} another {words} than an earlier column does. Make them agree.")
            if value and not stimulus.get(fact):
                stimulus[fact] = value
        return str(stimulus["key"])

    def group(self, label: str) -> str:
        groups = self.document["groups"]
        known = next(
            (group["key"] for group in groups if fold(label) in (fold(group["label"]), fold(group["key"]))), ""
        )
        return "" if not label else known or self.keyed(groups, label, "group", label=label)

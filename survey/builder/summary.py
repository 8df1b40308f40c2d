"""A definition at a glance: its sections in a line each, its groups of pictures, and how long it takes."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from lab.errors import InputError
from survey.definition import (
    Asking,
    AttentionSection,
    ChoiceSection,
    Definition,
    PairSection,
    PictureSection,
    RatingSection,
    ScaleSection,
    Section,
    Stimulus,
    Text,
    TextSection,
)
from survey.layout import pairs_of

KINDS = {
    "rating": "Picture ratings",
    "pairs": "Picture pairs",
    "text": "Text",
    "choice": "Single choice",
    "multiple": "Multiple choice",
    "scale": "Scale",
    "number": "Number",
    "free_text": "Free text",
    "country": "Country",
    "distance": "Distance",
    "attention": "Attention check",
}
# Rules of thumb, in seconds, and not measurements: a pilot gives the real figure.
SECONDS_A_CHARACTER = 0.05  # About 200 English words a minute.
SECONDS_A_PICTURE = 2.0
SECONDS_AN_ANSWER = 2.0
SECONDS_TO_ANSWER = {"number": 5.0, "country": 8.0, "distance": 10.0, "free_text": 30.0, "text": 1.0, "scale": 0.0}


@dataclass(frozen=True)
class Line:
    number: int
    section: Section
    kind: str
    name: str
    screens: int  # That one person sees.
    seconds: float


@dataclass(frozen=True)
class Shelf:
    key: str
    label: str
    stimuli: list[Stimulus]


@dataclass(frozen=True)
class Summary:
    definition: Definition
    lines: list[Line]
    shelves: list[Shelf]
    screens: int  # On the longest path, as are the seconds.
    seconds: float

    @property
    def minutes(self) -> int:
        return max(1, round(self.seconds / 60))


def summarize(definition: Definition) -> Summary:
    lines = []
    for index, section in enumerate(definition.sections):
        screens = count_screens(definition, section)
        if isinstance(section, PictureSection):
            screens = min(screens, section.per_person or screens)
        elif section.same_screen and index and not isinstance(definition.sections[index - 1], PictureSection):
            screens = 0
        name, seconds = name_of(definition, section), _seconds(definition, section, screens)
        lines.append(Line(index + 1, section, kind_of(section), name, screens, seconds))
    paths = [
        [line for line in lines if not line.section.conditions or key in line.section.conditions]
        for key in [condition.key for condition in definition.conditions] or [""]
    ]
    seconds = max(sum(line.seconds for line in path) for path in paths) + _reading(definition, definition.consent.text)
    screens = max(sum(line.screens for line in path) for path in paths)
    return Summary(definition, lines, shelves_of(definition), screens, seconds)


def kind_of(section: Section) -> str:
    return KINDS["multiple" if isinstance(section, ChoiceSection) and section.multiple else section.type]


def name_of(definition: Definition, section: Section) -> str:
    """The words by which a researcher knows the section."""
    if isinstance(section, RatingSection | PairSection):
        texts = [section.title, *(question.prompt for question in section.questions)]
    else:
        texts = [section.title, section.body] if isinstance(section, TextSection) else [section.prompt, section.title]
    words = next(filter(None, map(definition.say, texts)), "")
    return " ".join(words[:200].replace("**", "").split()).lstrip("# ") or kind_of(section)


def count_screens(definition: Definition, section: Section) -> int:
    """Before any subset is drawn."""
    if isinstance(section, PairSection):
        try:
            return len(pairs_of(definition, section))
        except InputError:  # Too many, which the check reports.
            return 0
    return len(section.stimuli) if isinstance(section, RatingSection) else 1


def shelves_of(definition: Definition) -> list[Shelf]:
    """Every group with its pictures, and then the pictures in no group."""
    members = defaultdict(list)
    for stimulus in definition.stimuli:
        members[stimulus.group].append(stimulus)
    shelves = [Shelf(group.key, group.label or group.key, members.pop(group.key, [])) for group in definition.groups]
    loose = [stimulus for rest in members.values() for stimulus in rest]
    return [*shelves, Shelf("", "No group", loose)] if loose else shelves


def covers_of(document: dict[str, Any]) -> list[str]:
    """The hashes of four pictures from across a study. A list of studies is too long to validate each."""
    hashes = [stimulus["picture"] for stimulus in document.get("stimuli", []) if stimulus.get("picture")]
    return hashes[:: max(1, len(hashes) // 4)][:4]


def _reading(definition: Definition, *texts: Text) -> float:
    return SECONDS_A_CHARACTER * sum(len(definition.say(text)) for text in texts)


def _seconds(definition: Definition, section: Section, screens: int) -> float:
    if isinstance(section, RatingSection | PairSection):
        # The questions are read once, and then recognised.
        looking = SECONDS_A_PICTURE * (2 if isinstance(section, PairSection) else 1)
        reading = _reading(definition, section.title, *(question.prompt for question in section.questions))
        return reading + screens * (looking + SECONDS_AN_ANSWER * len(section.questions))
    seconds = SECONDS_TO_ANSWER.get(section.type, SECONDS_AN_ANSWER)
    seconds += _reading(definition, section.title, section.prompt if isinstance(section, Asking) else section.body)
    if isinstance(section, ChoiceSection | AttentionSection):
        seconds += _reading(definition, *(option.label for option in section.options))
    if isinstance(section, ScaleSection):
        seconds += sum(SECONDS_AN_ANSWER + _reading(definition, item.prompt) for item in section.items)
    return seconds

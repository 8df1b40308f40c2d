"""The screens and columns that a definition gives rise to. No Django here.

Stored records are packed in this order, so the order is part of their format.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, groupby
from typing import Any, Literal

from lab.errors import InputError
from survey.countries import country_codes
from survey.definition import (
    CONDITION,
    AttentionSection,
    ChoiceSection,
    CountrySection,
    Definition,
    DistanceSection,
    FormSection,
    FreeTextSection,
    NumberSection,
    Pair,
    PairSection,
    PictureSection,
    Points,
    RatingSection,
    Rule,
    ScaleSection,
    Section,
    Stimulus,
    TextSection,
)
from survey.definition.sections import MAX_PAIRS

MISSING = -32768
MAX_NUMBER = 1e15
UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # NUL, and halves of surrogate pairs.

Value = int | float | str
Kind = Literal[
    "rating", "pair", "scale", "choice", "tick", "attention", "country", "number", "distance", "text",
    "side", "place", "start",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class Column:
    """One thing that is known about each person.

    | kind | key | value (answers, imports) | code (records) |
    |---|---|---|---|
    | rating | section.stimulus.question | the point | the same |
    | scale | section.item | the point, not reversed | the same |
    | pair | section.pair.question | the winner's stimulus key | 0 if `stimuli[0]` won, else 1 |
    | choice, attention | section | the option's key | its index in `levels` |
    | tick | section.option | 0 or 1 | the same |
    | country | section | ISO alpha-2 | ISO numeric |
    | number, distance | section | the number (cm) | the same, as a float |
    | text | section | the text | 1; read the text with `reading.read_texts` |
    | side | section.pair:side | the stimulus key shown left or on top | its index in `stimuli` |
    | place | section.option:place | where a shuffled option or item was shown, from 1 | the same |
    | start | section:start | where the robot started (cm) | the same |

    The last three are not answers: they say what the person was shown.
    """

    key: str
    kind: Kind
    section: str
    screen: str
    question: str = ""  # The key of the question, item or option; for a one-question section, the section's.
    prompt: str = ""  # In the study's main language, as are the labels.
    required: bool = False
    trial: str = ""  # The key of the stimulus or pair.
    stimuli: tuple[Stimulus, ...] = ()
    object_class: str = ""
    levels: tuple[str, ...] = ()
    labels: Mapping[int, str] = field(default_factory=dict)  # By code.
    low: float = -MAX_NUMBER
    high: float = MAX_NUMBER  # For a text, its greatest length.
    whole: bool = True
    reverse: bool = False
    correct: str | None = None

    @property
    def is_answer(self) -> bool:
        return self.kind not in ("side", "place", "start")

    @property
    def is_float(self) -> bool:
        return self.kind in ("number", "distance")

    @cached_property
    def codes(self) -> Mapping[Any, int]:
        """Every allowed value with its code; empty for numbers and texts."""
        if self.kind == "country":
            return country_codes()
        if self.levels:
            return {level: index for index, level in enumerate(self.levels)}
        if self.is_float or self.kind in ("text", "choice", "attention"):
            return {}
        return {point: point for point in range(int(self.low), int(self.high) + 1)}

    @cached_property
    def values(self) -> Mapping[int, Value]:
        """The reverse of `codes`."""
        return {code: value for value, code in self.codes.items()}

    @cached_property
    def meaning(self) -> str:
        """Equal for two versions' columns only if their answers can be pooled."""
        shown = [(stimulus.picture, stimulus.group, stimulus.object_class) for stimulus in self.stimuli]
        labels = [] if self.stimuli and self.levels else sorted(self.labels.items())
        facts = [self.key, self.kind, self.prompt, shown, self.levels, labels, self.low, self.high, self.reverse]
        return hashlib.sha256(json.dumps([*facts, self.correct]).encode()).hexdigest()

    def encode(self, value: object) -> int | float:
        if self.kind == "text":
            if type(value) is str and len(value) <= self.high and not UNSTORABLE.search(value):
                return 1
        elif self.is_float:
            if isinstance(value, int | float) and not isinstance(value, bool):
                fraction_allowed = not self.whole or value % 1 == 0
                if fraction_allowed and self.low <= value <= self.high:
                    return value
        elif type(value) in (int, str, float) and value in self.codes:
            return self.codes[value]
        raise InputError(f"{ascii(value)[:60]} is not an answer to “{self.prompt or self.key}”. Give {self.allowed}.")

    @property
    def allowed(self) -> str:
        if self.kind == "text":
            return f"a text of at most {self.high:,.0f} characters"
        if self.kind == "country":
            return "a country's two-letter ISO code"
        if self.kind in ("choice", "attention", "pair", "side"):
            return "one of " + ", ".join(self.levels[:20])
        return f"a {'whole ' if self.whole else ''}number from {self.low:g} to {self.high:g}"


@dataclass(frozen=True, eq=False)
class Screen:
    """One picture, one pair, or a run of other sections. The first section decides who is shown it."""

    key: str
    sections: tuple[Section, ...]
    columns: tuple[Column, ...]
    stimuli: tuple[Stimulus, ...] = ()

    @cached_property
    def required(self) -> bool:
        return any(column.required for column in self.columns)

    @cached_property
    def fields(self) -> list[tuple[Column, ...]]:
        """The answer columns by what the participant fills in: one each, but a multiple choice's all together."""
        answers = (column for column in self.columns if column.is_answer)
        return [tuple(run) for _, run in groupby(answers, lambda c: c.section if c.kind == "tick" else c.key)]


def pairs_of(definition: Definition, section: PairSection) -> list[Pair]:
    """A section's pairs, however they are chosen. With `source` pairing, `a` is the source."""
    known = definition.stimulus
    if section.pairing == "listed":
        return [pair for pair in section.pairs if pair.a in known and pair.b in known]
    keys = [key for key in dict.fromkeys(section.stimuli) if key in known]
    if section.pairing == "source":
        return [Pair(key=key, a=source, b=key) for key in keys if (source := known[key].source) and source in known]
    if len(keys) * (len(keys) - 1) // 2 > MAX_PAIRS:
        raise InputError(f"“{section.key}” would have more than {MAX_PAIRS:,} pairs. Use at most 100 pictures in it.")
    return [Pair(key=f"p{a + 1}-{b + 1}", a=keys[a], b=keys[b]) for a, b in combinations(range(len(keys)), 2)]


class Layout:
    """Every screen that anyone may be shown and every column, in the definition's order."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.screens = list(self._screens())
        self.screen = {screen.key: screen for screen in self.screens}
        self.columns = [column for screen in self.screens for column in screen.columns]
        self.column = {column.key: column for column in self.columns}
        self.code_columns = [column for column in self.columns if not column.is_float]
        self.float_columns = [column for column in self.columns if column.is_float]
        # A column's index in `Records.codes` or, if it is a float, in `Records.floats`.
        self.index = {c.key: i for block in (self.code_columns, self.float_columns) for i, c in enumerate(block)}
        self.screen_index = {screen.key: index for index, screen in enumerate(self.screens)}

    @cached_property
    def gates(self) -> set[str]:
        """The keys of the screens whose answers can turn a person away."""
        tested = {rule.section for rule in (*self.definition.screen_out, *(q.rule for q in self.definition.quotas))}
        return {screen.key for screen in self.screens if any(section.key in tested for section in screen.sections)}

    def select(self, *kinds: Kind, section: str | None = None, question: str | None = None) -> list[Column]:
        return [
            column
            for column in self.columns
            if (not kinds or column.kind in kinds)
            and section in (None, column.section)
            and question in (None, column.question)
        ]

    def side_of(self, column: Column) -> Column:
        """The column that says which way round a pair column's pictures were shown."""
        return self.column[f"{column.screen}:side"]

    def passes(self, rule: Rule, values: Mapping[str, Value], condition: str = "") -> bool:
        """Whether one person, with these values by column key, passes the rule."""
        section = self.definition.section.get(rule.section)
        given: list[Value | None]
        if rule.section == CONDITION:
            given = [condition or None]
        elif isinstance(section, ChoiceSection) and section.multiple:
            ticks = {option.key: values.get(f"{section.key}.{option.key}") for option in section.options}
            given = [key if tick else "" for key, tick in ticks.items() if tick is not None]
        else:
            given = [values.get(rule.section)]
        answers = [value for value in given if value is not None]
        return bool(answers) and any(accepts(rule, value) for value in answers) != rule.negate

    def _screens(self) -> Iterator[Screen]:
        run: list[FormSection] = []
        for section in self.definition.sections:
            if run and (isinstance(section, PictureSection) or not section.same_screen or not _alike(run[0], section)):
                yield self._form_screen(run)
                run = []
            if isinstance(section, RatingSection):
                yield from self._rating_screens(section)
            elif isinstance(section, PairSection):
                yield from self._pair_screens(section)
            else:
                run.append(section)
        if run:
            yield self._form_screen(run)

    def _points(self, scale: Points) -> dict[str, Any]:
        points = (scale.first, scale.last) if len(scale.labels) == 2 else range(scale.first, scale.last + 1)
        labels = {point: self.definition.say(label) for point, label in zip(points, scale.labels, strict=False)}
        return {"low": scale.first, "high": scale.last, "labels": labels}

    def _rating_screens(self, section: RatingSection) -> Iterator[Screen]:
        asked = [(q, self.definition.say(q.prompt), self._points(q.scale)) for q in section.questions]
        for key in dict.fromkeys(section.stimuli):
            if stimulus := self.definition.stimulus.get(key):
                screen = f"{section.key}.{key}"
                shown: dict[str, Any] = {"trial": key, "stimuli": (stimulus,), "object_class": stimulus.object_class}
                columns = tuple(
                    Column(f"{screen}.{q.key}", "rating", section.key, screen, q.key, prompt, q.required, **shown, **p)
                    for q, prompt, p in asked
                )
                yield Screen(screen, (section,), columns, (stimulus,))

    def _pair_screens(self, section: PairSection) -> Iterator[Screen]:
        asked = [(question, self.definition.say(question.prompt)) for question in section.questions]
        for pair in pairs_of(self.definition, section):
            a, b = self.definition.stimulus[pair.a], self.definition.stimulus[pair.b]
            screen = f"{section.key}.{pair.key}"
            shown: dict[str, Any] = {
                "trial": pair.key,
                "stimuli": (a, b),
                "object_class": pair.object_class or (a.object_class if a.object_class == b.object_class else ""),
                "levels": (a.key, b.key),
                "labels": {0: a.name or a.key, 1: b.name or b.key},
            }
            columns = [
                Column(f"{screen}.{q.key}", "pair", section.key, screen, q.key, prompt, q.required, **shown)
                for q, prompt in asked
            ]
            where = "on top" if section.arrangement == "stacked" else "on the left"
            columns.append(Column(f"{screen}:side", "side", section.key, screen, prompt=f"Shown {where}", **shown))
            yield Screen(screen, (section,), tuple(columns), (a, b))

    def _form_screen(self, run: list[FormSection]) -> Screen:
        columns = tuple(column for section in run for column in self._form_columns(section, run[0].key))
        return Screen(run[0].key, tuple(run), columns)

    def _form_columns(self, section: FormSection, screen: str) -> Iterator[Column]:
        if isinstance(section, TextSection):
            return
        say = self.definition.say
        prompt, required = say(section.prompt), section.required

        def single(kind: Kind, **facts: Any) -> Column:
            return Column(section.key, kind, section.key, screen, section.key, prompt, required, **facts)

        def part(kind: Kind, key: str, label: str, **facts: Any) -> Column:
            words = f"{prompt} [{label}]" if prompt else label
            return Column(f"{section.key}.{key}", kind, section.key, screen, key, words, required, **facts)

        match section:
            case ChoiceSection(multiple=True):
                for option in section.options:
                    yield part("tick", option.key, say(option.label), low=0, high=1, labels={0: "No", 1: "Yes"})
            case ChoiceSection() | AttentionSection():
                yield single(
                    section.type,
                    levels=tuple(option.key for option in section.options),
                    labels={index: say(option.label) for index, option in enumerate(section.options)},
                    correct=section.correct if isinstance(section, AttentionSection) else None,
                )
            case ScaleSection():
                for item in section.items:
                    yield part("scale", item.key, say(item.prompt), reverse=item.reverse, **self._points(section.scale))
            case NumberSection():
                low = -MAX_NUMBER if section.minimum is None else section.minimum
                high = MAX_NUMBER if section.maximum is None else section.maximum
                yield single("number", low=low, high=high, whole=section.whole)
            case DistanceSection():
                low, high = section.minimum, section.maximum
                yield single("distance", low=low, high=high)
                start = "Where the robot started, in cm"
                yield Column(f"{section.key}:start", "start", section.key, screen, "", start, low=low, high=high)
            case CountrySection():
                yield single("country")
            case FreeTextSection():
                yield single("text", high=section.max_length)
        keys = shuffled_parts(section)
        for key in keys:
            name, words = f"{section.key}.{key}:place", f"Where “{key}” was shown"
            yield Column(name, "place", section.key, screen, key, words, low=1, high=len(keys))


def shuffled_parts(section: Section) -> list[str]:
    """The keys of the options or items whose order differs between people; empty if it does not."""
    if isinstance(section, ChoiceSection | AttentionSection) and section.shuffle:
        return [option.key for option in section.options]
    if isinstance(section, ScaleSection) and section.shuffle:
        return [item.key for item in section.items]
    return []


def accepts(rule: Rule, value: Value) -> bool:
    """Whether one given answer is among those that the rule names, before any negation."""
    if isinstance(value, str):
        return value in rule.any_of if rule.any_of else bool(value)
    return (rule.at_least is None or value >= rule.at_least) and (rule.at_most is None or value <= rule.at_most)


def _alike(first: Section, other: Section) -> bool:
    """Sections share a screen only if the same people are shown them."""
    return first.show_if == other.show_if and set(first.conditions) == set(other.conditions)

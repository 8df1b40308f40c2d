"""From a study's packed records and declared hypotheses to answers and claims."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.stats.answers import Answers, Item, Question, Score, Section
from analysis.stats.claims import Advantage, Association, Claim, Difference, Hypothesis
from analysis.stats.outcomes import Floats, Undefined
from analysis.stats.strata import Stratum, Trait
from lab.errors import InputError
from survey import definition as declared
from survey.countries import country_names
from survey.layout import MAX_NUMBER, MISSING, Column, Layout
from survey.records import Records

NO_GROUP = "(none)"  # No key of a definition can be this.
SCENES = ("scene", "scenes")  # Pair sections with these keys are reported apart, as in the paper.
Questions = Mapping[tuple[str, str], Question]  # By the keys of the section and, for pictures, of the question.


def _place(column: Column) -> tuple[str, str]:
    return column.section, column.question if column.stimuli else ""


def _section(column: Column) -> Section:
    if column.kind == "pair":
        return "scenes" if column.section in SCENES else "pairs"
    return "ratings" if column.kind == "rating" else "scores"


def questions_of(layout: Layout) -> Questions:
    """A question keeps its own key unless another section has it too; then it is "section.question"."""
    columns = {_place(c): c for c in layout.select("rating", "pair", "scale", "number", "distance")}
    uses = Counter((_section(column), place[1]) for place, column in columns.items())
    questions = {}
    for (section, key), column in columns.items():
        name = section if not key else key if uses[_section(column), key] == 1 else f"{section}.{key}"
        low, high = (0, 1) if column.kind == "pair" else (column.low, column.high)
        low, high = (math.copysign(math.inf, end) if abs(end) >= MAX_NUMBER else end for end in (low, high))
        asked = layout.definition.section[section]
        prompt = layout.definition.say(asked.prompt) if isinstance(asked, declared.Asking) else column.prompt
        labels = {} if column.kind == "pair" else column.labels
        questions[section, key] = Question(_section(column), name, prompt or name, low, high, labels)
    return questions


class _Sides(Mapping[int, Floats]):
    """Unpacks which way round a pair was shown only when somebody asks."""

    def __init__(self, records: Records, columns: Sequence[Column]) -> None:
        self.records, self.pairs = records, {i: column for i, column in enumerate(columns) if column.kind == "pair"}

    def __getitem__(self, column: int) -> Floats:
        return 1 - self.records.column(self.records.layout.side_of(self.pairs[column]).key).astype(np.float32)

    def __iter__(self) -> Iterator[int]:
        return iter(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)


def _traits(records: Records) -> dict[str, Trait]:
    layout, definition, traits = records.layout, records.layout.definition, {}
    if definition.conditions:
        labels = _distinct([condition.label or condition.key for condition in definition.conditions])
        traits[declared.CONDITION] = Trait("Condition", labels, records.condition)
    for column in layout.select("choice", "tick", "country", "number", "distance"):
        label, values = column.prompt or column.key, records.column(column.key)
        if column.is_float:
            traits[column.key] = Trait.of_numbers(label, values)
        elif column.kind == "country":
            trait = Trait.of_numbers(label, values)
            names = [country_names().get(str(column.values.get(int(code))), code) for code in trait.levels]
            traits[column.key] = Trait(label, names, trait.codes)
        else:
            levels = _distinct([text or str(column.values[code]) for code, text in sorted(column.labels.items())])
            traits[column.key] = Trait(label, levels, np.nan_to_num(values, nan=-1).astype(np.int16))
    if len(definition.languages) > 1:
        traits[":language"] = Trait("Language of the questionnaire", definition.languages, records.language)
    if len(records) and records.version.min() < records.version.max():
        traits[":version"] = Trait.of_numbers("Version of the study", records.version.astype(float))
    return traits


def _distinct(labels: list[str]) -> list[str]:
    uses = Counter(labels)
    return [label if uses[label] == 1 else f"{label} ({place})" for place, label in enumerate(labels, 1)]


def answers_of(records: Records) -> Answers:
    layout, definition = records.layout, records.layout.definition
    questions = questions_of(layout)
    coded, numbers = layout.select("rating", "pair", "scale"), layout.select("number", "distance")
    # Column by column in memory, since every score picks a few columns.
    values = np.empty((len(records), len(coded) + len(numbers)), np.float64 if numbers else np.float32, order="F")
    codes = records.code_matrix(coded)
    values[:, : len(coded)] = codes
    values[:, : len(coded)][codes == MISSING] = np.nan
    for place, column in enumerate(coded):
        if column.kind == "pair" or column.reverse:
            values[:, place] = (1 if column.kind == "pair" else column.low + column.high) - values[:, place]
    for place, column in enumerate(numbers, len(coded)):
        values[:, place] = records.column(column.key)

    items = [
        Item(
            questions[_place(column)],
            tuple(stimulus.key for stimulus in column.stimuli),
            tuple(stimulus.group or NO_GROUP for stimulus in column.stimuli),
            column.object_class,
        )
        for column in coded + numbers
    ]
    labels = _distinct([group.label or group.key for group in definition.groups])
    groups = {group.key: label for group, label in zip(definition.groups, labels, strict=True)}
    if any(NO_GROUP in item.groups for item in items):
        groups[NO_GROUP] = "No group" if groups else "All pictures"
    names = {stimulus.key: stimulus.name or stimulus.key for stimulus in definition.stimuli}
    answers = Answers(items, values, groups, _traits(records), _Sides(records, coded), names)
    scales = {c.section: questions[_place(c)] for c in layout.select("scale")}
    by_scale = {key: Trait.of_numbers(q.prompt, answers.score(Score(q))) for key, q in scales.items()}
    return replace(answers, traits={**answers.traits, **by_scale}) if by_scale else answers


def stratum_of(records: Records, stratum: declared.Stratum) -> Stratum:
    return Stratum(stratum.key, stratum.label or stratum.key, records.passing(stratum.rule))


@dataclass(frozen=True)
class Translator:
    """Turns a definition's contrasts into claims about one table of answers."""

    answers: Answers
    questions: Questions
    stratum: Callable[[declared.Stratum], Stratum]

    def _score(self, section: str, question: str | None, group: str | None, versus: str | None, name: str) -> Score:
        asked = self.questions.get((section, question or "")) or self.questions.get((section, ""))
        if asked is None:
            raise InputError(f"These people were not asked “{question or section}”.")
        score = Score(asked, group or "", versus or "", name)
        if not all(map(self.answers.columns_of, score.sides() if score.is_difference else [score])):
            raise InputError("These people were shown no pictures of a group or class that this is about.")
        return score

    def _declared(self, score: declared.Score) -> Score:
        return self._score(score.section, score.question, score.group, score.minus, score.object_class)

    def claim(self, contrast: declared.Contrast) -> Claim | Undefined:
        try:
            match contrast:
                case declared.Correlates():
                    return Association(self._declared(contrast.x), self._declared(contrast.y), contrast.direction)
                case declared.StrataDiffer():
                    score = self._declared(contrast.score)
                case _:
                    versus = contrast.against if isinstance(contrast, declared.WinsPairs) else contrast.than
                    score = self._score(
                        contrast.section, contrast.question, contrast.group, versus, contrast.object_class
                    )
            if isinstance(contrast, declared.RatedHigher | declared.WinsPairs):
                return Advantage(score)
            return Difference(score, self.stratum(contrast.first), self.stratum(contrast.second), contrast.direction)
        except InputError as error:
            return Undefined(str(error))

    def hypothesis(self, hypothesis: declared.Hypothesis, *, confirmatory: bool) -> Hypothesis:
        secondary = [claim for claim in map(self.claim, hypothesis.secondary) if not isinstance(claim, Undefined)]
        primary = self.claim(hypothesis.primary)
        return Hypothesis(hypothesis.key, hypothesis.statement, primary, tuple(secondary), confirmatory)

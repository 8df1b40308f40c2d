"""A study's prompts and labels in all its languages, since a form may have been in any one of them."""

import re
from collections.abc import Sequence
from typing import Any

from survey.definition import Text
from survey.exchange.mapping.scales import plain
from survey.layout import Column, Layout


def prompts(target: Column, layout: Layout) -> set[str]:
    section: Any = layout.definition.section[target.section]
    if target.stimuli:
        texts = [question.prompt for question in section.questions if question.key == target.question]
    elif target.kind == "scale":
        texts = [item.prompt for item in section.items if item.key == target.question]
    else:
        texts = [] if target.kind == "tick" else [section.prompt]
    return {target.prompt, *(words for text in texts for words in text.values())} - {""}


def labels(target: Column, layout: Layout) -> dict[int, set[str]]:
    """By code."""
    section: Any = layout.definition.section[target.section]
    texts: Sequence[Text] = ()
    if target.kind in ("choice", "attention"):
        texts = [option.label for option in section.options]
    elif target.kind == "scale":
        texts = section.scale.labels
    elif target.kind == "rating":
        texts = next(question.scale.labels for question in section.questions if question.key == target.question)
    found = {code: {label} for code, label in target.labels.items()}
    for words, text in zip(found.values(), texts, strict=False):
        words.update(text.values())
    return found


def line_up(answers: Sequence[str], target: Column, layout: Layout) -> list[str]:
    """A file's options in the study's order, where some differ in words yet have the same numbers: `<20`, `Under 20`.

    Empty if the study's own labels will do, or if that leaves any of the file's options over.
    """
    known = {code: set(map(plain, {target.levels[code], *words})) for code, words in labels(target, layout).items()}
    strange = [answer for answer in answers if not any(plain(answer) in words for words in known.values())]
    lined = [target.labels[code] or target.levels[code] for code in known]
    taken = {code for code, words in known.items() if words & set(map(plain, answers))}
    for answer in strange:
        numbers = re.findall(r"\d+", answer)
        alike = [code for code in known if numbers and numbers == re.findall(r"\d+", target.labels[code])]
        if len(alike) != 1 or alike[0] in taken:
            return []
        lined[alike[0]] = answer
        taken.add(alike[0])
    return lined if strange else []

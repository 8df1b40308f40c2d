"""The one spelling under which a variable or one of its values is known."""

import re
import unicodedata
from collections.abc import Iterable

MAX_GRADES = 7
# Column titles of Hofstede's dimension data matrix, and other usual spellings.
_SYNONYMS = {
    "idv": "individualism",
    "pdi": "power distance",
    "mas": "masculinity",
    "uai": "uncertainty avoidance",
    "lto": "long term orientation",
    "ltowvs": "long term orientation",
    "ivr": "indulgence",
    "conversational distance": "distance",
    "speech speed": "speech rate",
}


def plain(text: str) -> str:
    """Lower case, with single spaces in place of quotation marks, underscores and hyphens between letters."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub(r'["“”_]|(?<=[^\W\d])-(?=[^\W\d])', " ", text).split())


def variable_name(text: str) -> str:
    name = plain(text)
    return _SYNONYMS.get(name, name)


def in_sentence(name: str) -> str:
    """The name as a rule has to write it: in quotation marks, if it could be read as more than a name."""
    return f'"{name}"' if re.search(r"\b(is|and|or|not|if|then|the|has|runs|at)\b|[,<#]|\.$", name) else name


def listed(words: Iterable[str], last: str = "or") -> str:
    """`a, b or c`."""
    *most, final = list(words) or ["nothing"]
    return f"{', '.join(most)} {last} {final}" if most else final


def graded(count: int, low: str, high: str) -> tuple[str, ...]:
    """Names for `count` ordered linguistic values between two opposite words."""
    if count == 1:
        return ("typical",)
    hedges = ("", "very ", "extremely ")[: count // 2]
    middle = ("medium",) * (count % 2)
    return (*(hedge + low for hedge in reversed(hedges)), *middle, *(hedge + high for hedge in hedges))

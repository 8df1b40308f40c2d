"""Reads a rule base written as sentences, one to a line. docs/distances.md gives the grammar."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from analysis.fuzzy.behaviours import BEHAVIOURS
from analysis.fuzzy.inference import Condition, Rule
from analysis.fuzzy.names import MAX_GRADES, graded, listed, plain, variable_name
from analysis.fuzzy.variables import Levels, Variable
from lab.errors import InputError

MAX_LINES = 500
MAX_LINE_LENGTH = 1000
MAX_LEVELS = 50

_NUMBER = r"-?\d{1,12}(?:\.\d{1,9})?"
_RULE = re.compile(r"if (.+?),? then (.+)")
_LEVELS = re.compile(r"(.+?) is (one of|ordered):? (.+)")
_RANGE = re.compile(rf"(.+?) runs from ({_NUMBER}) ?(?:cm|%)? to ({_NUMBER}) ?(?:cm|%)?")
_COUNT = re.compile(r"(.+?) has (\d{1,3}) (?:values|clusters)")
_CENTRES = re.compile(rf"(.+?) has cent(?:re|er)s ({_NUMBER}(?:(?:, |,? and ){_NUMBER})+)")
_CLAUSE = re.compile(r"(?:the )?(.+?) is (.+)")


@dataclass
class Script:
    """What the sentences say, before any variable is fitted."""

    rules: list[tuple[int, str, str, str]] = field(default_factory=list)  # Line, sentence, "if" part, "then" part.
    levels: dict[str, Levels] = field(default_factory=dict)
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    centres: dict[str, list[float]] = field(default_factory=dict)


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Line {number}: {error}") from None


def read_script(text: str) -> Script:
    lines = text.splitlines()
    if len(lines) > MAX_LINES or any(len(line) > MAX_LINE_LENGTH for line in lines):
        raise InputError(f"A rule base may have {MAX_LINES} lines of {MAX_LINE_LENGTH} characters. Shorten it.")
    script = Script()
    for number, line in enumerate(lines, 1):
        sentence = _sentence(line)
        if not sentence or line.lstrip().startswith("#"):
            continue
        if match := _RULE.fullmatch(sentence):
            script.rules.append((number, line.strip(), match[1], match[2]))
        else:
            with on_line(number):
                _declare(script, sentence)
    if not script.rules:
        raise InputError("There is no rule yet. Write one such as “If individualism is low then distance is near”.")
    return script


def _sentence(line: str) -> str:
    """Text in quotation marks is joined into one word by underscores, which `plain` takes out again."""
    pieces = [plain(piece) for piece in re.split('["“”]', line.strip().rstrip("."))]
    words = (f"_{piece.replace(' ', '_')}_" if index % 2 else piece for index, piece in enumerate(pieces))
    return " ".join(filter(None, words)).replace("_ ,", "_,")


def _declare(script: Script, sentence: str) -> None:
    if sentence.startswith("if "):
        raise InputError("This rule has no conclusion. End it with, for example, “then distance is near”.")
    if match := _LEVELS.fullmatch(sentence):
        name = variable_name(match[1])
        terms = tuple(plain(term) for term in re.split(r",(?!_)(?: or )?|<(?!_)| or ", match[3]) if term.strip())
        if not 2 <= len(set(terms)) == len(terms) <= MAX_LEVELS:
            raise InputError(f"List 2 to {MAX_LEVELS} different values of {name}, with commas between them.")
        script.levels[name] = Levels(name, terms, "ordinal" if match[2] == "ordered" else "nominal")
    elif match := _RANGE.fullmatch(sentence):
        if float(match[2]) >= float(match[3]):
            raise InputError("A range runs from the lower number to the higher.")
        script.ranges[variable_name(match[1])] = (float(match[2]), float(match[3]))
    elif match := _COUNT.fullmatch(sentence):
        script.counts[variable_name(match[1])] = int(match[2])
    elif match := _CENTRES.fullmatch(sentence):
        centres = sorted({float(number) for number in re.findall(_NUMBER, match[2])})
        if not 2 <= len(centres) <= MAX_GRADES:
            raise InputError(f"Give 2 to {MAX_GRADES} different centres.")
        script.centres[variable_name(match[1])] = centres
    else:
        raise InputError("This is not a sentence that a rule base knows. A rule reads “If … is … then … is …”.")


def read_rules(sentence: str, premise: str, conclusion: str, find: Callable[[str], Variable]) -> list[Rule]:
    """One rule for each behaviour in the conclusion. "And" binds more tightly than "or"."""
    alternatives = tuple(
        tuple(_condition(clause, find) for clause in _split(alternative, "and"))
        for alternative in _split(premise, "or")
    )
    return [Rule(alternatives, *_conclusion(clause), sentence) for clause in _split(conclusion, "and")]


def _split(text: str, word: str) -> list[str]:
    """Splits at the word where a new "… is …" follows, so that "is low or medium" stays in one piece."""
    return re.split(rf",? {word} (?=(?:(?! and | or ).)+? is )", text)


def _halves(clause: str) -> tuple[str, str]:
    if not (match := _CLAUSE.fullmatch(clause)):
        raise InputError(f"“{clause}” needs the word “is”, as in “individualism is low”.")
    return variable_name(match[1]), match[2]


def _condition(clause: str, find: Callable[[str], Variable]) -> Condition:
    name, wording = _halves(clause)
    variable = find(name)
    terms = variable.terms

    def position(term: str) -> int:
        if (term := plain(term)) in terms:
            return terms.index(term)
        if variable.kind == "numeric" and len(terms) == 1:
            raise InputError(
                f"The {name} scores form one cluster, so they cannot tell low from high. "
                f"To split them anyway, add the line “{name} has 2 values”."
            )
        raise InputError(f"“{term}” is not a value of {name}. Use {listed(terms)}.")

    chosen: Sequence[str]
    if plain(wording) in terms:
        chosen = [plain(wording)]
    elif bound := re.fullmatch(r"at (least|most) (.+)", wording):
        if variable.kind == "nominal":
            raise InputError(f"The values of {name} have no order. Give one with “{name} is ordered: …”.")
        chosen = terms[position(bound[2]) :] if bound[1] == "least" else terms[: position(bound[2]) + 1]
    else:
        named = {position(term) for term in re.split(r",? or |, ", wording.removeprefix("not "))}
        chosen = [term for index, term in enumerate(terms) if (index in named) != wording.startswith("not ")]
    if not chosen:
        raise InputError(f"“{clause}” leaves no value of {name}, so it can never hold.")
    return Condition(name, tuple(chosen))


def _conclusion(clause: str) -> tuple[str, str]:
    name, term = _halves(clause)
    if name not in BEHAVIOURS:
        raise InputError(f"“{name}” is not a behaviour. Use {listed(BEHAVIOURS)}.")
    words = graded(MAX_GRADES, *BEHAVIOURS[name].opposites)
    if term not in words:
        raise InputError(f"“{term}” is not a value of {name}. Use {listed(words)}.")
    return name, term

"""Telling that answers lie on a scale, in numbers or in words."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from lab.tables import fold
from lab.tables.numbers import readings

MAX_POINTS = 11  # Wider ranges are proposed as numbers.

# From lowest to highest. Spellings of one point are separated by slashes.
_IN_WORDS = """
strongly disagree/completely disagree/totally disagree|disagree|somewhat disagree/slightly disagree|\
neither agree nor disagree/neutral/undecided/neither|somewhat agree/slightly agree|agree|\
strongly agree/completely agree/totally agree
not at all|very little|a little/slightly/little|somewhat|moderately|quite a bit/quite/fairly|very/a lot/much/very much|\
extremely/completely
never|rarely/seldom|occasionally|sometimes|often/frequently|very often/usually|always
very poor/very bad/terrible|poor/bad|fair/average/acceptable|good|very good|excellent
very dissatisfied/extremely dissatisfied|dissatisfied|somewhat dissatisfied|neutral/neither satisfied nor dissatisfied|\
somewhat satisfied|satisfied|very satisfied/extremely satisfied
very unlikely/extremely unlikely|unlikely|somewhat unlikely|neutral/neither likely nor unlikely|somewhat likely|likely|\
very likely/extremely likely
dislike a great deal/strongly dislike|dislike/dislike somewhat|neither like nor dislike/neutral|like/like somewhat|\
like a great deal/strongly like
per nulla/per niente/affatto|pochissimo|poco|abbastanza|molto|moltissimo/del tutto
completamente in disaccordo/fortemente in disaccordo/per niente d'accordo|in disaccordo/poco d'accordo|\
né d'accordo né in disaccordo/neutrale/indifferente|abbastanza d'accordo|d'accordo|molto d'accordo|\
completamente d'accordo/fortemente d'accordo
mai|raramente|a volte/qualche volta|spesso|sempre
gar nicht/überhaupt nicht|kaum|wenig/etwas|mittelmäßig|ziemlich|sehr|außerordentlich
stimme überhaupt nicht zu/stimme gar nicht zu|stimme nicht zu|stimme eher nicht zu|weder noch/teils teils/neutral|\
stimme eher zu|stimme zu|stimme voll zu/stimme voll und ganz zu
nie|selten|manchmal/gelegentlich|oft|immer
pas du tout|peu/un peu|moyennement|assez|beaucoup|énormément
pas du tout d'accord|pas d'accord|plutôt pas d'accord|ni d'accord ni pas d'accord/neutre|plutôt d'accord|d'accord|\
tout à fait d'accord
nada|poco|algo|bastante|mucho|muchísimo
totalmente en desacuerdo/muy en desacuerdo|en desacuerdo|ni de acuerdo ni en desacuerdo/neutral|de acuerdo|\
totalmente de acuerdo/muy de acuerdo
全くそう思わない|そう思わない|あまりそう思わない|どちらともいえない/どちらでもない|ややそう思う|そう思う|とてもそう思う/非常にそう思う
"""
_SCALES = [
    {fold(word): rank for rank, point in enumerate(line.split("|")) for word in point.split("/")}
    for line in _IN_WORDS.strip().splitlines()
]
_DONT_KNOW = {
    "don't know", "i don't know", "do not know", "not applicable", "no opinion", "no answer", "prefer not to say",
    "prefer not to answer", "non so", "non saprei", "preferisco non rispondere", "nessuna risposta", "weiss nicht",
    "keine angabe", "je ne sais pas", "ne sait pas", "no sé", "no lo sé", "わからない",
}  # fmt: skip
_LABELLED = re.compile(r"(-?\d{1,3})(?: ?[-–—=:.)] ?| \(| (?=[^\W\d]))[^\W\d].*|[^\W\d].* \((-?\d{1,3})\)", re.DOTALL)


def plain(text: str) -> str:
    """`fold`, and one kind of apostrophe."""
    return fold(text).replace("’", "'")


def is_dont_know(cell: str) -> bool:
    return plain(cell) in _DONT_KNOW


def point_of(cell: str) -> int | None:
    """The whole number in `4`, `4.0`, `5 - Molto importante` or `Very much (5)`."""
    if labelled := _LABELLED.fullmatch(fold(cell)):
        return int(labelled[1] or labelled[2])
    numbers = set(readings(cell).values())
    return int(number) if len(numbers) == 1 and (number := numbers.pop()).is_integer() else None


def numbered_points(counts: Counter[str], *, widest: int = MAX_POINTS, recoded: bool = False) -> list[str]:
    """Every point of the scale that these answers suggest, with its label where one occurs. Empty if there is none.

    A few answers that don't fit, such as `55` or `about 3`, are taken for slips, and are named when they are imported.
    With `recoded`, a scale may start anywhere, as Qualtrics' codes do.
    """
    points = {cell: point for cell in counts if (point := point_of(cell)) is not None}
    ranked = sorted(set(points.values()))
    if len(ranked) > 2 and ranked[-2] < MAX_POINTS < ranked[-1] - ranked[-2]:
        points = {cell: point for cell, point in points.items() if point < ranked[-1] or counts[cell] > 2}
    if not points or sum(counts[cell] for cell in points) <= 0.75 * counts.total():
        return []
    low, high = min(points.values()), max(points.values())
    labels: dict[int, set[str]] = {}
    for cell, point in points.items():
        if _LABELLED.fullmatch(fold(cell)):
            labels.setdefault(point, set()).add(cell)
    if low < 0:
        low, high = min(low, -high), max(-low, high)
    elif (
        high > 1 and not labels.keys() >= {low, high} and not (recoded and low > 5)
    ):  # Nobody may have chosen an end of the scale.
        low = min(low, 1)
        high = high if high in labels else next((usual for usual in (5, 7, 10, 100) if high <= usual), high)
    high = max(high, low + 1)
    if high - low >= widest or abs(low) > 100:
        return []
    return [min(labels[point]) if len(labels.get(point, ())) == 1 else str(point) for point in range(low, high + 1)]


def scale_of_words(cells: Collection[str]) -> int | None:
    """Which of the known scales has all these words."""
    words = set(map(plain, cells))
    return next((number for number, scale in enumerate(_SCALES) if words and words <= scale.keys()), None)


def in_order(cells: Collection[str], scale: int) -> list[str]:
    spellings = {plain(cell): cell for cell in sorted(cells, reverse=True)}
    return [spellings[word] for word in sorted(spellings, key=_SCALES[scale].__getitem__)]


def expand(answers: Sequence[str]) -> list[str]:
    """A scale may be given as `1-7`."""
    ends = re.fullmatch(r"(-?\d{1,3}) ?(?:-|–|\.\.|to) ?(-?\d{1,3})", answers[0]) if len(answers) == 1 else None
    return [str(point) for point in range(int(ends[1]), int(ends[2]) + 1)] if ends else list(answers)


def first_point(answers: Sequence[str]) -> int | None:
    """The lowest point's number, if the answers are numbered one after another."""
    points = [point_of(answer) for answer in answers]
    if not points or points[0] is None:
        return None
    return points[0] if points == list(range(points[0], points[0] + len(points))) else None


def label_of(answer: str) -> str:
    """The words of `5 - Molto importante`; nothing for a bare number."""
    if not _LABELLED.fullmatch(fold(answer)):
        return ""
    return re.sub(r"^-?\d+\s*[-–—=:.)]?\s*\(?|\s*\(-?\d+\)$", "", answer).removesuffix(
        ")" if re.match(r"-?\d+ \(", answer) else ""
    )

"""A first mapping for a file, from its titles and its answers. Each choice comes with its reason."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from lab.tables import fold
from lab.tables.spelling import MISSING
from survey.exchange.mapping import scales
from survey.exchange.mapping.assignments import UNANSWERED, Assignment, Mapping
from survey.exchange.mapping.countries import country_of
from survey.exchange.mapping.personal import why_personal
from survey.exchange.mapping.titles import Library, Topic, picture_key, read_topics
from survey.exchange.sources import Field, Responses

MAX_OPTIONS = 30
_COUNT = re.compile(r"\b(age|how many|how old|number of|years?|età|quant[ie]|alter|wie viele|âge|edad|total)\b")
_COUNTRY = re.compile(r"country|nation|paese|nazion|\bland\b|\bpays\b|país|国")
_PAIR = re.compile(
    r"((option|opzione|picture|image|immagine|foto|photo|bild) ?)?[12ab]|.*\b(left|right|first|second|top|bottom"
    r"|sinistra|destra|prim[ao]|second[ao]|links|rechts|linke|rechte|gauche|droite|izquierda|derecha)\b.*|[左右]"
)
_SECOND = re.compile(r"\b(right|second[ao]?|bottom|destra|rechts|rechte|droite|derecha)\b|右")


def propose(responses: Responses, library: Library) -> Mapping:
    """For a new study. `matching` then fits the proposal to a study that exists."""
    fields = responses.fields
    topics = read_topics(fields, library)
    given = [Counter[str]() if field.left_out else _given(field) for field in fields]
    families = [_family(field, topic, counts) for field, topic, counts in zip(fields, topics, given, strict=True)]
    pooled: dict[object, Counter[str]] = defaultdict(Counter)
    for family, counts in zip(families, given, strict=True):
        pooled[family].update(counts)
    sizes = Counter(families)
    numbers: dict[str, dict[object, int]] = {"rating": {}, "pair": {}}
    columns = []
    for field, topic, counts, family in zip(fields, topics, given, families, strict=True):
        facts = _left_out(field, counts) or _use(field, topic, counts, pooled[family], alone=sizes[family] == 1)
        facts.setdefault("question", field.question or topic.question)
        if facts["use"] in numbers:
            number = numbers[facts["use"]].setdefault(topic.repeat, len(numbers[facts["use"]]) + 1)
            facts |= _pictures(field, topic, facts, library, number)
        elif topic.picture and not field.question:
            facts["question"] = field.title
        if facts["use"] not in ("skip", "text", "country"):
            facts["no_answer"] = [cell for cell in field.cells.values if _is_no_answer(cell, facts["use"])][:100]
        columns.append(Assignment.model_construct(title=field.title[:20_000], section=field.section[:300], **facts))
    return Mapping(
        columns=[Assignment.model_validate(_clipped(column)) for column in columns],
        complete=_who_counts(responses, columns),
        day_first=responses.day_first,
        simulated=responses.sample == "simulated",
    )


def _clipped(column: Assignment) -> dict[str, Any]:
    names = ("picture", "other_picture", "group", "other_group", "object_class")
    return dict(column) | {name: getattr(column, name)[:300] for name in names} | {"question": column.question[:20_000]}


def _is_no_answer(cell: str, use: str = "scale") -> bool:
    return bool(cell) and (fold(cell) in MISSING or (use not in ("choice", "ticks") and scales.is_dont_know(cell)))


def _given(field: Field) -> Counter[str]:
    """How often each answer occurs."""
    counts = zip(field.cells.values, field.cells.counts().tolist(), strict=True)
    return Counter({cell: count for cell, count in counts if cell and not _is_no_answer(cell)})


def _family(field: Field, topic: Topic, counts: Counter[str]) -> object:
    """Columns that share a scale, so that a point that nobody chose in one is known from the others."""
    if (scale := scales.scale_of_words(counts) if len(counts) <= scales.MAX_POINTS * 3 else None) is not None:
        return scale
    is_numbered = any(scales.point_of(cell) is not None for cell, _ in counts.most_common(1))
    about_pictures = field.shown or topic.picture or topic.repeat
    name = field.question if field.shown else topic.question if about_pictures else topic.stem
    return (fold(name), field.section, is_numbered, len(field.shown)) if name else id(field)


def _left_out(field: Field, counts: Counter[str]) -> dict[str, Any]:
    is_closed = 0 < len(counts) <= scales.MAX_POINTS and (
        len(counts) * 3 <= counts.total() or bool(scales.numbered_points(counts))
    )
    if field.kind in ("place", "start"):
        reason = "Says what was shown, which only a copy of the original study can hold."
    elif field.left_out or field.shown:
        reason = field.left_out
    else:
        reason = why_personal(field.title, field.cells, is_closed=is_closed)
    if not reason and not field.cells.filled().any():
        reason = UNANSWERED
    return {"use": "skip", "note": reason} if reason else {}


def _use(field: Field, topic: Topic, counts: Counter[str], pooled: Counter[str], *, alone: bool) -> dict[str, Any]:
    if len(field.shown) == 2:
        return {"use": "pair", "answers": [picture.name for picture in field.shown]}
    if field.kind in ("text", "number", "distance", "country"):
        return {"use": "number" if field.kind == "distance" else field.kind}
    if field.kind in ("choice", "attention", "tick") or not counts:
        return _choice(field)
    title = fold(field.title.replace("_", " "))
    if title == "condition" and len(counts) <= MAX_OPTIONS:
        return _choice(field) | {"use": "condition"}
    about_pictures = bool(field.shown or topic.picture or topic.repeat)
    sides = _spellings(pooled) if len(pooled) < 8 else []
    if not field.shown and len(sides) == 2 and all(_PAIR.fullmatch(fold(side)) for side in sides):
        is_coded = sides[0].isdigit() or (len(sides[0]) == 1 and not about_pictures)
        if not is_coded or (about_pictures and not alone):
            sides.sort(key=lambda side: bool(_SECOND.search(fold(side))))
            return {"use": "pair", "answers": sides, "note": "Its two answers look like the sides of a pair."}
    if scale := _scale(field, title, counts, pooled, alone=alone):
        return {"use": "rating" if about_pictures else "scale", **scale}
    if field.cells.is_numeric():
        return {"use": "number"}
    if _COUNTRY.search(title) and all(map(country_of, counts)):
        return {"use": "country"}
    if _are_ticks(counts):
        return {"use": "ticks", "answers": tick_options(field), "note": "Its cells list several of the same options."}
    distinct = len(_spellings(counts))
    is_brief = max(map(len, counts)) <= 25 and distinct < max(8, 0.8 * counts.total())
    if distinct <= MAX_OPTIONS and (distinct * 2 <= counts.total() or is_brief):
        return _choice(field)
    return {"use": "text"}


def _scale(field: Field, title: str, counts: Counter[str], pooled: Counter[str], *, alone: bool) -> dict[str, Any]:
    if (scale := scales.scale_of_words(counts)) is not None and len(words := scales.in_order(pooled, scale)) > 1:
        return {"answers": words, "note": f"A scale in words, numbered from 1 to {len(words)}. Add any unused point."}
    is_rated = bool(field.shown) or field.kind == "scale"
    if not is_rated and alone and (_COUNT.search(title) or all(scales.point_of(cell) in (0, 1) for cell in counts)):
        return {}
    points = scales.numbered_points(pooled, widest=102 if is_rated else scales.MAX_POINTS, recoded=not alone)
    if not points:
        return {}
    ends = [scales.point_of(point) for point in (points[0], points[-1])]
    unused = [str(end) for end in ends if end not in set(map(scales.point_of, pooled))]
    note = f"Taken as a scale from {ends[0]} to {ends[1]}, though nobody chose {' or '.join(unused)}." if unused else ""
    return {"answers": points, "note": note}


def _spellings(cells: Iterable[str]) -> list[str]:
    """One spelling of each answer, in a natural order: `<20` before `20-29` before `100+`."""

    def place(cell: str) -> tuple[object, ...]:
        number = re.search(r"\d{1,9}", cell)
        return number is None, int(number[0]) if number else 0, not cell.startswith(("<", "≤")), fold(cell)

    spellings: dict[str, str] = {}
    for cell in cells:
        spellings.setdefault(scales.plain(cell), cell)
    return sorted(spellings.values(), key=place)


def options_of(field: Field) -> list[str]:
    """The answers that occur, commonest spelling first. "Don't know" is an option like any other."""
    return _spellings(cell for cell in field.cells.labels().values if fold(cell) not in MISSING)[:1000]


def _choice(field: Field) -> dict[str, Any]:
    options = options_of(field)
    return {"use": "choice", "answers": options} if options else {"use": "skip", "note": UNANSWERED}


def _tick_parts(cells: Iterable[str]) -> list[list[str]]:
    """Forms joins ticked boxes with semicolons, and Sheets and Qualtrics with commas."""
    cells = list(cells)
    mark = ";" if any(";" in cell for cell in cells) else ","
    return [[part.strip() for part in cell.split(mark) if part.strip()] for cell in cells]


def _are_ticks(counts: Counter[str]) -> bool:
    split = _tick_parts(counts)
    uses = Counter(part for parts in split for part in set(parts))
    shared = [part for part, count in uses.items() if count > 1]
    return len(shared) > 1 and len(uses) <= min(2 * MAX_OPTIONS, 4 * len(shared))


def tick_options(field: Field) -> list[str]:
    return _spellings(part for parts in _tick_parts(field.cells.without_markers().values) for part in parts)[:1000]


def _pictures(field: Field, topic: Topic, facts: dict[str, Any], library: Library, number: int) -> dict[str, Any]:
    if field.shown:
        first, *second = field.shown
        known = library.get(picture_key(first.name))
        return {
            "picture": first.name,
            "group": first.group or (known.group if known and not second else ""),
            "object_class": field.object_class or (known.object_class if known and not second else ""),
            **{name: value for other in second for name, value in _other(other.name, other.group).items()},
        }
    if facts["use"] == "pair":
        name = topic.picture or (f"Pair {number}" if topic.repeat else topic.question[:200])
        first_side, second_side = facts["answers"]
        return {"picture": f"{name}, {first_side}", **_other(f"{name}, {second_side}", "")}
    if known := library.get(picture_key(topic.picture)):
        return {"picture": known.name, "group": known.group, "object_class": known.object_class}
    if topic.picture:
        return {"picture": topic.picture}
    return {"picture": f"Picture {number}", "note": "Its title repeats, so each repeat is taken as another picture."}


def _other(picture: str, group: str) -> dict[str, str]:
    return {"other_picture": picture, "other_group": group}


def _who_counts(responses: Responses, columns: Sequence[Assignment]) -> Any:
    """Where the file doesn't say who finished, and most people saw every picture, the rest dropped out."""
    if responses.complete is not None:
        return "finished"
    answered = np.ones(len(responses), dtype=bool)
    for field, column in zip(responses.fields, columns, strict=True):
        if column.use in ("rating", "pair"):
            answered &= field.cells.without_markers().filled()
    return "all_answered" if answered.mean() >= 0.5 else "everyone"

"""Applying a mapping: every cell becomes an answer that the study allows, or a problem with its row and column."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
from numpy.typing import NDArray

from lab import tables
from lab.errors import InputError
from lab.tables.spelling import MISSING, quoted
from survey.definition import CONDITION
from survey.exchange.mapping import scales, wordings
from survey.exchange.mapping.assignments import Assignment, Mapping
from survey.exchange.mapping.countries import country_of
from survey.exchange.mapping.design import MappingError
from survey.exchange.sources import Field, Responses
from survey.layout import Column, Layout, Value
from survey.records import Respondent

Cells = NDArray[np.object_]  # One value a person; None where there is none.


@dataclass(frozen=True)
class Problem:
    message: str
    place: int | None = None  # Of the mapping's column, if it is about one.


@dataclass
class Converted:
    """A file's answers as the study's values, column by column."""

    responses: Responses
    problems: list[Problem] = field(default_factory=list)
    values: dict[str, Cells] = field(default_factory=dict)
    order: dict[str, NDArray[np.float64]] = field(default_factory=dict)  # By screen, as is `ms`.
    ms: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    complete: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool))
    started: Sequence[datetime | None] = ()
    finished: Sequence[datetime | None] = ()

    def respondents(self, people: Sequence[int], keys: Sequence[str]) -> Iterator[Respondent]:
        """The people at these places in the file, each under their key."""
        names = [name for name in self.values if name != CONDITION]
        conditions, languages = self.values.get(CONDITION), self.responses.language
        screens = list(self.order)
        for start in range(0, len(people), 1000):
            chunk = list(people[start : start + 1000])
            rows = zip(*(self.values[name][chunk].tolist() for name in names), strict=True)
            orders = np.array([self.order[screen][chunk] for screen in screens]).reshape(-1, len(chunk)).T
            times = np.array([self.ms[screen][chunk] for screen in screens]).reshape(-1, len(chunk)).T.tolist()
            shown = zip(
                np.argsort(orders, axis=1, kind="stable").tolist(),
                (orders > 0).sum(axis=1).tolist(),
                times,
                strict=True,
            )
            for person, row, (places, count, ms) in zip(chunk, rows, shown, strict=True):
                reason = self.responses.excluded[person] if self.responses.excluded else ""
                yield Respondent(
                    values={name: value for name, value in zip(names, row, strict=True) if value is not None},
                    times=[(screens[at], int(ms[at]) if ms[at] >= 0 else None) for at in places[:count]],
                    condition="" if conditions is None else conditions[person] or "",
                    language="" if languages is None else _language(languages[person]),
                    started_at=self.started[person],
                    finished_at=self.finished[person],
                    complete=bool(self.complete[person]),
                    excluded=bool(reason),
                    exclusion_reason=reason,
                    source_key=keys[person],
                )


def _language(cell: str) -> str:
    language, dash, region = cell.partition("-")
    return language.lower() + dash + region


def convert(responses: Responses, mapping: Mapping, layout: Layout) -> Converted:
    """Reports each column's first problem, so that one look at the preview shows all there is to put right."""
    done = Converted(responses)
    sources: dict[str, int] = {}
    answered = np.ones(len(responses), dtype=bool)
    for place, (column, source) in enumerate(zip(mapping.columns, responses.fields, strict=True)):
        if column.use == "skip":
            continue
        try:
            if (earlier := sources.setdefault(column.target, place)) != place:
                reason = f"answers the same question as column {earlier + 1}. Change its picture, or leave one out."
                raise MappingError(place, column, reason)
            _convert_column(done, place, column, source, layout)
        except InputError as error:
            done.problems.append(Problem(str(error), place))
        else:
            if column.use in ("rating", "pair"):
                given = np.not_equal(done.values[column.target], np.array(None))
                answered &= given | source.cells.without_markers().filled()  # "Don't know" is no drop-out.
    if not sources.keys() - {CONDITION}:
        done.problems.append(Problem("Every column is left out. Say what at least one of them holds."))
    try:
        done.started, done.finished = (_times(responses, c, mapping) for c in (responses.started, responses.finished))
        if responses.condition is not None and any(responses.condition.values) and layout.definition.conditions:
            done.values[CONDITION] = _conditions(responses.condition, Assignment(), layout)
        named = {column.name: column for column in responses.table.columns if responses.design}
        for screen in layout.screen:  # A wide export also has the screens that begin with a text.
            if screen not in done.order and f"{screen}:order" in named:
                _trace(done, screen, named[f"{screen}:order"], named.get(f"{screen}:ms"))
    except InputError as error:
        done.problems.append(Problem(str(error)))
    everyone = np.ones(len(responses), dtype=bool)
    finished = everyone if responses.complete is None else responses.complete
    done.complete = {"finished": finished, "all_answered": answered, "everyone": everyone}[mapping.complete]
    return done


def _times(responses: Responses, column: tables.Column | None, mapping: Mapping) -> list[datetime | None]:
    if column is None:
        return [None] * len(responses)
    try:
        zone: tzinfo = ZoneInfo(responses.zone) if responses.zone else UTC
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"{column.source} gives its times in {quoted(responses.zone)}, which is no time zone."
        ) from None
    moments = column.dates(day_first=mapping.day_first)
    if strange := [place for place, moment in enumerate(moments) if moment and not 1900 < moment.year < 2200]:
        raise column.problem(strange[0], "cannot be the time of a response. Correct its year")
    return [moment and moment.replace(tzinfo=zone) for moment in moments]


def _convert_column(done: Converted, place: int, column: Assignment, source: Field, layout: Layout) -> None:
    absent = set(map(scales.plain, column.no_answer))
    cells = source.cells.map(lambda cell: "" if scales.plain(cell) in absent else cell) if absent else source.cells
    if column.target == CONDITION:
        done.values[CONDITION] = _conditions(cells, column, layout)
        return
    if ticks := layout.select("tick", section=column.target):
        done.values |= _ticks(cells, place, column, ticks, layout)
        return
    target = layout.column.get(column.target)
    if target is None or target.kind == "side":
        raise MappingError(place, column, "needs a question of the study. Choose one, or leave the column out.")
    if column.answers and target.codes and target.kind != "country" and len(column.answers) != len(target.codes):
        count = f"lists {len(column.answers)} answers, and its question has {len(target.codes)}."
        raise MappingError(place, column, f"{count} List one for each, in the study's order.")
    read = _reader(column, target, layout)
    done.values[target.key] = _numbers(cells, target) if target.is_float else _each(cells, read, _hint(column, target))
    if source.left is not None and target.kind == "pair":
        side = layout.side_of(target).key
        sides = _each(source.left, read, "is not one of the pair's two pictures")
        done.values[side] = np.where(source.left.filled(), sides, done.values.get(side, np.array(None)))
    if source.order is not None:
        _trace(done, target.screen, source.order, source.ms)


def _trace(done: Converted, screen: str, order: tables.Column, ms: tables.Column | None) -> None:
    """Each of a screen's questions tells when it was shown, for the people who answered that question."""
    places = order.numbers()
    times = np.full(len(places), np.nan) if ms is None else ms.numbers()
    done.order[screen] = np.fmin(np.where(places > 0, places, np.nan), done.order.get(screen, np.nan))
    done.ms[screen] = np.fmin(np.clip(times, -1, 2**31 - 1), done.ms.get(screen, np.nan))


def _each(cells: tables.Column, read: Callable[[str], Value | None], hint: str) -> Cells:
    values = np.empty(len(cells.values), dtype=object)
    for code, cell in enumerate(cells.values):
        values[code] = read(cell) if cell else None
        if values[code] is None and tables.fold(cell) not in MISSING:
            raise cells.problem(cells.first(cell), hint)
    return values[cells.codes]


def _hint(column: Assignment, target: Column) -> str:
    if target.kind == "text":
        return f"is longer than the {target.high:,.0f} characters that its question allows"
    if target.kind == "country":
        return "is not a country's name or ISO code. Correct the cell, or import the column as a single choice"
    labels = [target.labels.get(code) or str(value) for value, code in target.codes.items()]
    listed = ", ".join(
        column.answers[:12] or (labels[:12] if target.levels else [f"{target.low:g} to {target.high:g}"])
    )
    return f"is not one of the answers ({listed[:200]}). Correct the cell, or list the file's answers in that order"


def _reader(column: Assignment, target: Column, layout: Layout) -> Callable[[str], Value | None]:
    if target.kind == "text":
        return lambda cell: cell if len(cell) <= target.high else None
    if target.kind == "country":
        return country_of
    spellings: list[tuple[str, Value]] = []  # The later, the stronger.
    if target.kind == "pair" and target.stimuli[0].group != target.stimuli[1].group:
        labels = {group.key: group.label for group in layout.definition.groups}
        spellings += [(name, s.key) for s in target.stimuli if s.group for name in (labels[s.group], s.group)]
    if target.kind == "pair" and column.answers and column.group != column.other_group:
        spellings += zip((column.group, column.other_group), target.levels, strict=True)
    if target.levels or not column.answers:
        for code, labelled in wordings.labels(target, layout).items():
            spellings += [(label, target.values[code]) for label in labelled]
        spellings += [(str(value), value) for value in target.codes]
    spellings += zip(column.answers, target.codes, strict=False)
    exact = dict(spellings) if not column.answers else dict(zip(column.answers, target.codes, strict=False))
    words = {scales.plain(spelling): value for spelling, value in spellings if spelling}
    numbered = zip(column.answers or map(str, target.codes), target.codes, strict=False)
    points = {scales.point_of(spelling): value for spelling, value in numbered}
    if column.answers and not target.levels and points.keys() == {None}:  # Words in most rows, and numbers in others.
        points = dict(target.codes)
    points.pop(None, None)

    def read(cell: str) -> Value | None:
        value = exact.get(cell, words.get(scales.plain(cell)))
        if value is None and (not target.levels or not scales.label_of(cell)):
            return points.get(scales.point_of(cell))
        return value

    return read


def _numbers(cells: tables.Column, target: Column) -> Cells:
    numbers = cells.numbers()
    wrong = (numbers < target.low) | (numbers > target.high) | (target.whole & (numbers % 1 > 0))
    if wrong.any():
        raise cells.problem(int(wrong.argmax()), f"is not {target.allowed}. Correct the cell")
    values = np.empty(len(numbers), dtype=object)
    values[:] = [None if math.isnan(n) else int(n) if n.is_integer() else n for n in numbers.tolist()]
    return values


def _conditions(cells: tables.Column, column: Assignment, layout: Layout) -> Cells:
    conditions = layout.definition.conditions
    known = {scales.plain(name): each.key for each in conditions for name in (each.label, each.key)}
    known |= {scales.plain(answer): each.key for answer, each in zip(column.answers, conditions, strict=False)}
    return _each(cells, lambda cell: known.get(scales.plain(cell)), "is not one of the study's conditions")


def _ticks(
    cells: tables.Column, place: int, column: Assignment, targets: Sequence[Column], layout: Layout
) -> dict[str, Cells]:
    """Options are found whole, longest first, because their own words may hold commas."""
    if column.answers and len(column.answers) != len(targets):
        raise MappingError(place, column, f"lists {len(column.answers)} answers, and its question has {len(targets)}.")
    section: Any = layout.definition.section[column.target]
    labels = column.answers or [layout.definition.say(option.label) or option.key for option in section.options]
    known = {scales.plain(label): target.key for label, target in zip(labels, targets, strict=True)}
    option = re.compile(f"({'|'.join(map(re.escape, sorted(known, key=len, reverse=True)))})\\.? ?(?:[;,] ?|$)")
    ticked: dict[str, set[str]] = defaultdict(set)
    for cell in filter(None, cells.values):
        rest = scales.plain(cell).lstrip(";, ")
        while rest and (found := option.match(rest)) and found.end():
            ticked[cell].add(known[found[1]])
            rest = rest[found.end() :].lstrip(";, ")
        if rest:
            raise cells.problem(cells.first(cell), f"holds {quoted(rest, 30)}, which is not among the answers. List it")
    return {
        target.key: np.array([int(target.key in ticked[cell]) if cell else None for cell in cells.values], object)[
            cells.codes
        ]
        for target in targets
    }

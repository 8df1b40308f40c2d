"""A person's answers packed into bytes, and many people's as arrays. No Django here.

Format 1 is `record_type` and `trace_type`, little-endian. Both can be rebuilt from the answer rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from lab.errors import InputError
from survey.definition import CONDITION, ChoiceSection, Flag, Rule
from survey.layout import MISSING, Column, Layout, Value, accepts

FLAGS: tuple[Flag, ...] = get_args(Flag)  # Flag number i is bit i of `Records.flags`.
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Respondent:
    """All that one person gave. `values` is by column key, as `Column` describes; leave out what is missing."""

    values: Mapping[str, Value]
    times: Sequence[tuple[str, int | None]] = ()  # The screens in the order shown, each with its milliseconds.
    condition: str = ""
    language: str = ""
    started_at: datetime | None = None
    finished_at: datetime | None = None
    complete: bool = True  # If not, the answers are kept but are in no record, like any drop-out's.
    excluded: bool = False
    exclusion_reason: str = ""
    source_key: str = ""  # What tells this person from the others in an imported file.


def record_type(layout: Layout) -> np.dtype[Any]:
    return np.dtype(
        [
            ("finished_at", "<f8"),
            ("seconds", "<f4"),
            ("condition", "<i1"),
            ("language", "<i1"),
            ("flags", "<u2"),
            ("floats", "<f8", (len(layout.float_columns),)),
            ("codes", "<i2", (len(layout.code_columns),)),
        ]
    )


def trace_type(layout: Layout) -> np.dtype[Any]:
    return np.dtype([("ms", "<i4", (len(layout.screens),)), ("order", "<i2", (len(layout.screens),))])


@dataclass(frozen=True)
class Records:
    """People who completed, in the order in which they did. Every array has one row a person."""

    layout: Layout
    ids: NDArray[np.int64]  # Of their participations.
    codes: NDArray[np.int16]  # people × layout.code_columns; MISSING where there is no answer.
    floats: NDArray[np.float64]  # people × layout.float_columns; NaN where there is no answer.
    condition: NDArray[np.int8]  # Index in definition.conditions, or -1.
    language: NDArray[np.int8]  # Index in definition.languages, or -1.
    finished_at: NDArray[np.float64]  # Unix time, or NaN.
    seconds: NDArray[np.float32]  # From start to finish, or NaN.
    flags: NDArray[np.uint16]
    excluded: Mask
    version: NDArray[np.int32]  # The number of the version that they answered.
    order: NDArray[np.int16] | None = None  # people × layout.screens: when it was shown, from 1; or MISSING.
    ms: NDArray[np.int32] | None = None  # people × layout.screens: response time; or MISSING.
    unpooled: Mapping[int, list[str]] = field(default_factory=dict)  # By version, columns left missing as changed.

    def __len__(self) -> int:
        return len(self.ids)

    def where(self, people: Mask | NDArray[np.intp] | slice) -> Self:
        arrays = {f.name: getattr(self, f.name) for f in fields(self)}
        chosen: dict[str, Any] = {name: a[people] for name, a in arrays.items() if isinstance(a, np.ndarray)}
        return replace(self, **chosen)

    def included(self) -> Self:
        return self.where(~self.excluded) if self.excluded.any() else self

    def code_matrix(self, columns: Sequence[Column]) -> NDArray[np.int16]:
        """people × columns, none of which is a float; MISSING where there is no answer."""
        return self.codes[:, [self.layout.index[column.key] for column in columns]]

    def column(self, key: str) -> NDArray[np.float64]:
        """Any column's codes as floats; NaN where there is no answer."""
        index = self.layout.index[key]
        if self.layout.column[key].is_float:
            return self.floats[:, index]
        codes = self.codes[:, index]
        return np.where(codes == MISSING, np.nan, codes)

    def flagged(self, flag: Flag) -> Mask:
        raised: Mask = (self.flags & (1 << FLAGS.index(flag))) != 0
        return raised

    def passing(self, rule: Rule) -> Mask:
        """Who passes the rule: `Layout.passes` for everyone at once."""
        definition = self.layout.definition
        section = definition.section.get(rule.section)
        if rule.section == CONDITION:
            answered = self.condition >= 0
            named = np.isin(self.condition, [i for i, c in enumerate(definition.conditions) if accepts(rule, c.key)])
        elif isinstance(section, ChoiceSection) and section.multiple:
            columns = self.layout.select("tick", section=section.key)
            answered = (self.code_matrix(columns) != MISSING).any(axis=1)
            named = (self.code_matrix([c for c in columns if accepts(rule, c.question)]) == 1).any(axis=1)
        elif rule.section in self.layout.column:
            column, codes = self.layout.column[rule.section], self.column(rule.section)
            answered = ~np.isnan(codes)
            given = np.unique(codes[answered]).tolist()
            named = np.isin(codes, [code for code in given if accepts(rule, column.values.get(int(code), code))])
        else:
            raise InputError(f"“{rule.section}” is not a question of this study that a rule can test.")
        passed: Mask = answered & (named != rule.negate)
        return passed


def unpack(
    layout: Layout, rows: NDArray[Any], traces: NDArray[Any] | None, *, ids: Sequence[int], version: int
) -> Records:
    packed: dict[str, Any] = {name: rows[name] for name in rows.dtype.names or ()}
    return Records(
        layout=layout,
        ids=np.asarray(ids, np.int64),
        excluded=np.zeros(len(rows), bool),
        version=np.full(len(rows), version, np.int32),
        order=None if traces is None else traces["order"],
        ms=None if traces is None else traces["ms"],
        **packed,
    )


def pack(layout: Layout, people: Sequence[Respondent]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The records and traces of these people, flags included. Refuses a value that its column doesn't allow."""
    definition = layout.definition
    conditions = {condition.key: index for index, condition in enumerate(definition.conditions)}
    languages = {language: index for index, language in enumerate(definition.languages)}
    rows, traces = np.zeros(len(people), record_type(layout)), np.zeros(len(people), trace_type(layout))
    heads, codes, floats, orders, times = [], [], [], [], []
    for person in people:
        if unknown := person.values.keys() - layout.column.keys():
            raise InputError(f"This study has no column “{min(unknown)}”.")
        if person.condition and person.condition not in conditions:
            raise InputError(f"This study has no condition “{person.condition}”.")
        given = person.values.get
        codes.append([MISSING if (v := given(c.key)) is None else c.encode(v) for c in layout.code_columns])
        floats.append([np.nan if (v := given(c.key)) is None else c.encode(v) for c in layout.float_columns])
        order, ms = [MISSING] * len(layout.screens), [MISSING] * len(layout.screens)
        for place, (screen, taken) in enumerate(person.times, 1):
            if (index := layout.screen_index.get(screen)) is None:
                raise InputError(f"This study has no screen “{screen}”.")
            order[index], ms[index] = place, MISSING if taken is None else min(max(taken, 0), 2**31 - 1)
        orders.append(order)
        times.append(ms)
        end = person.finished_at.timestamp() if person.finished_at else np.nan
        seconds = end - person.started_at.timestamp() if person.started_at else np.nan
        heads.append((end, seconds, conditions.get(person.condition, -1), languages.get(person.language, -1)))
    if people:
        for name, values in zip(
            ("finished_at", "seconds", "condition", "language"), zip(*heads, strict=True), strict=True
        ):
            rows[name] = values
        rows["codes"], rows["floats"], traces["order"], traces["ms"] = codes, floats, orders, times
        rows["flags"] = _raise_flags(unpack(layout, rows, traces, ids=range(len(people)), version=0), traces["ms"])
    return rows, traces


def flag_names(flags: int) -> list[Flag]:
    return [flag for bit, flag in enumerate(FLAGS) if flags >> bit & 1]


def _raise_flags(records: Records, ms: NDArray[np.int32]) -> NDArray[np.uint16]:
    """Flags come from answers and times alone, so no way of pointing, typing or listening can raise one."""
    layout, rules = records.layout, records.layout.definition.exclusions

    ms = ms[:, [any(column.is_answer for column in screen.columns) for screen in layout.screens]]
    timed = ms != MISSING
    speeding = 2 * (timed & (ms < rules.speeding_ms)).sum(axis=1) > timed.sum(axis=1)

    ratings = records.code_matrix(layout.select("rating", "scale"))
    rated = ratings != MISSING
    alike = (ratings == ratings.max(axis=1, initial=MISSING, keepdims=True)) | ~rated
    straight = alike.all(axis=1) & (rated.sum(axis=1) >= rules.straight_lining_items)

    pairs = layout.select("pair")
    chosen, first = records.code_matrix(pairs), records.code_matrix([layout.side_of(column) for column in pairs])
    known = (chosen != MISSING) & (first != MISSING)
    shown = (records.code_matrix(layout.select("side")) != MISSING).sum(axis=1)
    left, total = (known & (chosen == first)).sum(axis=1), known.sum(axis=1)
    one_sided = ((left == 0) | (left == total)) & (np.minimum(shown, total) >= rules.one_sided_pairs)

    checks = layout.select("attention")
    answers = records.code_matrix(checks)
    wrong = (answers != MISSING) & (answers != [column.codes.get(column.correct, MISSING) for column in checks])
    failed = wrong.sum(axis=1) >= rules.failed_checks

    flags: NDArray[np.uint16] = (speeding + 2 * straight + 4 * one_sided + 8 * failed).astype(np.uint16)
    return flags

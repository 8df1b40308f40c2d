"""The one way in which results, exports and reports read answers.

Every query is short, so that on SQLite without WAL a long read never holds up participants' saves.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from django.db.models import Count

from survey.layout import MISSING, Layout, Value
from survey.models import Answer, Origin, Participation, Record, Study, Version
from survey.records import Records, Respondent, pack, record_type, trace_type, unpack

CHUNK_BYTES = 1_000_000


@dataclass(frozen=True)
class Cohort:
    """The people of one origin who completed one version, excluded ones too."""

    version: Version
    origin: Origin
    people: int


@dataclass(frozen=True)
class Comment:
    participation: int
    column: str
    text: str


def list_cohorts(study: Study) -> list[Cohort]:
    """Newest version first."""
    versions = {version.pk: version for version in study.versions.all()}
    counts = Record.objects.filter(version__in=list(versions)).values_list("version", "origin").annotate(n=Count("*"))
    return [Cohort(versions[pk], Origin(origin), n) for pk, origin, n in sorted(counts, reverse=True)]


def read_records(version: Version, origin: str, *, with_excluded: bool = False, with_traces: bool = False) -> Records:
    """Everyone of that origin who completed the version. `with_traces` adds the order of screens and their times."""
    chunks = list(iter_records(version, origin, with_excluded=with_excluded, with_traces=with_traces))
    return _join(chunks) if chunks else _unpack(version, [], with_traces)


def iter_records(
    version: Version, origin: str, *, with_excluded: bool = False, with_traces: bool = False
) -> Iterator[Records]:
    """`read_records` in chunks of about a megabyte, for exports that stream."""
    people = Participation.objects.filter(version=version, origin=origin, excluded=True)
    excluded = np.array(people.values_list("pk", flat=True), np.int64)
    rows = Record.objects.filter(version=version, origin=origin).order_by("pk")
    wanted = ["pk", "participation", "data", *(["trace"] if with_traces else [])]
    size, after = _chunk_size(version.layout), 0
    while chunk := list(rows.filter(pk__gt=after).values_list(*wanted)[:size]):
        records = _unpack(version, chunk, with_traces)
        if len(excluded):
            records = replace(records, excluded=np.isin(records.ids, excluded))
        yield records if with_excluded else records.included()
        if len(chunk) < size:
            return
        after = chunk[-1][0]


def read_pooled(versions: Sequence[Version], origin: str, *, with_excluded: bool = False) -> Records:
    """Several versions' people in the newest one's layout.

    An older answer is carried over only where its item has not changed; `unpooled` names the columns that have.
    """
    *older, newest = sorted(versions, key=lambda version: version.pk)
    parts, unpooled = [], {}
    for version in older:
        if len(records := read_records(version, origin, with_excluded=with_excluded)):
            part, changed = _carry_over(records, newest.layout)
            parts.append(part)
            if changed:
                unpooled[version.number] = changed
    pooled = _join([*parts, read_records(newest, origin, with_excluded=with_excluded)])
    if parts:
        pooled = pooled.where(np.argsort(pooled.finished_at, kind="stable"))
    return replace(pooled, unpooled=unpooled)


def iter_unfinished(version: Version, origin: str) -> Iterator[Records]:
    """Those who dropped out, were turned away or are still answering, with traces. Results never use these."""
    people = Participation.objects.filter(version=version, origin=origin).exclude(state=Participation.State.COMPLETE)
    ids = list(people.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), 200):
        chunk = list(Participation.objects.filter(pk__in=ids[start : start + 200]).defer("plan").order_by("pk"))
        rows, traces = pack(version.layout, read_respondents(chunk))
        records = unpack(version.layout, rows, traces, ids=[person.pk for person in chunk], version=version.number)
        yield replace(records, excluded=np.array([person.excluded for person in chunk], bool))


def read_texts(records: Records) -> list[Comment]:
    """These people's free-text answers, in their order. The records say who wrote anything, so only they are read."""
    columns = records.layout.select("text")
    wrote = records.code_matrix(columns) != MISSING
    rows = np.flatnonzero(wrote.any(axis=1))
    comments = []
    for start in range(0, len(rows), 500):
        chunk = rows[start : start + 500]
        ids = records.ids[chunk].tolist()
        answers = Answer.objects.filter(participation__in=ids, given__has_any_keys=[column.key for column in columns])
        given: dict[int, dict[str, Value]] = defaultdict(dict)
        for person, values in answers.values_list("participation", "given"):
            given[person] |= values
        for person, row in zip(ids, wrote[chunk], strict=True):
            keys = [column.key for column, written in zip(columns, row, strict=True) if written]
            comments += [Comment(person, key, str(given[person][key])) for key in keys if key in given[person]]
    return comments


def read_respondents(people: Sequence[Participation]) -> list[Respondent]:
    """A few hundred people at most, from their answer rows."""
    values: dict[int, dict[str, Value]] = defaultdict(dict)
    times: dict[int, list[tuple[str, int | None]]] = defaultdict(list)
    answers = Answer.objects.filter(participation__in=[person.pk for person in people])
    for pk, given, taken in answers.order_by("participation", "position").values_list(
        "participation", "given", "times"
    ):
        values[pk] |= given
        times[pk] += taken
    return [
        Respondent(
            values=values[person.pk],
            times=times[person.pk],
            condition=person.condition,
            language=person.language,
            started_at=person.started_at,
            finished_at=person.finished_at,
            complete=person.state == Participation.State.COMPLETE,
            excluded=person.excluded,
            exclusion_reason=person.exclusion_reason,
            source_key=person.source_key,
        )
        for person in people
    ]


def _chunk_size(layout: Layout) -> int:
    return max(20, min(4000, CHUNK_BYTES // record_type(layout).itemsize))


def _unpack(version: Version, chunk: list[Any], with_traces: bool) -> Records:
    layout = version.layout
    rows = np.frombuffer(b"".join([row[2] for row in chunk]), record_type(layout))
    traces = np.frombuffer(b"".join([row[3] for row in chunk]), trace_type(layout)) if with_traces else None
    return unpack(layout, rows, traces, ids=[row[1] for row in chunk], version=version.number)


def _join(parts: list[Records]) -> Records:
    names = [f.name for f in fields(Records) if isinstance(getattr(parts[0], f.name), np.ndarray)]
    joined: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return replace(parts[0], **joined)


def _carry_over(records: Records, layout: Layout) -> tuple[Records, list[str]]:
    old = records.layout
    codes = np.full((len(records), len(layout.code_columns)), MISSING, np.int16)
    floats = np.full((len(records), len(layout.float_columns)), np.nan)
    changed = []
    for column in layout.columns:
        if column.key not in old.column:
            continue
        if old.column[column.key].meaning == column.meaning:
            target, source = (floats, records.floats) if column.is_float else (codes, records.codes)
            target[:, layout.index[column.key]] = source[:, old.index[column.key]]
        elif column.is_answer:
            changed.append(column.key)

    def renumber(before: list[str], after: list[str]) -> Any:
        # The extra entry at the end is what an index of -1 picks.
        return np.array([after.index(key) if key in after else -1 for key in before] + [-1], np.int8)

    conditions = renumber(*([condition.key for condition in side.definition.conditions] for side in (old, layout)))
    languages = renumber(old.definition.languages, layout.definition.languages)
    condition, language = conditions[records.condition], languages[records.language]
    return replace(records, layout=layout, codes=codes, floats=floats, condition=condition, language=language), changed

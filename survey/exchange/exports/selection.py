"""Whose answers an export holds, under which column names, read a few hundred people at a time."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import numpy as np
from django.db import connection
from django.db.models import Count

from lab.errors import InputError
from lab.tables.writing import Cell, are_plain, csv_cell
from survey.exchange.names import ANSWER, EXPORT_FORMAT, PERSON, RENAMED
from survey.layout import Column
from survey.models import Origin, Study, Version
from survey.reading import iter_records, iter_unfinished, read_texts
from survey.records import Records, flag_names
from survey.responses import participations_of

CELLS_AT_ONCE = 100_000
PRECEDENCE = (Origin.REAL, Origin.IMPORTED, Origin.PILOT, Origin.SIMULATED)


def participant_code(pk: int) -> str:
    return f"P{pk}"


def study_mark(study: Study) -> str:
    """Tells a study from its copies, without giving away its link."""
    return hashlib.sha256(study.slug.encode()).hexdigest()[:8]


def count_people(study: Study) -> dict[Origin, int]:
    """Everyone who started, for each origin that has anyone, in the order in which they are offered."""
    counts = dict(participations_of(study).order_by().values_list("origin").annotate(Count("pk")))
    return {origin: counts[origin] for origin in PRECEDENCE if origin in counts}


@dataclass(frozen=True)
class Batch:
    version: Version
    records: Records
    people: list[Sequence[Cell]]  # The columns of `names.PERSON`.
    texts: dict[tuple[int, str], str]  # By participation and column key.

    def rendered_people(self, render: Callable[[Cell], str]) -> list[list[str]]:
        columns = []
        for cells in self.people:
            if cells.count(cells[0]) == len(cells):
                columns.append([render(cells[0])] * len(cells))
            elif render is csv_cell and are_plain(cells):
                columns.append(cast(list[str], list(cells)))
            else:
                rendered = {cell: render(cell) for cell in set(cells)}
                columns.append([*map(rendered.__getitem__, cells)])
        return columns


@dataclass
class Selection:
    """People of different origins are never exported together."""

    study: Study
    origin: Origin
    counted_only: bool
    versions: list[Version]  # Newest first.
    columns: dict[str, Column] = field(default_factory=dict)  # By the name under which they are exported.
    names: dict[tuple[int, str], str] = field(default_factory=dict)  # By version's pk and column key.

    def __post_init__(self) -> None:
        """A question that was changed gets a column for each wording, so that its answers are never pooled unseen."""
        by_meaning: dict[str, str] = {}
        for version in self.versions:
            for column in version.layout.columns:
                name = column.key + RENAMED if column.key.lower() in PERSON | ANSWER else column.key
                if column.meaning not in by_meaning:
                    if name in self.columns:
                        name += f"@{'pilot' if version.is_pilot else 'v'}{version.number}"
                    by_meaning[column.meaning], self.columns[name] = name, column
                self.names[version.pk, column.key] = by_meaning[column.meaning]

    @cached_property
    def screens(self) -> list[str]:
        return list(dict.fromkeys(screen.key for version in self.versions for screen in version.layout.screens))

    def batches(self) -> Iterator[Batch]:
        """Those who completed, in the order in which they did, and then the others."""
        size = max(1, min(900, CELLS_AT_ONCE // (len(self.columns) + 2 * len(self.screens))))
        for complete in (True,) if self.counted_only else (True, False):
            for version in reversed(self.versions):
                chunks = (
                    iter_records(version, self.origin, with_excluded=not self.counted_only, with_traces=True)
                    if complete
                    else iter_unfinished(version, self.origin)
                )
                for records in chunks:
                    for start in range(0, len(records), size):
                        if batch := self._batch(version, records.where(slice(start, start + size)), complete):
                            yield batch

    def _batch(self, version: Version, records: Records, complete: bool) -> Batch | None:
        found = _facts_of(records.ids.tolist())
        if len(found) < len(records):  # Someone has just withdrawn.
            records = records.where(np.isin(records.ids, list(found)))
        if not (count := len(records)):
            return None
        rows = map(found.__getitem__, records.ids.tolist())
        pks, conditions, languages, excluded, reasons, flags, starts, ends = zip(*rows, strict=True)
        flag_texts = {bits: " ".join(flag_names(bits)) for bits in set(flags)}
        people: list[Sequence[Cell]] = [
            [*map(participant_code, pks)],
            [self.origin.value] * count,
            [version.number] * count,
            conditions,
            languages,
            [int(complete)] * count,
            [*map(int, excluded)],
            [reason if out else "" for reason, out in zip(reasons, excluded, strict=True)],
            [*map(flag_texts.__getitem__, flags)],
            starts,
            ends,
            records.seconds.astype(float).round(1).tolist(),
            [f"{self.versions[0].digest[:12]}-{study_mark(self.study)}"] * count,
            [EXPORT_FORMAT] * count,
        ]
        texts = {(comment.participation, comment.column): comment.text for comment in read_texts(records)}
        return Batch(version, records, people, texts)


def _facts_of(ids: list[int]) -> dict[int, tuple[Any, ...]]:
    """Plain SQL, with times as text in UTC: making datetimes only to print them took a third of an export."""
    times = ", ".join(f"substr(CAST({name} AS TEXT), 1, 19)" for name in ("started_at", "finished_at"))
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id, condition, language, excluded, exclusion_reason, flags, {times} FROM survey_participation"
            f" WHERE id IN ({', '.join(map(str, ids))})"
        )
        return {row[0]: row for row in cursor.fetchall()}


def select(study: Study, *, origin: str = "", counted_only: bool = False) -> Selection:
    """By default, the first origin in `PRECEDENCE` that has anyone. `counted_only` keeps those in the results."""
    chosen = Origin(origin) if origin in Origin.values else next(iter(count_people(study)), Origin.REAL)
    if origin and origin != chosen:
        raise InputError(f"The sample must be one of {', '.join(Origin.values)}.")
    answered = participations_of(study).filter(origin=chosen).order_by().values("version").distinct()
    versions = list(study.versions.filter(pk__in=answered).order_by("-pk")) or list(filter(None, [study.current]))
    if not versions:
        raise InputError(f"“{study}” has no answers and no published version yet, so there is nothing to export.")
    return Selection(study, chosen, counted_only, versions)

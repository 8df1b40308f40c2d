"""How collection is going: who started, who finished, where people left, how long they took, and who is flagged."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

import numpy as np
from django.db.models import Count, Q
from django.utils import timezone

from survey.builder.summary import name_of
from survey.definition import Flag, Stimulus
from survey.layout import MISSING
from survey.models import Origin, Participation, Study, Tally, Version
from survey.reading import iter_records
from survey.records import FLAGS
from survey.responses import FLAG_LABELS, participations_of

State = Participation.State
BINS = 12


@dataclass(frozen=True)
class Counts:
    started: int
    completed: int  # Excluded people too.
    excluded: int
    answering: int
    left: int
    screened_out: int
    over_quota: int
    flagged: int

    @property
    def included(self) -> int:
        return self.completed - self.excluded


@dataclass(frozen=True)
class ScreenRow:
    key: str
    pictures: list[str]  # Their hashes.
    name: str
    left: int
    median_seconds: float | None


@dataclass(frozen=True)
class SectionRow:
    key: str
    name: str
    left: int
    median_seconds: float | None  # On one of its screens.
    screens: list[ScreenRow]  # Empty if it has only one.


@dataclass(frozen=True)
class ConditionRow:
    key: str
    label: str
    quota: int | None
    included: int
    answering: int
    left: int


@dataclass(frozen=True)
class QuotaRow:
    key: str
    label: str
    limit: int
    taken: int


@dataclass(frozen=True)
class FlagRow:
    key: Flag
    label: str
    people: int
    excludes: bool  # By the version's frozen rules.


@dataclass(frozen=True)
class Bin:
    from_seconds: float
    to_seconds: float | None  # The last has no end.
    people: int


@dataclass(frozen=True)
class Progress:
    origin: str
    planned_n: int | None
    counts: Counts
    quartile_seconds: list[float]  # Of the whole questionnaire, among those included; empty if nobody was timed.
    durations: list[Bin]
    sections: list[SectionRow]
    conditions: list[ConditionRow]
    quotas: list[QuotaRow]
    flags: list[FlagRow]


@dataclass(frozen=True)
class _Finished:
    """What is known from the records, which change only with the study's revision."""

    completed: int
    included: Counter[str]  # By condition.
    flags: Counter[int]
    quartiles: list[float]
    durations: list[Bin]
    screen_seconds: dict[str, float]
    section_seconds: dict[str, float]


def origins_of(study: Study) -> list[Origin]:
    """Those that have anyone, real people first."""
    return [origin for origin in Origin if participations_of(study).filter(origin=origin).exists()]


def versions_for(study: Study, origin: str) -> list[Version]:
    """Oldest first."""
    versions = study.versions.filter(is_pilot=origin == Origin.PILOT)
    return list(study.versions.all() if origin == Origin.SIMULATED else versions)


def measure_progress(study: Study, versions: Sequence[Version], origin: str) -> Progress:
    """Of the people of that origin in these versions, laid out as the last of them is."""
    definition = versions[-1].definition
    finished = _finished(tuple(versions), origin, study.slug, study.revision)
    recently = timezone.now() - timedelta(minutes=definition.active_minutes)
    others = [State.ACTIVE, State.SCREENED_OUT, State.OVER_QUOTA]
    unfinished = Participation.objects.filter(version__in=versions, origin=origin, state__in=others)
    # Imported and simulated people were stored recently, perhaps, but are not at a screen.
    at_a_screen = Count("pk", filter=Q(seen_at__gte=recently, origin__in=[Origin.REAL, Origin.PILOT]))
    states, answering, left, left_at = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
    rows = unfinished.values_list("state", "condition", "screen").annotate(people=Count("pk"), active=at_a_screen)
    for state, condition, screen, people, active in rows:
        states[state] += people
        if state == State.ACTIVE:
            answering[condition] += active
            left[condition] += people - active
            left_at[screen] += people - active
    tally = Tally.objects.filter(study=study, origin=origin).values_list("counts", flat=True).first() or {}
    counts = Counts(
        started=finished.completed + states.total(),
        completed=finished.completed,
        excluded=finished.completed - finished.included.total(),
        answering=answering.total(),
        left=left.total(),
        screened_out=states[State.SCREENED_OUT],
        over_quota=states[State.OVER_QUOTA],
        flagged=finished.completed - finished.flags[0],
    )
    return Progress(
        origin=origin,
        planned_n=definition.planned_n,
        counts=counts,
        quartile_seconds=finished.quartiles,
        durations=finished.durations,
        sections=_sections(versions[-1], left_at, finished),
        conditions=[
            ConditionRow(c.key, c.label or c.key, c.quota, finished.included[c.key], answering[c.key], left[c.key])
            for c in definition.conditions
        ],
        quotas=[QuotaRow(q.key, q.label or q.key, q.limit, tally.get(f"quota {q.key}", 0)) for q in definition.quotas],
        flags=[
            FlagRow(
                flag,
                FLAG_LABELS[flag],
                sum(people for flags, people in finished.flags.items() if flags >> bit & 1),
                flag in definition.exclusions.exclude,
            )
            for bit, flag in enumerate(FLAGS)
        ],
    )


def _sections(version: Version, left_at: Counter[str], finished: _Finished) -> list[SectionRow]:
    def name(stimuli: Sequence[Stimulus]) -> str:
        return " and ".join(stimulus.name or stimulus.key for stimulus in stimuli)

    screens = defaultdict(list)
    for screen in version.layout.screens:
        pictures = [stimulus.picture for stimulus in screen.stimuli if stimulus.picture]
        seconds = finished.screen_seconds.get(screen.key)
        row = ScreenRow(screen.key, pictures, name(screen.stimuli), left_at[screen.key], seconds)
        screens[screen.sections[0].key].append(row)
    rows = [
        SectionRow(
            key,
            name_of(version.definition, version.definition.section[key]),
            sum(row.left for row in own),
            finished.section_seconds.get(key),
            sorted(own, key=lambda row: -row.left) if len(own) > 1 else [],
        )
        for key, own in screens.items()
    ]
    if elsewhere := left_at.total() - sum(row.left for row in rows):
        rows.append(SectionRow("", "Before any answer, or on a screen of an earlier version", elsewhere, None, []))
    return rows


@lru_cache(maxsize=32)
def _finished(versions: tuple[Version, ...], origin: str, slug: str, revision: int) -> _Finished:
    """The slug and the revision only key the cache."""
    completed, included, flags = 0, Counter[str](), Counter[int]()
    totals, times = [np.empty(0, np.float32)], defaultdict(list)
    for version in versions:
        conditions = [condition.key for condition in version.definition.conditions] + [""]
        for everyone in iter_records(version, origin, with_excluded=True, with_traces=True):
            records = everyone.included()
            completed += len(everyone)
            flags.update(everyone.flags.tolist())
            included.update(conditions[index] for index in records.condition.tolist())
            totals.append(records.seconds[~np.isnan(records.seconds)])
            assert records.ms is not None
            for screen, ms in zip(version.layout.screens, records.ms.T, strict=True):
                times[screen.sections[0].key, screen.key].append(ms[ms != MISSING])
    by_screen = {keys: ms for keys, parts in times.items() if len(ms := np.concatenate(parts))}
    by_section = defaultdict(list)
    for (section, _), ms in by_screen.items():
        by_section[section].append(ms)
    seconds = np.concatenate(totals)
    return _Finished(
        completed,
        included,
        flags,
        np.percentile(seconds, [25, 50, 75]).tolist() if len(seconds) else [],
        _histogram(seconds) if len(seconds) else [],
        {screen: float(np.median(ms)) / 1000 for (_, screen), ms in by_screen.items()},
        {section: float(np.median(np.concatenate(parts))) / 1000 for section, parts in by_section.items()},
    )


def _histogram(seconds: np.ndarray) -> list[Bin]:
    """In round steps. The last bin gathers the few who went for lunch halfway."""
    usual = float(np.percentile(seconds, 95))
    steps = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
    step = next((step for step in steps if step * (BINS - 1) > usual), steps[-1])
    people = np.bincount(np.clip(seconds // step, 0, BINS - 1).astype(int), minlength=BINS).tolist()
    return [Bin(i * step, (i + 1) * step if i < BINS - 1 else None, n) for i, n in enumerate(people)]

"""Tests of a version against everything measured that a member may see: uploaded tables, and studies' answers."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from analysis.distances.models import Measurements, Version
from analysis.fuzzy.scores import Scores
from analysis.fuzzy.validation import Validation, validate
from lab.errors import InputError
from lab.members.models import Member
from survey.layout import Column, Layout
from survey.models import Origin, Study
from survey.models import Version as StudyVersion
from survey.reading import list_cohorts, read_pooled


@dataclass(frozen=True)
class Test:
    key: str
    title: str
    subtitle: str
    #: The same for the same measurements, so that a version calibrated to them is not judged on them.
    fingerprint: str
    result: Validation
    #: Who answered, for a study. Its distances were dragged on a screen, so they are a proxy.
    origin: str = ""
    #: Whether it says anything about real people.
    real: bool = True
    measurements_id: int | None = None


def tests_of(version: Version, member: Member) -> list[Test]:
    if "distance" not in version.fitted.maps:
        return []
    tables = Measurements.objects.exclude(column="").defer("countries", "columns")
    # A quick sieve, which saves parsing every study's definition.
    studies = Study.objects.visible_to(member).filter(current__document__icontains='"distance"')
    fitted = (version, version.created_at)
    return [
        *(_table_test(*fitted, table, table.created_at, table.column) for table in tables),
        *(
            test
            for study in studies.defer("draft_document").order_by("pk")
            for test in _study_tests(*fitted, study, study.created_at, study.revision, study.name)
        ),
    ]


def find_test(version: Version, member: Member, key: str) -> Test:
    for test in tests_of(version, member):
        if test.key == key:
            return test
    raise InputError(f"{version} has no test “{key}”. Its measurements may have been deleted.")


def _is_real(version: Version) -> bool:
    return not (version.table and version.table.fictional)


# In both caches, the arguments that go unused are there to tell a changed row from the one that was cached.
@lru_cache(maxsize=128)
def _table_test(version: Version, _: object, table: Measurements, *__: object) -> Test:
    measured = table.measured()
    fingerprint = hashlib.sha256(repr(sorted(distance for _, distance in measured)).encode()).hexdigest()
    result = validate(version.fitted, version.scores, measured, seen=fingerprint == version.calibrated_to)
    key = f"table-{table.pk}"
    return Test(key, table.name, table.column, fingerprint, result, real=_is_real(version), measurements_id=table.pk)


@lru_cache(maxsize=512)
def _study_tests(version: Version, _: object, study: Study, *__: object) -> tuple[Test, ...]:
    cohorts = list_cohorts(study)
    return tuple(
        test
        for origin in Origin
        if (versions := [cohort.version for cohort in cohorts if cohort.origin == origin])
        for test in _cohort_tests(version, study, origin, versions)
    )


def _cohort_tests(version: Version, study: Study, origin: Origin, versions: list[StudyVersion]) -> Iterator[Test]:
    """One for each distance item with each question that asks for a country."""
    layout = versions[0].layout
    items = list(product(layout.select("distance"), _country_questions(layout, version.scores)))
    if not items:
        return
    records = read_pooled(versions, origin)
    fingerprint = f"study-{study.pk}-{origin}"
    for distance, country in items:
        distances, codes = records.column(distance.key), records.column(country.key)
        both = ~np.isnan(distances + codes)
        names = country.values if country.kind == "country" else country.labels
        countries = [str(names[code]) for code in codes[both].astype(int).tolist()]
        measured = zip(countries, distances[both].tolist(), strict=True)
        subtitle = f"“{distance.prompt}”, by “{country.prompt}”"
        if {distance.key, country.key} & set().union(*records.unpooled.values()):
            subtitle += " Answers to earlier wordings are left out."
        yield Test(
            key=f"{fingerprint}-{distance.key}-{country.key}",
            title=study.name,
            subtitle=subtitle,
            fingerprint=fingerprint,
            result=validate(version.fitted, version.scores, measured, seen=fingerprint == version.calibrated_to),
            origin=str(origin.label),
            real=origin != Origin.SIMULATED and _is_real(version),
        )


def _country_questions(layout: Layout, scores: Scores | None) -> list[Column]:
    """Country items, and single choices among places that have scores."""
    places = set(scores.place_names) if scores else set()
    return [
        column
        for column in layout.select("country", "choice")
        if column.kind == "country"
        or (scores and sum(scores.name_of(label) in places for label in column.labels.values() if len(label) > 3) >= 2)
    ]

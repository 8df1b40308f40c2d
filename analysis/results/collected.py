"""Reads one origin's people from a study, with the hypotheses that may be put to them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from django.conf import settings

from analysis.stats.claims import Hypothesis
from analysis.stats.inquiry import Inquiry
from analysis.stats.studies import Translator, answers_of, questions_of, stratum_of
from analysis.stats.verdicts import Stage
from lab.errors import InputError
from survey.definition import Definition
from survey.models import Origin, Study, Version
from survey.reading import Cohort, list_cohorts, read_pooled
from survey.records import Records

PREFERRED = (Origin.REAL, Origin.IMPORTED, Origin.PILOT, Origin.SIMULATED)


@dataclass(frozen=True, eq=False)
class Collected:
    study: Study
    origin: Origin
    cohorts: list[Cohort]  # All the study's, of every origin.
    versions: list[Version]  # Those that are pooled here, oldest first.
    records: Records  # Of the people who count.
    excluded: int

    @property
    def planned_n(self) -> int | None:
        """As it stood before anyone answered."""
        return self.versions[0].definition.planned_n

    @cached_property
    def inquiry(self) -> Inquiry:
        answers, stratum = answers_of(self.records), partial(stratum_of, self.records)
        translator = Translator(answers, questions_of(self.records.layout), stratum)
        closed = self.study.status == Study.State.CLOSED or self.origin == Origin.IMPORTED
        later = [*(version.definition for version in self.versions[1:]), self.study.draft]
        hypotheses = self._hypotheses(translator, later)
        strata = [stratum(each) for each in self.records.layout.definition.strata]
        return Inquiry(answers, strata, hypotheses, Stage(closed, self.planned_n))

    def _hypotheses(self, translator: Translator, later: Iterable[Definition]) -> list[Hypothesis]:
        """Those that were frozen before the first of these people answered, then any added or changed since."""
        frozen = self.versions[0].definition.hypotheses
        confirmatory = self.origin in (Origin.REAL, Origin.SIMULATED)
        found = {each.key: translator.hypothesis(each, confirmatory=confirmatory) for each in frozen}
        tested = [each.primary for each in frozen]
        for each in (each for definition in later for each in definition.hypotheses):
            if each.primary not in tested:
                tested.append(each.primary)
                key = each.key
                while key in found:
                    key += "′"
                found[key] = replace(translator.hypothesis(each, confirmatory=False), key=key)
        return list(found.values())

    @cached_property
    def thumbnails(self) -> dict[str, str]:
        return {key: picture.thumbnail_url for key, picture in self.versions[-1].pictures().items()}

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.origin == Origin.SIMULATED:
            notes.append("These participants are simulated. No person gave these answers.")
        elif self.origin != Origin.REAL:
            notes.append(f"These are {self.origin.label.lower()}, so every result is exploratory.")
        if len(self.versions) > 1:
            notes.append(f"Versions {', '.join(str(version.number) for version in self.versions)} are pooled.")
        for number, changed in self.records.unpooled.items():
            items = ", ".join(changed[:3]) + (f" and {len(changed) - 3:,} more" if changed[3:] else "")
            notes.append(f"Answers of version {number} are left out where the item has since changed: {items}.")
        return notes


def default_origin(cohorts: list[Cohort]) -> Origin:
    people = Counter[Origin]()
    for cohort in cohorts:
        people[cohort.origin] += cohort.people
    if settings.IS_DEMO and people:
        return people.most_common(1)[0][0]  # One visitor's answers should not hide the sample study.
    return next((origin for origin in PREFERRED if people[origin]), Origin.REAL)


def collect(study: Study, origin: str = "", version: int | None = None) -> Collected:
    """By default the real participants, if there are any, with all their versions pooled where items are unchanged."""
    cohorts = list_cohorts(study)
    chosen = Origin(origin) if origin else default_origin(cohorts)
    versions = [cohort.version for cohort in reversed(cohorts) if cohort.origin == chosen]
    if version is not None:
        pilot = chosen == Origin.PILOT
        versions = [each for each in versions if each.number == version][-1:]
        versions = versions or list(study.versions.filter(number=version, is_pilot=pilot))
        if not versions:
            raise InputError(f"“{study.name}” has no version {version}.")
    elif not versions:
        if not (latest := study.current or study.piloted):
            raise InputError(f"“{study.name}” is a draft, so it has no results yet. Publish or pilot it first.")
        versions = [latest]
    everyone = read_pooled(versions, chosen, with_excluded=True)
    return Collected(study, chosen, cohorts, versions, everyone.included(), int(everyone.excluded.sum()))

"""What can be done to people's answers once they are given: store in bulk, exclude, withdraw, repack."""

import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from lab.errors import InputError
from lab.members import audit
from lab.members.models import Member
from survey.balance import locked_tally, set_counted
from survey.definition import Definition
from survey.models import Origin, Participation, Record, Study, Version
from survey.reading import read_respondents
from survey.records import Respondent, flag_names, pack

CHUNK = 500
FLAG_LABELS = {
    "speeding": "Speeding",
    "straight_lining": "Straight-lining",
    "one_sided": "One-sided choosing",
    "failed_check": "Failed attention check",
}


def rule_exclusion(definition: Definition, flags: int) -> str:
    """Why the version's frozen rules exclude a person with these flags; empty if they don't."""
    broken = [FLAG_LABELS[flag].lower() for flag in flag_names(flags) if flag in definition.exclusions.exclude]
    return f"By the study's rules: {', '.join(broken)}" if broken else ""


def store_respondents(version: Version, people: Sequence[Respondent], *, origin: Origin, batch: str = "") -> list[int]:
    """Store imported or simulated people, all or none, and give their participations' ids.

    Every value is checked before the database is locked. `delete_participations` on the batch undoes it.
    """
    if origin not in (Origin.IMPORTED, Origin.SIMULATED):
        raise InputError("Only imported and simulated people can be stored in bulk.")
    chunks = [people[start : start + CHUNK] for start in range(0, len(people), CHUNK)]
    packed = [pack(version.layout, chunk) for chunk in chunks]
    ids = []
    with transaction.atomic(), connection.cursor() as cursor:
        for chunk, (rows, traces) in zip(chunks, packed, strict=True):
            made = Participation.objects.bulk_create(
                _participation(version, person, flags, origin, batch)
                for person, flags in zip(chunk, rows["flags"].tolist(), strict=True)
            )
            cursor.executemany(
                "INSERT INTO survey_answer (participation_id, position, given, times) VALUES (%s, 0, %s, %s)",
                [(row.pk, _json(dict(p.values)), _json(p.times)) for row, p in zip(made, chunk, strict=True)],
            )
            cursor.executemany(
                "INSERT INTO survey_record (participation_id, version_id, origin, format, data, trace)"
                " VALUES (%s, %s, %s, 1, %s, %s)",
                [
                    (row.pk, version.pk, origin.value, data.tobytes(), trace.tobytes())
                    for row, person, data, trace in zip(made, chunk, rows, traces, strict=True)
                    if person.complete
                ],
            )
            ids += [row.pk for row in made]
        Study.objects.filter(pk=version.study_id).touch()
    return ids


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _participation(version: Version, person: Respondent, flags: int, origin: Origin, batch: str) -> Participation:
    flags = flags if person.complete else 0
    by_rule = rule_exclusion(version.definition, flags) if flags else ""
    return Participation(
        version_id=version.pk,
        origin=origin,
        state=Participation.State.COMPLETE if person.complete else Participation.State.ACTIVE,
        condition=person.condition,
        language=person.language[:12],
        position=len(person.times),
        screen="" if person.complete or not person.times else person.times[-1][0],
        started_at=person.started_at,
        finished_at=person.finished_at,
        flags=flags,
        excluded=person.excluded or bool(by_rule),
        exclusion_reason=person.exclusion_reason[:300] or by_rule,
        decided_by_hand=person.excluded and not by_rule,
        batch=batch,
        source_key=person.source_key,
    )


def participations_of(study: Study | int) -> QuerySet[Participation]:
    return Participation.objects.filter(version__in=Version.objects.filter(study=study).values("pk"))


def set_excluded(study: Study, ids: Sequence[int], *, excluded: bool, by: Member, reason: str = "") -> int:
    """Leave these people out of the results, or bring them back. Gives the number that changed."""
    if len(reason) > 300 or "\0" in reason:
        raise InputError("The reason must be plain text of at most 300 characters.")
    changed: list[int] = []
    with transaction.atomic():
        for origin in Origin:
            for start in range(0, len(ids), CHUNK):
                rows = participations_of(study).filter(pk__in=ids[start : start + CHUNK], origin=origin)
                if not rows.exists():
                    continue
                with locked_tally(study.pk, origin) as counts:
                    people = list(rows.exclude(excluded=excluded).select_for_update().prefetch_related("version"))
                    set_counted(counts, [p for p in people if p.state == p.State.COMPLETE], not excluded)
                rows.exclude(excluded=excluded).update(excluded=excluded, exclusion_reason=reason, decided_by_hand=True)
                changed += [person.pk for person in people]
        if changed:
            Study.objects.filter(pk=study.pk).touch(retraction=True)
            who = ", ".join(map(str, changed[:20])) + (f" and {len(changed) - 20} more" if len(changed) > 20 else "")
            subject = f"{study.name}: participant {who}" + (f" ({reason})" if reason else "")
            audit.record(by, "excluded" if excluded else "included again", subject)
    return len(changed)


def delete_participations(study: Study, people: QuerySet[Participation]) -> int:
    """Delete these people of the study with their answers, records and recruitment ids. Gives their number.

    Each chunk is a transaction of its own, unless the caller holds one.
    """
    found = list(people.filter(version__study=study).values_list("pk", "origin"))
    for origin in {origin for _, origin in found}:
        ids = [pk for pk, theirs in found if theirs == origin]
        for start in range(0, len(ids), CHUNK):
            with transaction.atomic(), locked_tally(study.pk, origin) as counts:
                rows = Participation.objects.filter(pk__in=ids[start : start + CHUNK])
                set_counted(counts, rows.filter(counted=True).select_for_update().prefetch_related("version"), False)
                rows.only("pk").delete()
                Study.objects.filter(pk=study.pk).touch(retraction=True)
    if found:
        transaction.on_commit(_wipe_journal)
    return len(found)


def _wipe_journal() -> None:
    """SQLite zeroes deleted rows in its database file, but the journal beside it still has their old pages."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA journal_size_limit")
        (limit,) = cursor.fetchone()
        cursor.execute("PRAGMA journal_size_limit = 0")
        # The limit takes effect at the next write; setting the header's number to itself is the smallest one.
        cursor.execute("PRAGMA user_version")
        cursor.execute(f"PRAGMA user_version = {cursor.fetchone()[0]}")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        cursor.execute(f"PRAGMA journal_size_limit = {limit}")


def withdraw(participation: Participation) -> None:
    """Delete everything about one person."""
    delete_participations(participation.version.study, Participation.objects.filter(pk=participation.pk))


def delete_expired() -> int:
    """Delete the people whose version's retention period has run out. Gives their number."""
    deleted = 0
    for version in Version.objects.filter(retention_days__isnull=False):
        limit = timezone.now() - timedelta(days=version.retention_days or 0)
        due = version.participations.filter(Q(consented_at__lt=limit) | Q(consented_at=None, seen_at__lt=limit))
        if due.exists():
            deleted += delete_participations(version.study, due)
    return deleted


def repack(version: Version) -> None:
    """Rebuild the version's records from its answer rows."""
    complete = version.participations.filter(state=Participation.State.COMPLETE)
    ids = list(complete.order_by("finished_at", "pk").values_list("pk", flat=True))
    for start in range(0, len(ids), CHUNK):
        with transaction.atomic():
            people = list(complete.filter(pk__in=ids[start : start + CHUNK]).order_by("finished_at", "pk"))
            rows, traces = pack(version.layout, read_respondents(people))
            Record.objects.bulk_create(
                [
                    Record(participation=p, version=version, origin=p.origin, data=row.tobytes(), trace=trace.tobytes())
                    for p, row, trace in zip(people, rows, traces, strict=True)
                ],
                update_conflicts=True,
                unique_fields=["participation"],
                update_fields=["data", "trace"],
            )
    Study.objects.filter(pk=version.study_id).touch(retraction=True)

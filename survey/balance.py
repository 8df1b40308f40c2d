"""The tally that keeps conditions, quotas, subsets and sides even. It spans a study's versions.

A person holds their places while they are active or once they have completed. They give them up when they have been
idle too long, are turned away, are excluded or withdraw. Everything here runs inside the caller's transaction.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from survey.models import Participation, Tally, Version
from survey.plans import Plan


@contextmanager
def locked_tally(study_id: int, origin: str) -> Iterator[Counter[str]]:
    """The counts, to read and change. Concurrent starts wait their turn here."""
    tally, _ = Tally.objects.select_for_update().get_or_create(study_id=study_id, origin=origin)
    counts = Counter(tally.counts)
    yield counts
    if (changed := {key: count for key, count in counts.items() if count}) != tally.counts:
        Tally.objects.filter(pk=tally.pk).update(counts=changed)


def set_counted(counts: Counter[str], people: Iterable[Participation], counted: bool) -> None:
    """Give these people their places, or take them back. The rows must be locked, with their versions loaded."""
    changed = [person for person in people if person.plan and person.counted != counted]
    for person in changed:
        places = Plan.load(person.version.layout, person.plan).places()
        places.update(f"quota {key}" for key in person.quotas)
        (counts.update if counted else counts.subtract)(places)
        person.counted = counted
    if changed:
        Participation.objects.filter(pk__in=[person.pk for person in changed]).update(counted=counted)


def release_idle(counts: Counter[str], version: Version, origin: str) -> None:
    """Runs at every start and nearly always finds nobody, so it is plain SQL, which costs nothing to build."""
    since = timezone.now() - timedelta(minutes=version.definition.active_minutes)
    lock = " FOR UPDATE SKIP LOCKED" if connection.features.has_select_for_update_skip_locked else ""
    idle = Participation.objects.raw(
        "SELECT * FROM survey_participation WHERE version_id IN (SELECT id FROM survey_version WHERE study_id = %s)"
        f" AND origin = %s AND state = 'active' AND counted = %s AND seen_at < %s{lock}",
        [version.study_id, str(origin), True, connection.ops.adapt_datetimefield_value(since)],
    )
    set_counted(counts, idle.prefetch_related("version"), False)

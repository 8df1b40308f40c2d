"""The tally that keeps conditions, quotas, subsets and sides even. It spans a study's versions.

A person holds their places while they are active or once they have completed. They give them up when they have been
idle too long, are turned away, are excluded or withdraw. Everything here runs inside the caller's transaction.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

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
    idle = Participation.objects.filter(
        version__in=Version.objects.filter(study=version.study_id).values("pk"),
        origin=origin,
        state=Participation.State.ACTIVE,
        counted__in=[True],  # Compared as a value, SQLite finds it in the index.
        seen_at__lt=timezone.now() - timedelta(minutes=version.definition.active_minutes),
    )
    set_counted(counts, idle.select_for_update(skip_locked=True).prefetch_related("version"), False)

"""Recovers jobs whose worker died or whose message was lost."""

from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from lab.jobs.actions import announce
from lab.jobs.models import Job, JobQuerySet

MAX_CRASHES = 3
RESEND_AFTER = timedelta(seconds=30)
CRASH_MESSAGE = (
    f"The worker died {MAX_CRASHES} times in a row on this job, most likely for lack of memory. "
    "Try smaller settings. What was saved before is kept."
)


def sweep() -> None:
    now = timezone.now()
    _release(Job.objects.filter(lease_until__lt=now))
    waiting = Job.objects.filter(Q(sent_at=None) | Q(sent_at__lt=now - RESEND_AFTER), state=Job.State.QUEUED)
    for job in waiting.only("queue").order_by("pk"):
        if waiting.filter(pk=job.pk).update(sent_at=now):
            announce(job)


def release_worker(name: str, *, crashed: bool = True) -> None:
    """Frees the job of a worker that is known to have ended, without waiting for its lease."""
    _release(Job.objects.filter(worker=name), crashed=crashed)
    # It may also have fetched the message of a job that it never claimed.
    Job.objects.filter(state=Job.State.QUEUED).update(sent_at=None)


def _release(jobs: JobQuerySet, *, crashed: bool = True) -> None:
    abandoned = jobs.filter(state=Job.State.RUNNING)
    # Checked first, because even an update that changes nothing takes SQLite's write lock.
    if not abandoned.exists():
        return
    now = timezone.now()
    abandoned.filter(cancel_requested=True).update(state=Job.State.CANCELLED, finished_at=now)
    if crashed:
        hopeless = abandoned.filter(crashes__gte=MAX_CRASHES - 1)
        hopeless.update(state=Job.State.FAILED, error=CRASH_MESSAGE, finished_at=now)
    abandoned.update(state=Job.State.QUEUED, crashes=F("crashes") + int(crashed), sent_at=None)

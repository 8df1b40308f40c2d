"""Starting, stopping and deleting jobs."""

import logging
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from lab.errors import InputError
from lab.jobs.kinds import JobKind
from lab.jobs.models import Job
from lab.members.models import Member

logger = logging.getLogger(__name__)


def start_job(
    kind: JobKind,
    *,
    owner: Member | None,
    title: str,
    params: dict[str, Any] | None = None,
    link: str = "",
    private: bool = False,
    files: dict[str, str] | None = None,
) -> Job:
    """Queues a job once the current transaction commits. The job takes over `files`, which are in storage."""
    job = Job.objects.create(
        kind=kind.name,
        queue=str(kind.queue),
        owner=owner,
        title=title[:300],
        params=params or {},
        link=link,
        private=private,
        files=files or {},
        sent_at=timezone.now(),
    )
    announce(job)
    return job


def announce(job: Job) -> None:
    transaction.on_commit(partial(_send, job.pk, job.queue))


def _send(job_id: int, queue: str) -> None:
    from lab.jobs import broker

    try:
        broker.send(job_id, queue)
    except Exception as error:
        # The row is safe, and the sweeper sends it when the broker is back.
        logger.warning("Job %s is waiting for the broker: %s", job_id, type(error).__name__)
        Job.objects.filter(pk=job_id).update(sent_at=None)


def cancel_job(job: Job) -> None:
    """A waiting job ends now; a running one, the next time that it reports progress."""
    rows = Job.objects.filter(pk=job.pk)
    rows.active().update(cancel_requested=True)
    rows.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED, finished_at=timezone.now())
    job.refresh_from_db()


def stop_job(job: Job) -> None:
    """Asks the handler to finish early and keep what it has."""
    Job.objects.filter(pk=job.pk).active().update(stop_requested=True)
    job.refresh_from_db()


def resume_job(job: Job) -> None:
    """Queues a failed or cancelled job again, from its last checkpoint."""
    resumed = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED]).update(
        state=Job.State.QUEUED,
        cancel_requested=False,
        stop_requested=False,
        crashes=0,
        error="",
        finished_at=None,
        sent_at=timezone.now(),
    )
    if not resumed:
        raise InputError("Only a failed or cancelled job can be resumed.")
    announce(job)
    job.refresh_from_db()


def delete_job(job: Job) -> None:
    """Removes the row and its files. A worker that is still on it is refused at its next write."""
    for name in job.files.values():
        transaction.on_commit(partial(default_storage.delete, name))
    job.delete()

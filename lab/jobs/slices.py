"""A worker's side of a job: claim it, run one slice, and record how that ended."""

import errno
import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connections, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from lab.errors import InputError
from lab.jobs.actions import announce
from lab.jobs.kinds import KINDS
from lab.jobs.models import Job
from lab.jobs.run import Again, Cancelled, LeaseLost, Run

logger = logging.getLogger(__name__)


def worker_name(pid: int) -> str:
    return f"{socket.gethostname()}:{pid}"


def run_slice_in_worker(job_id: int) -> None:
    try:
        if job := claim(job_id):
            run = Run(job)
            with _heartbeat(run):
                run_slice(run)
    finally:
        connections.close_all()


def claim(job_id: int) -> Job | None:
    """The job, if this call won it. A message that is delivered twice finds it taken or finished."""
    with transaction.atomic():
        won = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
            state=Job.State.RUNNING,
            attempt=F("attempt") + 1,
            worker=worker_name(os.getpid()),
            lease_until=timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS),
        )
        return Job.objects.get(pk=job_id) if won else None


def run_slice(run: Run) -> None:
    try:
        if run.job.cancel_requested:
            raise Cancelled
        outcome = import_string(KINDS[run.job.kind].handler)(run)
        if isinstance(outcome, Again):
            run.save(run.checkpoint)
            run.write(state=Job.State.QUEUED, sent_at=timezone.now())
            announce(run.job)
        elif not run.finished:
            with run.finish():
                pass
    except LeaseLost:
        logger.warning("Job %s: attempt %s was replaced, and its work is dropped.", run.job.pk, run.job.attempt)
    except Cancelled:
        run.row.update(state=Job.State.CANCELLED, finished_at=timezone.now())
    except (OperationalError, InterfaceError):
        # Not the job's fault. Its lease runs out, and it goes on from its checkpoint. A commit whose reply was lost
        # may have succeeded, so the files that it names are left in place.
        logger.exception("Job %s lost the database.", run.job.pk)
        return
    except Exception as error:
        if not isinstance(error, InputError):
            logger.exception("Job %s failed.", run.job.pk)
        run.row.update(state=Job.State.FAILED, error=_explain(error), finished_at=timezone.now())
    run.discard_uncommitted_files()


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Try smaller settings, or a machine with more memory."
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return "The disk is full. Free some space, then resume the job."
    return f"Something unexpected went wrong ({type(error).__name__}). The server's log has the details."


@contextmanager
def _heartbeat(run: Run) -> Iterator[None]:
    """Renews the lease while the handler is busy inside one long call."""
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(settings.JOB_LEASE_SECONDS / 4):
            with suppress(LeaseLost, DatabaseError, InterfaceError):
                run.write()
            connections.close_all()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()

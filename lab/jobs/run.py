"""What a job's handler is given.

A handler does one slice of the work, from `run.checkpoint` on:

    def count_sheep(run: Run) -> Again | None:
        for number in range(run.checkpoint.get("next", 0), run.params["sheep"]):
            run.progress(number, run.params["sheep"], "Counting")
            with run.commit({"next": number + 1}):
                Sheep.objects.create(number=number)
            if run.should_pause():
                return AGAIN
        with run.finish() as result:
            result["counted"] = run.params["sheep"]
        return None

Rows written inside `commit` or `finish` are saved together with the checkpoint, or not at all, so nothing is done
twice. Keep those blocks short: on SQLite they hold the lock that participants' answers wait for.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from typing import IO, Any

from django.conf import settings
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from lab.jobs.models import Job, JobQuerySet

PROGRESS_INTERVAL = 0.7  # seconds between writes
#: Set when the worker is told to stop, so that handlers save a checkpoint early.
shutting_down = threading.Event()


class Again:
    """Returned by a handler that has more slices to do."""


AGAIN = Again()


class Interruption(BaseException):
    """Ends a slice from outside. It is no Exception, so that a library's broad `except` cannot swallow it."""


class Cancelled(Interruption):
    pass


class LeaseLost(Interruption):
    """Another worker has the job now, or the job was deleted."""


class Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.params: dict[str, Any] = job.params
        self.checkpoint: dict[str, Any] = job.checkpoint
        #: Whether the user asked to stop and keep. `progress` refreshes it.
        self.stop_requested = job.stop_requested
        self.finished = False
        self._started = time.monotonic()
        self._reported_at = float("-inf")
        self._detail: dict[str, Any] = job.detail
        self._staged: dict[str, str | None] = {}

    @property
    def row(self) -> JobQuerySet:
        """The job's row, for as long as this attempt holds it."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)

    @property
    def seconds_worked(self) -> float:
        """Over all slices so far."""
        return self.job.seconds_worked + time.monotonic() - self._started

    def should_pause(self) -> bool:
        return shutting_down.is_set() or time.monotonic() - self._started >= settings.JOB_SLICE_SECONDS

    def progress(
        self,
        done: float,
        total: float,
        message: str = "",
        *,
        seconds_left: float | None = None,
        detail: dict[str, Any] | None = None,
        force: bool = False,
    ) -> None:
        """Cheap enough to call at every step. Raises `Cancelled` when the user has cancelled."""
        if detail is not None:
            self._detail = detail
        if not force and time.monotonic() - self._reported_at < PROGRESS_INTERVAL:
            return
        self._reported_at = time.monotonic()
        fraction = min(max(done / total, 0.0), 1.0) if total else 0.0
        if seconds_left is None and fraction > 0 and self.seconds_worked > 2:
            seconds_left = self.seconds_worked * (1 - fraction) / fraction
        self.write(fraction=fraction, message=message[:300], seconds_left=seconds_left, detail=self._detail)
        requests = self.row.values_list("cancel_requested", "stop_requested").first()
        cancelled, self.stop_requested = requests or (False, False)
        if cancelled:
            raise Cancelled

    def save_file(self, name: str, content: bytes | IO[bytes]) -> None:
        """Stores a file under this attempt's name. The next `commit` makes it the job's file of that name."""
        self.drop_file(name)
        file = ContentFile(content) if isinstance(content, bytes) else File(content)
        self._staged[name] = default_storage.save(f"jobs/{self.job.pk}/{self.job.attempt}-{name}", file)

    def drop_file(self, name: str) -> None:
        """Deletes the job's file of that name at the next `commit`."""
        if stored := self._staged.get(name):
            default_storage.delete(stored)
        self._staged[name] = None

    def open_file(self, name: str) -> IO[bytes] | None:
        """The last committed file of that name."""
        return self.job.open_file(name) if name in self.job.files else None

    def commit(self, checkpoint: dict[str, Any] | None = None) -> AbstractContextManager[None]:
        """A transaction that succeeds only while this attempt holds the job, and saves the checkpoint with it."""
        return self._transaction(self.checkpoint if checkpoint is None else checkpoint)

    def save(self, checkpoint: dict[str, Any]) -> None:
        """`commit`, with no rows of the handler's own."""
        with self.commit(checkpoint):
            pass

    @contextmanager
    def finish(self) -> Iterator[dict[str, Any]]:
        """A last `commit`, which also marks the job done. What goes into the dictionary becomes its result."""
        result: dict[str, Any] = {}
        ending = {"state": Job.State.DONE, "fraction": 1.0, "message": "", "finished_at": timezone.now()}
        with self._transaction(self.checkpoint, result=result, **ending):
            yield result
        self.finished = True

    @contextmanager
    def _transaction(self, checkpoint: dict[str, Any], **fields: Any) -> Iterator[None]:
        with transaction.atomic():
            # First, so that the row is locked against the sweeper for the rest of the transaction.
            self.write(crashes=0)
            yield
            files = {name: stored for name, stored in (self.job.files | self._staged).items() if stored}
            worked = self.seconds_worked
            self.write(checkpoint=checkpoint, files=files, detail=self._detail, seconds_worked=worked, **fields)
        replaced = set(self.job.files.values()) - set(files.values())
        self.checkpoint, self.job.files, self._staged = checkpoint, files, {}
        for stored in replaced:
            default_storage.delete(stored)

    def write(self, **fields: Any) -> None:
        """Updates the row and renews the lease."""
        lease_until = timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)
        if not self.row.update(lease_until=lease_until, **fields):
            raise LeaseLost

    def discard_uncommitted_files(self) -> None:
        for name in list(self._staged):
            self.drop_file(name)
        self._staged = {}

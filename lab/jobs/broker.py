"""The Celery app. A message carries nothing but a job's id."""

import sqlite3
import sys
from contextlib import closing, suppress

from celery import Celery
from django.conf import settings

from lab.jobs.kinds import Queue

SQLITE_PREFIX = "sqla+sqlite:///"
USES_SQLITE = settings.CELERY_BROKER_URL.startswith(SQLITE_PREFIX)

# Celery puts the current folder first on the path, where a user's own analysis.py would replace our package.
_path = sys.path.copy()
app = Celery("brushstroke", broker=settings.CELERY_BROKER_URL, fixups=[])
sys.path[:] = _path

app.conf.update(
    # Early acknowledgement: the job's lease recovers lost work, and no broker's timeout can start a slice twice.
    task_acks_late=False,
    task_ignore_result=True,
    task_default_queue=Queue.DEFAULT.value,
    task_publish_retry_policy={"max_retries": 1},
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # On Redis, an acknowledgement that fails as the broker goes down would hold the worker's one place for ever.
    broker_transport_options={"connect_args": {"timeout": 30}} if USES_SQLITE else {"ack_emulation": False},
)


def work(job_id: int) -> None:
    from lab.jobs.slices import run_slice_in_worker

    run_slice_in_worker(job_id)


app.task(name="jobs.work")(work)


def send(job_id: int, queue: str) -> None:
    app.send_task("jobs.work", kwargs={"job_id": job_id}, queue=queue)


def prune_messages() -> None:
    """The SQLite transport hides the messages that it has delivered, and never deletes them."""
    if USES_SQLITE:
        path = settings.CELERY_BROKER_URL.removeprefix(SQLITE_PREFIX)
        with closing(sqlite3.connect(path, timeout=5)) as broker, suppress(sqlite3.OperationalError), broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")


def declare_queues() -> None:
    """Makes the SQLite transport's tables and queues, which workers that start together would race to make."""
    if USES_SQLITE:
        with app.connection_for_write() as connection:
            for queue in Queue:
                connection.default_channel.queue_declare(queue.value)

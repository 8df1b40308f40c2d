import os
import warnings
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from lab.commands import LabCommand
from lab.jobs.kinds import Queue
from lab.lifeline import exit_with_supervisor

POLL_SECONDS = {Queue.INTERACTIVE: 0.05, Queue.DEFAULT: 0.25, Queue.GPU: 0.25}


class Command(LabCommand):
    help = "Run one Celery worker, which does one job at a time."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue",
            action="append",
            choices=[queue.value for queue in Queue],
            help="may be repeated; default: all of them",
        )

    def run(self, **options: Any) -> None:
        exit_with_supervisor()
        from celery.exceptions import SecurityWarning
        from celery.signals import worker_shutting_down

        from lab.jobs import broker
        from lab.jobs.run import shutting_down

        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        queues = [Queue(name) for name in options["queue"] or Queue]
        if queues == [Queue.GPU]:
            os.nice(10)
        if broker.USES_SQLITE:
            from kombu.transport.sqlalchemy import Transport

            # As a transport option it would be passed on to SQLAlchemy, which refuses it.
            Transport.polling_interval = min(POLL_SECONDS[queue] for queue in queues)
        worker_shutting_down.connect(lambda **signal: shutting_down.set(), weak=False)
        # Threads, because a solo pool does not acknowledge during a task, and a forked one cannot use CUDA.
        pool = ["--pool=threads", "--concurrency=1", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        # Its warning about running as root is for workers that unpickle messages. Ours read one number from JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        broker.app.worker_main(["--quiet", "worker", *pool, f"--queues={','.join(queues)}", f"-n{os.getpid()}@%h"])

"""The web server, as `serve` starts it: python -m brushstroke.web HOST PORT."""

import os
import resource
import sys
from contextlib import suppress

from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from lab.lifeline import exit_with_supervisor


def web_threads() -> int:
    return int(os.environ.get("BRUSHSTROKE_WEB_THREADS", "48"))


def main(host: str, port: int) -> None:
    exit_with_supervisor()
    # Each participant keeps a connection open, and many systems allow a process 256 or 1,024 files unless it asks.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_000)), hard))
    # Requests do small sums, on which a pool of BLAS threads in each process only wastes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    server = Granian(
        "brushstroke.wsgi.application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=int(os.environ.get("BRUSHSTROKE_WEB_PROCESSES", "1")),
        blocking_threads=web_threads(),
        backlog=4096,
        backpressure=4096,
        websockets=False,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        respawn_interval=0.2,
        workers_kill_timeout=5,
    )
    # granian's own loader puts the current folder on the path, where a user's analysis.py would replace our package.
    server.serve(target_loader=import_string)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))

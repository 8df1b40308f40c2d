"""Runs the web server and the workers, restarts what dies, and does the site's housekeeping."""

import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_address

from django.conf import settings
from django.core.management import call_command
from django.db import connections

from brushstroke.assets import collect_assets
from brushstroke.children import Child
from brushstroke.folders import secret_key
from lab.errors import InputError
from lab.jobs import broker, sweeper
from lab.jobs.kinds import CHORES, Queue
from lab.jobs.slices import worker_name

logger = logging.getLogger(__name__)

TICK_SECONDS, SWEEP_SECONDS, CHORE_SECONDS = 0.1, 2.0, 60.0
START_SECONDS = 120.0
#: How long a worker gets to save its checkpoint. A second Ctrl-C cuts it short.
STOP_SECONDS = 30.0


class Supervisor:
    def __init__(self, host: str, port: int, *, with_workers: bool) -> None:
        """Refuses a port that is taken, before any slow work. Port 0 takes a free one."""
        self.host, self.port = _claim_address(host, port)
        self._with_workers = with_workers
        self._children: list[Child] = []
        self._stop_requests = 0
        self._stopped = threading.Event()
        address = ip_address(self.host)
        self._local_host = "127.0.0.1" if address.is_unspecified else self.host
        name = f"[{self._local_host}]" if ":" in self._local_host else self._local_host
        self.url: str = settings.PUBLIC_URL or f"http://{name}:{self.port}"
        # On a network and with no stated address, the site answers to whatever name people reach it by.
        hosts = "*" if not (address.is_loopback or settings.PUBLIC_URL) else name
        os.environ.setdefault("BRUSHSTROKE_ALLOWED_HOSTS", hosts)

    def run(self, on_ready: Callable[[], None]) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores it
                signal.signal(number, self._request_stop)
        secret_key(settings.DATA_DIR)
        collect_assets()
        try:
            web = Child("web server", ["-m", "brushstroke.web", self.host, str(self.port)])
            self._children.append(web)
            broker.declare_queues()
            if self._wait_until_served(web):
                for queue in Queue if self._with_workers else ():
                    self._children.append(Child(f"{queue} worker", ["-m", "brushstroke", "worker", "--queue", queue]))
                on_ready()
                # On a thread, so that a slow database or broker never delays a restart or Ctrl-C.
                threading.Thread(target=self._keep_house, daemon=True).start()
                self._watch()
        finally:
            self._stop()

    def _request_stop(self, number: int, frame: object) -> None:
        self._stop_requests += 1

    def _wait_until_served(self, web: Child) -> bool:
        deadline = time.monotonic() + START_SECONDS
        while not self._stop_requests:
            if web.process.poll() is not None or time.monotonic() > deadline:
                raise InputError("The web server did not start. Its messages are above.")
            probe = HTTPConnection(self._local_host, self.port, timeout=5)
            try:
                probe.request("GET", "/healthz", headers={"Host": "localhost"})
                if probe.getresponse().status == 200:
                    return True
            except (OSError, HTTPException):
                pass
            finally:
                probe.close()
            time.sleep(TICK_SECONDS)
        return False

    def _watch(self) -> None:
        while not self._stop_requests:
            for child in self._children:
                if child.has_just_died():
                    logger.warning("The %s ended (status %s) and is restarted.", child.name, child.process.returncode)
                    release = partial(sweeper.release_worker, worker_name(child.process.pid))
                    threading.Thread(target=_attempt, args=[release], daemon=True).start()
                child.restart_if_due()
            time.sleep(TICK_SECONDS)

    def _keep_house(self) -> None:
        chores = [*CHORES, broker.prune_messages]
        _attempt(partial(call_command, "clearsessions"))
        chores_due = 0.0
        while not self._stopped.is_set():
            _attempt(sweeper.sweep)
            if time.monotonic() >= chores_due:
                for chore in chores:
                    _attempt(chore)
                chores_due = time.monotonic() + CHORE_SECONDS
            self._stopped.wait(SWEEP_SECONDS)

    def _stop(self) -> None:
        self._stopped.set()
        for child in self._children:
            child.process.terminate()
        started, told = time.monotonic(), False
        while any(child.process.poll() is None for child in self._children) and self._stop_requests < 2:
            waited = time.monotonic() - started
            if waited > STOP_SECONDS:
                break
            if waited > 5 and not told:
                told = True
                print("Waiting for a job to save its work. Press Ctrl-C again to stop at once.", file=sys.stderr)
            time.sleep(TICK_SECONDS)
        for child in self._children:
            child.kill()
            _attempt(partial(sweeper.release_worker, worker_name(child.process.pid), crashed=False))


def _attempt(task: Callable[[], object]) -> None:
    try:
        task()
    except Exception as error:
        logger.warning("Housekeeping failed and will be tried again: %r", error)
    finally:
        connections.close_all()


def _claim_address(host: str, port: int) -> tuple[str, int]:
    """granian shares a port with another granian without complaint, so it is tried here first."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            address, port = trial.getsockname()[:2]
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "no such address"
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from error
    return address, port

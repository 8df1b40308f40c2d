"""Ends a process of `serve` when `serve` itself is killed, so that no orphan keeps the port or a job."""

import os
import signal
import sys
import threading


def exit_with_supervisor() -> None:
    if os.environ.pop("BRUSHSTROKE_SUPERVISED", ""):
        threading.Thread(target=_wait_for_end_of_input, daemon=True).start()


def _wait_for_end_of_input() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.killpg(0, signal.SIGKILL)

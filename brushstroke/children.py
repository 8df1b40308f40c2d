"""The processes that `serve` keeps running."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

# A process that lived this long, or was killed from outside, was not failing at start-up, and is restarted at once.
STEADY_SECONDS = 10.0
MAX_RESTART_DELAY = 30.0


class Child:
    def __init__(self, name: str, arguments: list[str]) -> None:
        self.name = name
        # -P keeps the current folder off the path, where a user's analysis.py would replace our package.
        self._command = [sys.executable, "-P", *arguments]
        self._delay = 0.0
        self._restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        # Its own process group, so that Ctrl-C reaches the supervisor alone. Its input is a pipe that closes when
        # the supervisor ends, however that happens: see `lab.lifeline`.
        self.process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, process_group=0, env={**os.environ, "BRUSHSTROKE_SUPERVISED": "1"}
        )
        self._started_at, self._restart_at = time.monotonic(), None

    def has_just_died(self) -> bool:
        """True once for each death."""
        if self._restart_at is not None or self.process.poll() is None:
            return False
        self.kill()
        steady = self.process.returncode == -signal.SIGKILL or time.monotonic() - self._started_at > STEADY_SECONDS
        self._delay = 0.0 if steady else min(2 * self._delay + 0.1, MAX_RESTART_DELAY)
        self._restart_at = time.monotonic() + self._delay
        return True

    def restart_if_due(self) -> None:
        if self._restart_at is not None and time.monotonic() >= self._restart_at:
            self._start()

    def kill(self) -> None:
        """Ends the process and whatever it started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        if self.process.stdin:
            self.process.stdin.close()

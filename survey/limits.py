"""How much and how often participants' browsers may send. Counts live in this process's memory alone."""

import threading
import time

MAX_BODY_BYTES = 1_000_000
MAX_SCREENS_PER_REQUEST = 200


class Refusal(Exception):
    """A request that can't be met. The script acts on `code`, and the message names the cause."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Rate:
    """A token bucket for each key: `burst` at once, and `per_second` in the long run."""

    MAX_KEYS = 50_000

    def __init__(self, burst: int, per_second: float, what: str) -> None:
        self.burst, self.per_second, self.what = burst, per_second, what
        self._buckets: dict[int, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def take(self, key: str) -> None:
        now, name = time.monotonic(), hash(key)  # Salted for each process, so that no address is held even here.
        with self._lock:
            left, then = self._buckets.get(name, (self.burst, now))
            left = min(self.burst, left + (now - then) * self.per_second)
            if left < 1:
                raise Refusal(429, "too_many", f"There have been too many {self.what}. Try again in a moment.")
            if len(self._buckets) >= self.MAX_KEYS:
                self._buckets.clear()
            self._buckets[name] = left - 1, now


STARTS = Rate(2000, 10, "starts from this address")
SAVES = Rate(1000, 50, "requests for this participant")

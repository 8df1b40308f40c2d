"""Keeps open dashboards current without taking the processor from participants."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256

from django.core import signing
from django.core.cache.backends.locmem import LocMemCache
from django.http import HttpRequest

from survey.models import Study

# Refreshes may use this share of a processor, and save up this many seconds of it while nothing changes.
SHARE, SAVINGS = 0.06, 0.3
SIGNER = signing.Signer(salt="results.changes")


@dataclass(frozen=True)
class Rendered:
    stamp: str
    html: str
    retractions: int


class Allowance:
    """A token bucket of processor time."""

    def __init__(self) -> None:
        self._full_at, self._lock = 0.0, threading.Lock()

    @property
    def available(self) -> bool:
        return (self._full_at - time.monotonic()) * SHARE < SAVINGS

    def spend(self, seconds: float) -> None:
        with self._lock:
            self._full_at = max(self._full_at, time.monotonic()) + seconds / SHARE


allowance = Allowance()
_pages = LocMemCache("results", {"TIMEOUT": 600, "OPTIONS": {"MAX_ENTRIES": 64}})
_locks = [threading.Lock() for _ in range(16)]


def stamp_of(study: Study) -> str:
    """An ETag that changes whenever the study's results may have."""
    return f'"{study.revision}-{study.status}"'


def holds(request: HttpRequest, stamp: str) -> bool:
    # A proxy that compresses makes the tag weak.
    return request.headers.get("If-None-Match", "").removeprefix("W/") == stamp


def rendered(study: Study, view: str, render: Callable[[], str], *, refreshing: bool) -> Rendered:
    """One rendering serves everyone who has the same view open.

    While people finish faster than the allowance can keep up with, a refresh gets the last rendering instead. A page
    that is being opened never does, and nor does anyone after a withdrawal or an exclusion.
    """
    key, stamp = sha256(f"{study.slug} {view}".encode()).hexdigest(), stamp_of(study)
    lock = _locks[hash(key) % len(_locks)]
    last: Rendered | None = _pages.get(key)
    if last and refreshing and last.retractions == study.retractions and (lock.locked() or not allowance.available):
        return last
    with lock:
        last = _pages.get(key)
        if isinstance(last, Rendered) and last.stamp == stamp:
            return last
        started = time.thread_time()
        fresh = Rendered(stamp, render(), study.retractions)
        _pages.set(key, fresh)
    if refreshing:
        allowance.spend(time.thread_time() - started)
    return fresh

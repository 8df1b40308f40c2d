"""Group commit: participants' writes that arrive together share one transaction, and so one wait for the disk.

The first thread to arrive runs what is waiting, on its own connection. Those that arrive meanwhile sleep, and one of
them runs the next group. Nobody is answered before their group is on disk, and nobody waits for a group to fill.
"""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from django.db import connection, transaction

T = TypeVar("T")

MAX_GROUP = 64


class _Write(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.work = work
        self.result: T
        self.error: BaseException | None = None
        self.done = False
        self.wake = threading.Lock()
        self.wake.acquire()


_guard = threading.Lock()
_waiting: list[_Write[object]] = []  # The first one's thread is the one that is writing.


def commit(work: Callable[[], T]) -> T:
    """Run `work` in a transaction, maybe on another thread, and return once that is committed.

    If any work of a group raises, all of it is rolled back and run again one by one. So `work` must change nothing
    but the database, and should report an ordinary refusal through its result.
    """
    # Before queueing, or else those who sleep could hold all of a pool's connections while the writer needs one.
    connection.ensure_connection()
    write = _Write(work)
    with _guard:
        _waiting.append(write)  # type: ignore[arg-type]
        first = len(_waiting) == 1
    if not first:
        write.wake.acquire()
    if not write.done:
        _lead()
    if write.error:
        raise write.error
    return write.result


def _lead() -> None:
    group: list[_Write[object]] = _waiting[:1]
    try:
        with transaction.atomic():
            # Taken once the database is ours, and growing while it runs, so that latecomers share this commit.
            for write in group:
                write.result = write.work()
                if len(group) < min(len(_waiting), MAX_GROUP):
                    group.append(_waiting[len(group)])
    except BaseException as error:
        group[0].error = error
        if len(group) > 1:
            _run_apart(group)
    with _guard:
        del _waiting[: len(group)]
        successor = _waiting[:1]
    for write in group:
        write.done = True
    for write in (*group[1:], *successor):
        write.wake.release()


def _run_apart(group: list[_Write[object]]) -> None:
    for write in group:
        write.error = None
        try:
            with transaction.atomic():
                write.result = write.work()
        except BaseException as error:
            write.error = error

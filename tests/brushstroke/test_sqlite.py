import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, connections, transaction

from lab.members.models import AuditEntry

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="About SQLite only.")


def test_wal_is_used_only_where_it_is_safe(db):
    with connection.cursor() as cursor:
        mode, synchronous = (cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous"))
    assert synchronous == 2  # FULL
    if "LD_PRELOAD" in os.environ or sqlite3.sqlite_version_info >= (3, 51, 3):
        assert mode == "wal"
    elif sqlite3.sqlite_version_info < (3, 44, 6):
        assert mode == "persist"


def test_writers_that_read_first_wait_their_turn(transactional_db):
    def count_on(_):
        for _ in range(10):
            with transaction.atomic():
                AuditEntry.objects.create(action="counted", subject=AuditEntry.objects.count())
        connections.close_all()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count_on, range(8)))
    assert sorted(int(entry.subject) for entry in AuditEntry.objects.all()) == list(range(80))

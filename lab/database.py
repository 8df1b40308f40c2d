"""Making the site's database ready to use."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from lab.errors import InputError

MIGRATION_LOCK = 0x6272757368  # Any number that every host agrees on.


def prepare_database() -> None:
    """Makes the data folder and applies new migrations, after copying an SQLite database that has data."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise InputError(
            f"The database cannot be opened ({error}). Check DATABASE_URL and BRUSHSTROKE_DATA."
        ) from error
    with FileLock(settings.DATA_DIR / "migrate.lock"), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            _migrate()
        finally:
            if connection.vendor == "postgresql":
                cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])


def _migrate() -> None:
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    if connection.vendor == "sqlite" and executor.loader.applied_migrations:
        copy_sqlite(settings.DATA_DIR / "before-upgrade" / f"{timezone.now():%Y-%m-%d-%H%M%S}.sqlite3")
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def copy_sqlite(target: Path) -> None:
    """A consistent copy of the SQLite database, even while it is being written."""
    target.parent.mkdir(parents=True, exist_ok=True)
    connection.ensure_connection()
    with closing(sqlite3.connect(target)) as copy:
        connection.connection.backup(copy)

"""Copies a site's rows between its database and an SQLite file."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from tqdm import tqdm

FILE_ALIAS = "backup"
# Sign-in state, and what Django makes again by itself.
LEFT_OUT_APPS = {"auth", "axes", "contenttypes", "sessions"}
CHUNK = 5000


def site_models() -> list[type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.app_label not in LEFT_OUT_APPS and not model._meta.proxy]


@contextmanager
def sqlite_file(path: Path) -> Iterator[None]:
    """Makes a scratch file available as the database `FILE_ALIAS`."""
    chosen = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "OPTIONS": {"init_command": "PRAGMA synchronous=OFF; PRAGMA journal_mode=DELETE; PRAGMA secure_delete=ON"},
    }
    completed = connections.configure_settings({DEFAULT_DB_ALIAS: chosen})[DEFAULT_DB_ALIAS]
    connections[FILE_ALIAS] = DatabaseWrapper(completed, FILE_ALIAS)
    try:
        yield
    finally:
        connections[FILE_ALIAS].close()
        del connections[FILE_ALIAS]


def migrate_file() -> None:
    """Brings the file's tables up to this release."""
    executor = MigrationExecutor(connections[FILE_ALIAS])
    executor.migrate(executor.loader.graph.leaf_nodes())


def copy_rows(*, source: str, target: str) -> None:
    """All or nothing, with the same ids, into tables that are empty."""
    connection = connections[target]
    quote = connection.ops.quote_name
    with transaction.atomic(target), connection.cursor() as cursor:
        for model in tqdm(site_models(), desc="Copying the database", unit=" tables", delay=1, leave=False):
            fields = model._meta.concrete_fields
            columns = ", ".join(quote(str(field.column)) for field in fields)
            # Not bulk_create, which would give `auto_now` fields today's date.
            insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
            stored = model._base_manager.using(source).order_by()
            rows = stored.values_list(*(field.attname for field in fields)).iterator(CHUNK)
            while chunk := list(islice(rows, CHUNK)):
                prepared = [
                    [f.get_db_prep_save(v, connection) for f, v in zip(fields, row, strict=True)] for row in chunk
                ]
                cursor.executemany(insert, prepared)
        for statement in connection.ops.sequence_reset_sql(no_style(), site_models()):
            cursor.execute(statement)

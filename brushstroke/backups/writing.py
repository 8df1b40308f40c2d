"""Backs up a site while it runs."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.utils import timezone
from tqdm import tqdm

from brushstroke import backups
from brushstroke.backups.rows import FILE_ALIAS, copy_rows, migrate_file, sqlite_file
from lab.database import copy_sqlite
from lab.errors import InputError
from lab.jobs.models import Job
from lab.members import audit
from lab.pictures.models import Picture

SNAPSHOT_TRIES = 3


def write_backup(target: Path) -> list[str]:
    """The file appears whole or not at all. Returns the files that rows name and the storage has lost."""
    if target.exists():
        raise InputError(f"{target} exists already. Choose another name, so that no backup is overwritten.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}.")
    audit.record(None, "backed up the site to", target.name)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        draft = Path(scratch, "draft.zip")
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w") as archive:
            missing = _fill(archive, Path(scratch, backups.DATABASE))
        draft.rename(target)
    return missing


def _fill(archive: zipfile.ZipFile, database: Path) -> list[str]:
    copied: set[str] = set()
    # Most files go first, so that little time passes between the database's snapshot and the rest. If a job replaces
    # its checkpoint even in that time, the snapshot is taken again.
    _copy_files(archive, list(_stored_names("")), copied)
    for _ in range(SNAPSHOT_TRIES):
        needed = _snapshot(database)
        _copy_files(archive, [*needed, *_stored_names("")], copied)
        if not (missing := sorted(set(needed) - copied)):
            break
    archive.write(database, backups.DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
    archive.writestr(backups.SECRET_KEY, str(settings.SECRET_KEY))
    description = {"format": backups.FORMAT, "release": version("brushstroke"), "made_at": timezone.now().isoformat()}
    archive.writestr(backups.DESCRIPTION, json.dumps(description))
    return missing


def _snapshot(path: Path) -> list[str]:
    """Writes the database as it is at one moment, and lists files that it needs."""
    path.unlink(missing_ok=True)
    if connection.vendor == "sqlite":
        copy_sqlite(path)
    with sqlite_file(path):
        if connection.vendor != "sqlite":
            migrate_file()
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                copy_rows(source=DEFAULT_DB_ALIAS, target=FILE_ALIAS)
        with connections[FILE_ALIAS].cursor() as cursor:
            cursor.execute("DELETE FROM django_session")
        checkpoints = Job.objects.using(FILE_ALIAS).values_list("files", flat=True)
        originals = (picture.original_name for picture in Picture.objects.using(FILE_ALIAS).only("sha256"))
        return [*(name for files in checkpoints for name in files.values()), *originals]


def _stored_names(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (folder + name for name in files if not name.startswith(".partial-"))
        for inner in folders:
            yield from _stored_names(f"{folder}{inner}/")


def _copy_files(archive: zipfile.ZipFile, names: list[str], copied: set[str]) -> None:
    fresh = [name for name in dict.fromkeys(names) if name not in copied]
    for name in tqdm(fresh, desc="Copying files", unit=" files", delay=1, leave=False):
        with (
            suppress(FileNotFoundError),
            default_storage.open(name) as file,
            archive.open(backups.FILES + name, "w", force_zip64=True) as entry,
        ):
            shutil.copyfileobj(file, entry)
            copied.add(name)

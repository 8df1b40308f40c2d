"""Loads a backup into an empty site."""

import json
import tempfile
import zipfile
import zlib
from pathlib import Path

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from tqdm import tqdm

from brushstroke import backups
from brushstroke.backups.rows import FILE_ALIAS, copy_rows, migrate_file, site_models, sqlite_file
from brushstroke.folders import replace_secret_key
from lab.errors import InputError
from lab.jobs.models import Job
from lab.members import audit
from lab.members.models import Member
from lab.pictures.models import Picture, PictureSet

#: All else that a site can hold needs one of these first, or comes with every new site, as the starter translator does.
CONTENT = (Member, Picture, PictureSet)


def restore_backup(source: Path) -> None:
    """The rows go in last, in one transaction, so a restore that fails can simply be run again."""
    if any(model._base_manager.exists() for model in CONTENT):
        raise InputError("This site has data already. Restore into an empty one: set BRUSHSTROKE_DATA to a new folder.")
    try:
        with zipfile.ZipFile(source) as archive, tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
            if json.loads(archive.read(backups.DESCRIPTION))["format"] > backups.FORMAT:
                raise _too_new(source)
            key = archive.read(backups.SECRET_KEY).decode()
            with sqlite_file(Path(archive.extract(backups.DATABASE, scratch))):
                _upgrade(source)
                _restore_files(archive)
                _restore_rows(source)
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError, SuspiciousFileOperation) as error:
        raise InputError(f"{source} is not a Brushstroke backup, or is damaged. Copy it again.") from error
    except DatabaseError as error:
        raise InputError(f"The database in {source} could not be loaded: {error}") from error
    replace_secret_key(settings.DATA_DIR, key)


def _upgrade(source: Path) -> None:
    loader = MigrationLoader(connections[FILE_ALIAS])
    ours = {model._meta.app_label for model in site_models()}
    if any(key[0] in ours and key not in loader.graph.nodes for key in loader.applied_migrations):
        raise _too_new(source)
    migrate_file()


def _too_new(source: Path) -> InputError:
    return InputError(f"{source} was made by a newer Brushstroke. Upgrade this one first.")


def _restore_files(archive: zipfile.ZipFile) -> None:
    entries = [entry for entry in archive.infolist() if entry.filename.startswith(backups.FILES) and not entry.is_dir()]
    for entry in tqdm(entries, desc="Restoring files", unit=" files", delay=1, leave=False):
        name = entry.filename.removeprefix(backups.FILES)
        # Storage never overwrites, and an interrupted restore may have left this file.
        default_storage.delete(name)
        with archive.open(entry) as file:
            default_storage.save(name, File(file, name))


def _restore_rows(source: Path) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        for model in site_models():
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        copy_rows(source=FILE_ALIAS, target=DEFAULT_DB_ALIAS)
        Job.objects.active().update(state=Job.State.QUEUED, sent_at=None)
        audit.record(None, "restored the site from", source.name)

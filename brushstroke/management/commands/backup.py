from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from brushstroke.backups.writing import write_backup
from lab.commands import LabCommand
from lab.database import prepare_database
from lab.errors import InputError


class Command(LabCommand):
    help = "Save the database and all files as one file. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="keep it private: it holds every answer and key")

    def run(self, **options: Any) -> Path:
        database = settings.DATABASES["default"]
        # Otherwise a mistyped folder would give a backup of an empty site, night after night.
        if "sqlite" in database["ENGINE"] and not Path(database["NAME"]).exists():
            raise InputError(f"There is no site in {settings.DATA_DIR}. Set BRUSHSTROKE_DATA to its folder.")
        prepare_database()
        target: Path = options["file"]
        if missing := write_backup(target):
            raise InputError(f"{target} is written, but storage has lost {len(missing)} files, such as {missing[0]}.")
        return target

    def describe(self, report: Path) -> str:
        return f"Wrote {report} ({report.stat().st_size / 1e6:.1f} MB)."

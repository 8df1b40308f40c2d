from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from brushstroke.backups.restoring import restore_backup
from lab.commands import LabCommand


class Command(LabCommand):
    help = "Load a backup into an empty site, on any database."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def run(self, **options: Any) -> None:
        restore_backup(options["file"])

    def describe(self, report: None) -> str:
        return "The site is restored. Start it with `brushstroke serve`."

from argparse import ArgumentParser
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from lab.commands import Failure, LabCommand
from lab.errors import InputError
from lab.pictures.intake import add_files
from lab.pictures.labels import tidy_labels
from lab.pictures.library import find_or_create_set
from lab.pictures.sources import files_at


class Command(LabCommand):
    help = "Add files, folders or ZIPs to a set in the picture library."
    needs_database = has_json = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("set", metavar="SET", help="the set's name; it is made if there is none")
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
        parser.add_argument("--class", dest="object_class", metavar="CLASS", default="", help="such as vase")
        parser.add_argument("--culture", default="", help="such as Greek")
        parser.add_argument("--manifest", type=Path, metavar="TABLE", help="labels, one row a picture")
        parser.add_argument("--encoding", help="the manifest's encoding, if it is detected wrongly")

    def run(self, **options: Any) -> dict[str, Any]:
        for path in options["paths"]:
            if not path.exists():
                raise InputError(f"There is no file or folder {path}.")
        labels = tidy_labels({field: options[field] for field in ("object_class", "culture")})
        table = None
        if options["manifest"]:
            from lab.pictures.manifest import apply_manifest, read_manifest

            table = read_manifest(options["manifest"], encoding=options["encoding"])
        with ExitStack() as opened:
            files = list(files_at(options["paths"], opened))
            if not files:
                raise InputError(f"There are no files in {', '.join(map(str, options['paths']))}.")
            into = find_or_create_set(options["set"])
            with tqdm(total=len(files), unit=" files", delay=1, leave=False) as bar:
                report = add_files(files, into=into, labels=labels, on_progress=bar.update)

        document = {"set": into.name, **asdict(report)}
        if not report.added and not report.duplicates:
            more = f" {len(report.refused) - 1} more files were refused." if len(report.refused) > 1 else ""
            raise Failure(f"Nothing was added. {report.refused[0].reason}{more}", report=document)
        for refusal in report.refused:
            self.stderr.write(f"Refused: {refusal.reason}")
        if table is not None:
            outcome = apply_manifest(into, table)
            self.stderr.write("\n".join([str(outcome), *outcome.warnings]))
            document["manifest"] = asdict(outcome)
        return document

    def describe(self, report: dict[str, Any]) -> str:
        added, duplicates, refused = (len(report[key]) for key in ("added", "duplicates", "refused"))
        return f"{report['set']}: {added} added, {duplicates} already there, {refused} refused."

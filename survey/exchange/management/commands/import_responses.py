from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import connection

from lab.commands import LabCommand
from lab.database import prepare_database
from lab.errors import InputError
from lab.members.models import Member
from survey.exchange.models import STAND_IN
from survey.models import Study


class Command(LabCommand):
    help = "Import responses from Google Forms, Qualtrics, LimeSurvey, Brushstroke, or a plain wide or long table."
    has_json = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the export, as CSV, TSV or Excel")
        parser.add_argument("--study", metavar="S", help="a study's number or name; a new name makes a new study")
        parser.add_argument("--dry-run", action="store_true", help="check the file and report, but store nothing")
        parser.add_argument("--mapping", type=Path, metavar="FILE", help="a saved mapping to use")
        parser.add_argument("--save-mapping", type=Path, metavar="FILE", help="write the mapping, to correct and reuse")
        parser.add_argument(
            "--owner", metavar="NAME", help="the member who owns a new study (default: the first admin)"
        )
        parser.add_argument("--encoding", default="", help="the file's encoding, if it is detected wrongly")
        parser.add_argument("--sheet", default="", help="the sheet of a workbook (default: the largest)")

    def run(self, **options: Any) -> Any:
        from lab.tables.formats import refuse_size
        from survey.exchange.imports import import_file
        from survey.exchange.mapping.assignments import Mapping
        from survey.exchange.previews import preview_import

        path: Path = options["file"]
        refuse_size(path.name, path.stat().st_size)
        # A dry run where there is no site yet has nothing to look up, and leaves no folder behind.
        has_site = not options["dry_run"] or options["study"] or options["owner"] or _has_database()
        if has_site:
            prepare_database()
        study = _study(options["study"], options["owner"])
        settings = {"study": study, "encoding": options["encoding"], "sheet": options["sheet"]}
        settings["earlier"] = Mapping.parse(options["mapping"].read_bytes()) if options["mapping"] else None
        if options["dry_run"]:
            member = study.owner if study else _owner(options["owner"]) if has_site else None
            preview, added = preview_import(path.read_bytes(), path.name, member=member, **settings), 0
        else:
            owner = study.owner if study else _owner(options["owner"]) or _stand_in()
            self.stderr.write(f"Importing {path.name}…")
            with path.open("rb") as file:
                name = "" if study else options["study"] or ""
                upload, preview = import_file(File(file), owner=owner, study_name=name, **settings)
            study, added = upload.study, upload.added
        if options["save_mapping"]:
            options["save_mapping"].write_text(preview.mapping.model_dump_json(indent=1), encoding="utf-8")
        if preview.problems:
            raise InputError(" ".join(problem.message for problem in preview.problems[:10]))
        return preview.summary() | {"dry_run": options["dry_run"], "added": added, "study": study and study.pk}

    def describe(self, report: Any) -> str:
        from lab.tables.spelling import quoted
        from survey.exchange.mapping.assignments import USES
        from survey.exchange.sources.responses import SOURCES

        uses = Counter(USES[column["use"]].lower() for column in report["columns"])
        outcome = "would be added" if report["dry_run"] else f"added to study {report['study']}"
        lines = [
            f"Read as {SOURCES[report['source']]}: {report['respondents']:,} people ({report['complete']:,} complete, "
            f"{report['partial']:,} partial, {report['excluded']:,} excluded).",
            f"{report['new']:,} {outcome}; {report['already_there']:,} already there.",
            f"Columns: {'; '.join(f'{use}, {count}' for use, count in uses.most_common())}.",
            *report["notes"],
        ]
        for column in report["columns"]:
            remarks = [column["note"]] if column["note"] else []
            if column["no_answer"]:
                remarks.append(f"Read as no answer: {', '.join(map(quoted, column['no_answer']))}.")
            if remarks:
                lines.append(
                    f"  {column['column']:>3} {quoted(column['title'])}: {USES[column['use']]}. {' '.join(remarks)}"
                )
        return "\n".join(lines)


def _study(wanted: str | None, owner: str | None) -> Study | None:
    if not wanted:
        return None
    studies = Study.objects.filter(owner__username=owner) if owner else Study.objects.all()
    if wanted.isdecimal() and len(wanted) < 10:
        if study := studies.filter(pk=int(wanted)).first() or studies.filter(name=wanted).first():
            return study
        raise InputError(f"There is no study number {wanted}. Its number is in the address of its page.")
    found = list(studies.filter(name__iexact=" ".join(wanted.split())))
    if len(found) > 1:
        numbers = ", ".join(str(study.pk) for study in found)
        raise InputError(f"Several studies are called “{wanted}”. Give one of their numbers: {numbers}.")
    return found[0] if found else None


def _owner(name: str | None) -> Member | None:
    members = Member.objects.filter(is_active=True).order_by("-is_admin", "pk")
    if name and not members.filter(username=name).exists():
        raise InputError(f"No member is called “{name}”.")
    return (members.filter(username=name) if name else members).first()


def _stand_in() -> Member:
    return Member.objects.get_or_create(username=STAND_IN, defaults={"is_active": False, "password": "!"})[0]


def _has_database() -> bool:
    name = connection.settings_dict["NAME"]
    return connection.vendor != "sqlite" or not isinstance(name, Path) or name.exists()

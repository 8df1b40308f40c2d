"""What members do with tables and reports, from a page or through the API."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from analysis.classifiers.question import Question, Settings
from analysis.gaps.jobs import REPORT
from analysis.gaps.models import GapReport, Source, Upload
from lab.errors import InputError
from lab.jobs.actions import delete_job, start_job
from lab.members.models import Member
from lab.pictures.models import PictureSet
from survey.models import Origin, Record, Study

MAX_UPLOAD_BYTES = 200_000_000
GROWTH = 1.1  # a study is followed at once when it has grown by this much,
QUIET = timedelta(hours=1)  # and after this long for any growth


def add_upload(file: "UploadedFile[bytes]", *, owner: Member, encoding: str = "", sheet: str = "") -> Upload:
    from analysis.gaps.profiles import profile_table
    from lab.tables import read_table

    name = (file.name or "table")[-255:]
    if (file.size or 0) > MAX_UPLOAD_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB. Give a sample of its rows.")
    content = file.read()
    table = read_table(content, name, encoding=encoding or None, sheet=sheet or None)
    columns = [asdict(profile) for profile in profile_table(table)]
    stored = default_storage.save(f"classifier-tables/{secrets.token_hex(16)}", ContentFile(content))
    return Upload.objects.create(
        owner=owner,
        name=name,
        file=stored,
        encoding=table.encoding,
        sheet=table.sheet,
        rows=len(table),
        columns=columns,
    )


def find_source(
    member: Member, *, table: int | None = None, study: int | None = None, origin: str = "", sets: Sequence[int] = ()
) -> Source:
    if (table is not None) + (study is not None) + bool(sets) != 1:
        raise InputError("Choose one source of data: a table, a study's responses, or picture sets.")
    if table is not None:
        return Source(upload=get_object_or_404(Upload, pk=table, owner=member))
    if study is not None:
        return Source(study=get_object_or_404(Study.objects.visible_to(member), pk=study), origin=origin or Origin.REAL)
    if len(found := tuple(PictureSet.objects.filter(pk__in=sets))) < len(set(sets)):
        raise Http404("One of these picture sets does not exist.")
    return Source(sets=found)


def create_report(
    source: Source, question: Question, settings: Settings, *, owner: Member, follow: bool = True
) -> GapReport:
    """Whatever can be wrong with the question is raised here, before anything is stored or trained."""
    from analysis.gaps.sources import check_question

    question, cultures, target = check_question(source, question, settings)
    with transaction.atomic():
        report = GapReport.objects.create(
            owner=owner,
            title=f"{cultures[0]} against {cultures[1]}"[:300],
            target=target,
            upload=source.upload,
            study=source.study,
            origin=source.origin,
            question=asdict(question),
            settings=asdict(settings),
            follow=follow,
        )
        report.sets.set(source.sets)
        run_report(report)
    return report


def run_report(report: GapReport) -> None:
    """Queues the report's job, in place of any that it has. The last result stays meanwhile, if it may."""
    with transaction.atomic():
        # Several pages may notice at once that a report is out of date. The first to get here replaces the job.
        same = GapReport.objects.filter(pk=report.pk, job=report.job_id)
        if locked := same.select_for_update().first():
            job = start_job(
                REPORT,
                owner=report.owner,
                title=f"Classifier report {report.pk}",  # admins see every job's title, but not every study
                params={"report": report.pk},
                link=report.get_absolute_url(),
                private=True,
            )
            former, retractions = locked.job, locked.study.retractions if locked.study else 0
            if retractions != locked.retractions:
                same.update(result=None, headline="")
            same.update(job=job, people=count_people(report), retractions=retractions, updated_at=timezone.now())
            if former:
                delete_job(former)
    if locked:
        report.refresh_from_db()


def count_people(report: GapReport) -> int:
    if report.study_id is None:
        return 0
    return Record.objects.filter(version__study=report.study_id, origin=report.origin).count()


def follow_study(report: GapReport) -> int:
    """Runs a study's report again if enough people have answered since. Gives how many it has yet to take in."""
    people = count_people(report)
    idle = not (report.job and report.job.state in ("queued", "running", "cancelled"))
    due = people >= GROWTH * report.people or timezone.now() - report.updated_at > QUIET
    if report.follow and idle and people > report.people and due:
        run_report(report)
    return max(people - report.people, 0)


def forget_withdrawn() -> None:
    """Erases each report whose study has since lost or excluded someone, and starts it afresh."""
    for report in GapReport.objects.filter(study__retractions__gt=F("retractions")).defer("result"):
        run_report(report)


def reports_for(member: Member) -> QuerySet[GapReport]:
    """The one way to read reports, so that none is ever shown with a withdrawn person's answers in it.

    A report on a study is seen by whoever may see the study; any other, by its owner.
    """
    forget_withdrawn()
    seen = Q(owner=member, study=None) | Q(study__in=Study.objects.visible_to(member).values("pk"))
    reports = GapReport.objects.filter(seen).select_related("job", "study", "upload")
    return reports.defer("study__draft_document", "upload__columns")

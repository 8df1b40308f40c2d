"""Files sent by a browser or through the API. Pictures go in at once, and a ZIP goes to a worker."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from lab.errors import InputError
from lab.jobs.actions import start_job
from lab.jobs.models import Job
from lab.jobs.run import AGAIN, Again, Run
from lab.members.models import Member
from lab.pictures.decoding import check_bytes
from lab.pictures.intake import Refusal, Report, add_files, prepare_batches, save_batch
from lab.pictures.jobs import UNPACK
from lab.pictures.labels import tidy_labels
from lab.pictures.models import PictureSet
from lab.pictures.sources import Incoming, files_in_zip, is_zip


def receive_uploads(
    uploads: Sequence[tuple[str, UploadedFile[bytes]]], *, into: PictureSet, labels: Mapping[str, str], by: Member
) -> tuple[Report, list[Job]]:
    """Takes each file with its name, which may have folders in it."""
    labels = tidy_labels(labels)
    jobs = [
        start_job(
            UNPACK,
            owner=by,
            title=f"Unpack {name} into {into}",
            link=into.get_absolute_url(),
            params={"set": into.pk, "name": name, "labels": labels},
            files={"zip": default_storage.save(f"uploads/{secrets.token_hex(16)}.zip", file)},
        )
        for name, file in uploads
        if is_zip(name)
    ]
    pictures = [Incoming(name, partial(_read, name, file)) for name, file in uploads if not is_zip(name)]
    return add_files(pictures, into=into, labels=labels), jobs


def _read(name: str, file: UploadedFile[bytes]) -> bytes:
    check_bytes(name, file.size or 0)
    data: bytes = file.read()
    return data


def unpack(run: Run) -> Again | None:
    into = PictureSet.objects.filter(pk=run.params["set"]).first()
    if into is None:
        raise InputError("The set was deleted.")
    saved = run.checkpoint or asdict(Report())
    report = Report(saved["added"], saved["duplicates"], [Refusal(**refusal) for refusal in saved["refused"]])
    with run.job.open_file("zip") as archive:
        files = list(files_in_zip(run.params["name"], archive))
        for batch in prepare_batches(files[len(report) :]):
            checkpoint: dict[str, object] = {}
            with run.commit(checkpoint):
                save_batch(batch, into=into, labels=run.params["labels"], report=report)
                checkpoint |= vars(report) | {"refused": [vars(refusal) for refusal in report.refused]}
            run.progress(len(report), len(files), f"Unpacking: {len(report)} of {len(files)} files")
            if run.should_pause():
                return AGAIN
    run.drop_file("zip")
    with run.finish() as result:
        result |= asdict(report)
    return None

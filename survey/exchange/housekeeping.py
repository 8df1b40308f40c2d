"""Taking imports back: undone by a member, interrupted by a crash, or abandoned at the preview."""

from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from lab.errors import InputError
from lab.members import audit
from lab.members.models import Member
from survey.exchange.models import Import
from survey.responses import delete_participations, participations_of, set_excluded
from survey.studies import delete_study

PREVIEW_LIFE = timedelta(days=1)
SILENCE = timedelta(minutes=5)  # An import that is being stored shows life every second or so.


def superseded_by(upload: Import) -> str:
    """Why a partial response is excluded once a later file has brought more of it."""
    return f"Replaced by a fuller response in import {upload.pk}"


def undo_import(upload: Import, *, by: Member) -> None:
    """Delete the people that it added, and the study if it made one that has nothing else in it. Its mapping stays."""
    if upload.state != Import.State.IMPORTED:
        raise InputError(f"{upload} is not imported, so there is nothing to undo.")
    if upload.study is not None and not upload.study.can_edit(by):
        raise InputError(f"Only those who can edit “{upload.study}” can undo its imports.")
    _take_back(upload, by)
    Import.objects.filter(pk=upload.pk).update(state=Import.State.UNDONE, updated_at=timezone.now())
    audit.record(by, "undid the import of", f"{upload}, with {upload.added} people")
    upload.refresh_from_db()


def roll_back(upload: Import) -> None:
    """Return an import that did not finish to its preview."""
    upload.refresh_from_db()
    _take_back(upload, upload.owner)
    Import.objects.filter(pk=upload.pk).update(state=Import.State.PREVIEW, made_study=False, is_design=False)
    upload.refresh_from_db()


def _take_back(upload: Import, by: Member) -> None:
    if (study := upload.study) is None:
        return
    people = participations_of(study)
    delete_participations(study, people.filter(batch=upload.batch))
    replaced = people.filter(excluded=True, exclusion_reason=superseded_by(upload))
    set_excluded(study, list(replaced.values_list("pk", flat=True)), excluded=False, by=by)
    is_untouched = study.draft_revision == 0 and not study.shares.exists() and study.state == study.State.CLOSED
    if upload.made_study and is_untouched and not people.exists():
        delete_study(study, by=by)


def discard_preview(upload: Import) -> None:
    with transaction.atomic():
        if not Import.objects.filter(pk=upload.pk, state=Import.State.PREVIEW).delete()[0]:
            raise InputError(f"{upload} is past its preview. Undo it instead.")
    if upload.file:
        default_storage.delete(upload.file)


def roll_back_interrupted() -> None:
    for upload in Import.objects.filter(state=Import.State.STORING, updated_at__lt=timezone.now() - SILENCE):
        roll_back(upload)


def forget_old_previews() -> None:
    old = Import.objects.filter(state=Import.State.PREVIEW, updated_at__lt=timezone.now() - PREVIEW_LIFE)
    for upload in old.defer("mapping"):
        discard_preview(upload)

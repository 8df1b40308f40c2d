"""Uploading a file, correcting its mapping, and storing its people."""

import secrets
from itertools import islice
from pathlib import PurePath
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.utils import timezone

from lab.errors import InputError
from lab.members import audit
from lab.members.models import Member
from lab.tables.formats import refuse_size
from survey.definition import Definition
from survey.exchange.housekeeping import discard_preview, roll_back, superseded_by
from survey.exchange.mapping.assignments import Mapping
from survey.exchange.models import Import
from survey.exchange.previews import Preview, preview_import
from survey.models import Origin, Record, Study, Version
from survey.responses import participations_of, repack, set_excluded, store_respondents
from survey.studies import create_imported_study, revise_imported_study

ANSWERS_AT_ONCE = 50_000  # In one transaction, during which participants' saves wait on SQLite.


def upload_file(
    file: "File[Any]",
    *,
    owner: Member,
    study: Study | None = None,
    study_name: str = "",
    encoding: str = "",
    sheet: str = "",
    earlier: Mapping | None = None,
) -> tuple[Import, Preview]:
    """Keep a file for its preview. One that can't be read as responses at all is refused, and not kept."""
    name = "".join(filter(str.isprintable, PurePath(file.name or "responses").name))[:255]
    _require_editor(study, owner)
    refuse_size(name, file.size)
    preview = preview_import(
        file.read(), name, member=owner, study=study, encoding=encoding, sheet=sheet, earlier=earlier
    )
    upload = Import.objects.create(
        owner=owner,
        study=study,
        name=name,
        file=default_storage.save(f"imports/{secrets.token_hex(16)}", file),
        encoding=encoding,
        sheet=sheet,
        study_name=study_name or PurePath(name).stem[:200] or "Imported study",
        mapping=None if earlier is None else preview.mapping.model_dump(),
        source=preview.responses.source,
        respondents=len(preview.responses),
    )
    return upload, preview


def _require_editor(study: Study | None, member: Member) -> None:
    if study is not None and not study.can_edit(member):
        raise InputError(f"Only those who can edit “{study}” can import into it.")


def preview_of(upload: Import, *, earlier: Mapping | None = None) -> Preview:
    """With `earlier`, the upload's own corrections give way to that mapping."""
    if not upload.file:
        raise InputError(f"{upload} is past its preview, and the file is no longer kept. Upload it again.")
    _require_editor(upload.study, upload.owner)
    with default_storage.open(upload.file) as file:
        data = file.read()
    mapping = None if upload.mapping is None or earlier is not None else Mapping.parse(upload.mapping)
    return preview_import(
        data,
        upload.name,
        member=upload.owner,
        study=upload.study,
        encoding=upload.encoding,
        sheet=upload.sheet,
        mapping=mapping,
        earlier=earlier,
    )


def revise_import(
    upload: Import,
    *,
    mapping: Mapping | None = None,
    earlier: Mapping | None = None,
    study_name: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Preview:
    """Change what is given. Another encoding or sheet starts from a fresh proposal, since the titles change."""
    reading = (upload.encoding if encoding is None else encoding, upload.sheet if sheet is None else sheet)
    if reading != (upload.encoding, upload.sheet):
        (upload.encoding, upload.sheet), upload.mapping = reading, None
    elif mapping is not None:
        upload.mapping = mapping.model_dump()
    preview = preview_of(upload, earlier=earlier)
    upload.mapping, upload.study_name = preview.mapping.model_dump(), study_name or upload.study_name
    upload.source, upload.respondents = preview.responses.source, len(preview.responses)
    changed = {
        name: getattr(upload, name) for name in ("encoding", "sheet", "mapping", "study_name", "source", "respondents")
    }
    Import.objects.filter(pk=upload.pk, state=Import.State.PREVIEW).update(updated_at=timezone.now(), **changed)
    return preview


def commit_import(upload: Import, preview: Preview | None = None) -> Preview:
    """Store the file's new people, all or none. Pass the preview if it has only just been made.

    Every cell is checked first. People are then stored in short transactions, so that participants can go on saving;
    if that stops half way, by an error or a crash, they are taken out again.
    """
    row = Import.objects.filter(pk=upload.pk)
    try:
        with transaction.atomic():
            if not row.filter(state=Import.State.PREVIEW).update(state=Import.State.STORING, updated_at=timezone.now()):
                raise InputError(f"{upload} has been imported already.")
    except IntegrityError:
        raise InputError(f"Another file is being imported into “{upload.study}”. Try again when it is done.") from None
    try:
        is_current = (
            upload.study is None or Study.objects.filter(pk=upload.study.pk, revision=upload.study.revision).exists()
        )
        if preview is None or not is_current:
            upload.refresh_from_db()
            preview = preview_of(upload)
        _store(upload, preview)
    except BaseException:
        roll_back(upload)
        raise
    default_storage.delete(upload.file)
    upload.refresh_from_db()
    return preview


def import_file(file: "File[Any]", **options: Any) -> tuple[Import, Preview]:
    """`upload_file` and `commit_import` in one step, which leaves nothing behind if it fails."""
    upload, preview = upload_file(file, **options)
    try:
        return upload, commit_import(upload, preview)
    except BaseException:
        discard_preview(upload)
        raise


def _store(upload: Import, preview: Preview) -> None:
    if not (preview.definition and preview.applied and preview.converted and preview.arrivals):
        others = f" There are {len(preview.problems) - 1} more problems." if preview.problems[1:] else ""
        raise InputError(f"{preview.problems[0].message}{others} Nothing was imported.")
    if preview.guesses:
        raise InputError(
            f"{preview.guesses} columns of {upload} match the study only by their order or by similar words. "
            "Check the proposed mapping, then import with that mapping."
        )
    row = Import.objects.filter(pk=upload.pk)
    with transaction.atomic():
        version = _version(upload, preview.definition)
        row.update(study=version.study, made_study=upload.study is None, is_design=preview.is_design)
    origin = Origin.SIMULATED if preview.applied.simulated else Origin.IMPORTED
    arrivals = preview.arrivals
    continued = list(arrivals.continued)
    replaced = [
        pk
        for start in range(0, len(continued), 500)
        for pk in participations_of(version.study)
        .filter(source_key__in=continued[start : start + 500], excluded=False)
        .values_list("pk", flat=True)
    ]
    people = preview.converted.respondents(arrivals.new, arrivals.keys)
    while chunk := list(islice(people, max(1, ANSWERS_AT_ONCE // len(version.layout.columns)))):
        store_respondents(version, chunk, origin=origin, batch=upload.batch)
        if not row.filter(state=Import.State.STORING).update(updated_at=timezone.now()):
            raise InputError(f"The import of {upload} stalled, and was taken back. Try again.")
    set_excluded(version.study, replaced, excluded=True, by=upload.owner, reason=superseded_by(upload))
    with transaction.atomic():
        mapping = preview.applied.model_dump() | {"other_people": False}  # That was said of this file alone.
        row.update(state=Import.State.IMPORTED, file="", mapping=mapping, added=len(arrivals.new))
        audit.record(upload.owner, "imported", f"{upload}: {len(arrivals.new)} people into {version.study}")


def _version(upload: Import, definition: Definition) -> Version:
    study = upload.study
    if study is None:
        titled = definition if definition.title else definition.changed(title={"en": upload.study_name})
        return create_imported_study(owner=upload.owner, name=upload.study_name, definition=titled)
    earlier = study.current
    if earlier is not None and earlier.definition.dump() == definition.dump():
        return earlier
    version = revise_imported_study(study, definition, by=upload.owner)
    if earlier is not None:  # The new version only adds options and questions, so everyone so far answered it too.
        earlier.participations.update(version=version)
        Record.objects.filter(version=earlier).update(version=version)
        repack(version)
    return version

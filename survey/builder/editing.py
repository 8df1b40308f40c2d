"""Saves edits to a draft, so that two editors' changes combine and any of them can be undone."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict
from datetime import timedelta
from functools import cache

from django.db import transaction
from django.utils import timezone
from pydantic import TypeAdapter, ValidationError

from lab.errors import InputError
from lab.members.models import Member
from survey.builder.documents import Conflict, Document, Path, differences, revert
from survey.builder.models import Edit
from survey.builder.operations import AnyOperation, Operation, Undo
from survey.definition import Definition, explain
from survey.models import Study
from survey.studies import save_draft

EDITS_KEPT = 1000
ONE_SITTING = timedelta(seconds=30)  # Typing in one field with shorter pauses than this is one edit.
FORMS = {
    "key": "Use letters without accents, digits, - and _, and start with a letter or digit.",
    "completion_url": "Give a whole address that starts with https://.",
    "code": "A code has only letters, digits, - and _. Copy the code alone, without the address around it.",
    "parameter": "A parameter's name has only letters, digits, - and _.",
}


def read_operation(data: object) -> Operation:
    """From JSON bytes, or from what they were parsed to."""
    try:
        return _adapter().validate_json(data) if isinstance(data, bytes) else _adapter().validate_python(data)
    except ValidationError as error:
        raise InputError(f"This edit can't be made. {explain(error)}") from None


def edit_draft(study: Study, operation: Operation, *, by: Member) -> Path | None:
    """Applies it to the latest draft. Gives the path of what it made or renamed."""
    if operation.token and (earlier := study.edits.filter(token=operation.token).first()):
        made: Path | None = earlier.made
        return made
    if not isinstance(operation, Undo):
        return _change(study, operation.apply, by=by, token=operation.token)
    edits = study.edits.filter(undone=False)
    edit = (edits.filter(pk=operation.edit) if operation.edit else edits.filter(member=by, is_undo=False)).first()
    if edit is None:
        raise InputError("There is nothing to undo.")
    return _change(
        study, lambda document: revert(document, edit.differences), by=by, token=operation.token, undoes=edit
    )


def replace_draft(study: Study, definition: Definition, *, by: Member, based_on: int | None = None) -> None:
    """`based_on` is the `draft_revision` that the new definition started from."""

    def replace(document: Document) -> None:
        if based_on not in (None, study.draft_revision):
            raise Conflict(f"The draft is now at revision {study.draft_revision}. Read it again and redo your change.")
        document.update(definition.dump())

    _change(study, replace, by=by)


def document_of(study: Study, draft: Definition | None = None) -> Document:
    """What paths lead into: the draft, with the study's name beside its fields."""
    return (draft or study.draft).dump() | {"name": study.name}


@cache
def _adapter() -> TypeAdapter[Operation]:
    return TypeAdapter(AnyOperation)


def _change(
    study: Study,
    apply: Callable[[Document], Path | None],
    *,
    by: Member,
    token: str | None = None,
    undoes: Edit | None = None,
) -> Path | None:
    # The work is done before the database is locked, and done again if someone else has saved meanwhile.
    while True:
        before = document_of(study)
        document = deepcopy(before)
        try:
            made = apply(document)
            name = document.pop("name", None)
            definition = Definition.model_validate(document)
        except ValidationError as error:
            raise InputError(_plainly(error)) from None
        if not isinstance(name, str):
            raise InputError("A study needs a name.")
        name = " ".join(name.split())
        if not (changes := list(differences(before, definition.dump() | {"name": name}))):
            return made
        with transaction.atomic():
            if Study.objects.select_for_update().filter(pk=study.pk, draft_revision=study.draft_revision).exists():
                save_draft(study, definition, name=name)
                edit = Edit(study=study, member=by, token=token or "", made=made, is_undo=bool(undoes))
                edit.changes = [asdict(change) for change in changes]
                _remember(edit, undoes)
                return made
        study.refresh_from_db()


def _remember(edit: Edit, undoes: Edit | None) -> None:
    edits = edit.study.edits
    if undoes:
        edits.filter(pk=undoes.pk).update(undone=True)
    elif (last := edits.first()) and _continues(last, edit):
        edit.changes[0]["old"] = last.changes[0]["old"]
        last.delete()
    edit.save()
    if oldest := edits.values_list("pk", flat=True)[EDITS_KEPT : EDITS_KEPT + 1]:
        edits.filter(pk__lte=oldest[0]).delete()


def _continues(last: Edit, edit: Edit) -> bool:
    """Whether this is more typing in the same field. Cutting a text down is an edit of its own, so it can be undone."""
    if last.member_id != edit.member_id or last.is_undo or timezone.now() - last.at > ONE_SITTING:
        return False
    match last.differences, edit.differences:
        case [earlier], [later] if earlier.path == later.path and isinstance(later.old, str):
            return isinstance(later.new, str) and later.new.startswith(later.old)
    return False


def _plainly(error: ValidationError) -> str:
    problem = error.errors()[0]
    field = str(problem["loc"][-1]) if problem["loc"] else ""
    if problem["type"] == "string_pattern_mismatch":
        return next((advice for ending, advice in FORMS.items() if field.endswith(ending)), explain(error))
    reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "It should")
    return f"{field.replace('_', ' ').capitalize()}: {reason.removesuffix(' after validation')}."

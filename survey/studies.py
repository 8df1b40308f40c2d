"""A study's life: draft, pilot, publish, pause, close, duplicate, share, delete."""

import hashlib
import json
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from lab.errors import InputError
from lab.jobs.actions import start_job
from lab.members import audit
from lab.members.models import Member
from survey.definition import Definition
from survey.faults import find_faults
from survey.jobs import PREPARE_STIMULI
from survey.layout import Layout
from survey.models import Origin, Participation, Share, Showing, Study, Version
from survey.responses import delete_participations, participations_of
from survey.stimuli import plan_showings

MAX_NAME = 200
PIXELS_MADE_ON_DEMAND = 60_000_000  # A study with more has its files made by a job.


def create_study(*, owner: Member, name: str, definition: Definition | None = None) -> Study:
    name = _checked_name(name)
    definition = definition or Definition(title={"en": name})
    return Study.objects.create(owner=owner, name=name, draft_document=definition.dump())


def save_draft(study: Study, definition: Definition, *, name: str | None = None, based_on: int | None = None) -> None:
    """Participants see no change until it is published. `based_on` is the `draft_revision` that was edited."""
    rows = Study.objects.filter(pk=study.pk)
    saved = (rows if based_on is None else rows.filter(draft_revision=based_on)).update(
        name=F("name") if name is None else _checked_name(name),
        draft_document=definition.dump(),
        draft_revision=F("draft_revision") + 1,
        revision=F("revision") + 1,
        updated_at=timezone.now(),
    )
    if not saved:
        raise InputError(
            "The draft was changed elsewhere while you were editing it. Reload, then make your change again."
        )
    study.refresh_from_db()


def pilot(study: Study, *, by: Member) -> Version:
    """Freeze the draft behind the pilot link. Its answers are kept apart."""
    return _freeze(study, by=by, is_pilot=True)


def publish(study: Study, *, by: Member) -> Version:
    """Freeze the draft as the version that new people answer. A first version opens the study; a later one leaves
    it open, paused or closed as it was."""
    return _freeze(study, by=by, is_pilot=False)


def create_imported_study(*, owner: Member, name: str, definition: Definition) -> Version:
    """A closed study for answers collected elsewhere. Its stimuli need no pictures."""
    with transaction.atomic():
        study = create_study(owner=owner, name=name, definition=definition)
        return _freeze(study, by=owner, is_pilot=False, for_participants=False)


def revise_imported_study(study: Study, definition: Definition, *, by: Member) -> Version:
    """A further version, for a file that has grown."""
    with transaction.atomic():
        save_draft(study, definition)
        return _freeze(study, by=by, is_pilot=False, for_participants=False)


def pause(study: Study, *, by: Member) -> None:
    """Nobody new can start. Those who are answering can finish."""
    _move(study, Study.State.PAUSED, by, "paused")


def close(study: Study, *, by: Member | None) -> None:
    """As `pause`, but for good, so that results give their final verdicts."""
    _move(study, Study.State.CLOSED, by, "closed")


def reopen(study: Study, *, by: Member) -> None:
    if study.current and (faults := find_faults(study.current.definition)):
        raise InputError(f"This version can't be shown to participants. {faults[0].message}")
    if study.current and has_planned_n(study.pk, study.current.definition):
        raise InputError("The study has its planned number of people. Raise that number and publish, then reopen it.")
    _move(study, Study.State.OPEN, by, "reopened")
    if study.closes_at and study.closes_at <= timezone.now():
        schedule_closing(study, None)


def schedule_closing(study: Study, when: datetime | None) -> None:
    if when and when <= timezone.now():
        raise InputError("The closing date has already passed. Choose a later one, or close the study now.")
    study.closes_at = when
    study.save(update_fields=["closes_at"])


def close_due_studies() -> None:
    running = Study.objects.filter(state__in=[Study.State.OPEN, Study.State.PAUSED], closes_at__lte=timezone.now())
    for study in running.defer("draft_document"):
        close(study, by=None)


def has_planned_n(study_id: int, definition: Definition) -> bool:
    """Whether the study is to close at its planned N and has that many real people who count, in all its versions."""
    if not (definition.close_at_planned_n and definition.planned_n):
        return False
    complete = participations_of(study_id).filter(origin=Origin.REAL, state=Participation.State.COMPLETE)
    # Complete people hold a place unless excluded. With `in`, SQLite counts them from the index alone.
    return complete.filter(counted__in=[True]).count() >= definition.planned_n


def duplicate(study: Study, *, by: Member) -> Study:
    """A new draft with the same definition, and no answers."""
    return create_study(owner=by, name=f"{study.name[: MAX_NAME - 7]} (copy)", definition=study.draft)


def share(study: Study, member: Member, role: Share.Role | None, *, by: Member) -> None:
    """No role takes their access away."""
    if member.pk == study.owner_id:
        raise InputError(f"{member} owns this study already.")
    if role is None:
        study.shares.filter(member=member).delete()
    else:
        study.shares.update_or_create(member=member, defaults={"role": role})
    audit.record(by, f"shared to {role}" if role else "stopped sharing", f"{study.name}, with {member}")


def delete_study(study: Study, *, by: Member) -> None:
    """With all its answers. Its pictures stay in the library."""
    Study.objects.filter(pk=study.pk).update(current=None, piloted=None)
    people = delete_participations(study, Participation.objects.all())
    with transaction.atomic():
        audit.record(by, "deleted the study", f"{study.name}, with {people} participants")
        study.delete()


def study_link(study: Study, request: HttpRequest | None = None, *, pilot: bool = False, kiosk: bool = False) -> str:
    """The address to give out. For Prolific and SONA, see `recruitment.entry_link`."""
    path = reverse("survey:kiosk" if kiosk else "survey:study", args=[study.pilot_slug if pilot else study.slug])
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL or not request else request.build_absolute_uri(path)


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or "\0" in name:
        raise InputError(f"A study needs a name of 1 to {MAX_NAME} characters.")
    return name


def _move(study: Study, state: Study.State, by: Member | None, action: str) -> None:
    if study.current_id is None:
        raise InputError(f"“{study.name}” is still a draft, so it can't be {action}. Publish it first.")
    with transaction.atomic():
        rows = Study.objects.filter(pk=study.pk).exclude(state=state)
        if rows.update(state=state, revision=F("revision") + 1, updated_at=timezone.now()):
            audit.record(by, action, study.name)
    study.refresh_from_db(fields=["state", "revision", "updated_at"])


def _freeze(study: Study, *, by: Member, is_pilot: bool, for_participants: bool = True) -> Version:
    study.refresh_from_db()
    definition = study.draft
    if faults := find_faults(definition, for_participants=for_participants):
        raise InputError(" ".join(fault.message for fault in faults[:5]))
    document = definition.dump()
    digest = hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()
    showings = plan_showings(Layout(definition))
    with transaction.atomic():
        locked = Study.objects.select_for_update().get(pk=study.pk)
        version = locked.piloted if is_pilot else locked.current
        if version and version.digest == digest:
            return version
        last = locked.versions.filter(is_pilot=is_pilot).aggregate(last=Max("number"))["last"] or 0
        version = locked.versions.create(
            number=last + 1,
            is_pilot=is_pilot,
            document=document,
            digest=digest,
            retention_days=definition.consent.retention_days,
        )
        for showing in showings:
            showing.version = version
        Showing.objects.bulk_create(showings)
        if is_pilot:
            locked.piloted = version
        else:
            locked.current = version
            if locked.state == Study.State.DRAFT:
                locked.state = Study.State.OPEN if for_participants else Study.State.CLOSED
        locked.revision += 1
        locked.updated_at = timezone.now()
        locked.save()
        action = "piloted" if is_pilot else "published" if for_participants else "imported"
        audit.record(by, action, f"{study.name}, {str(version).lower()}")
        if for_participants and sum(s.picture.width * s.picture.height for s in showings) > PIXELS_MADE_ON_DEMAND:
            title = f"Prepare the pictures of {study.name}"
            start_job(PREPARE_STIMULI, owner=by, title=title, params={"version": version.pk}, private=True)
    study.refresh_from_db()
    version.study = study
    return version

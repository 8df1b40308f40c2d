"""Publishing what was checked, and the other steps in a study's life, by name."""

from datetime import datetime

from lab.errors import InputError
from lab.members.models import Member
from survey import studies
from survey.builder.checks import check_draft
from survey.builder.documents import Conflict
from survey.models import Study

STEPS = ("pilot", "publish", "pause", "reopen", "close")


def take_step(study: Study, step: str, *, by: Member, based_on: int | None = None) -> None:
    """`based_on` is the `draft_revision` that the member saw, so that nobody publishes a colleague's half-done edit."""
    if step in ("pilot", "publish"):
        if based_on not in (None, study.draft_revision):
            raise Conflict("The draft has changed since you checked it. Look it over again first.")
        if blocking := [finding.message for finding in check_draft(study, study.draft) if finding.blocking]:
            raise InputError(" ".join(blocking[:5]))
    getattr(studies, step)(study, by=by)


def close_at(study: Study, when: datetime | None) -> None:
    # A date that has passed is what holds such a study closed, so moving it would reopen the study unlogged.
    if study.status == Study.State.CLOSED:
        raise InputError("The study is closed. Reopen it first.")
    studies.schedule_closing(study, when)

"""Saving a participant's screens, and what follows from them: screening, quotas and completion.

This is the busiest path of the site, so its usual statements are plain SQL.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.db import connections
from django.utils import timezone

from survey.balance import locked_tally, release_idle, set_counted
from survey.commits import commit
from survey.layout import Value
from survey.models import Answer, Origin, Participation, Record, Study, layout_of
from survey.reading import read_respondents
from survey.records import pack
from survey.replies import Reply
from survey.responses import rule_exclusion
from survey.sittings import Sitting, forget, unknown_participant
from survey.studies import close, has_planned_n

State = Participation.State
_compact = json.JSONEncoder(separators=(",", ":")).encode


@dataclass(frozen=True)
class Progress:
    position: int  # Of the screen that is to be answered next.
    outcome: str  # Empty while there is one; then the participation's state.
    ahead: int | None = None  # The position of a screen that was not stored, because an earlier one is missing.


def save(sitting: Sitting, replies: Sequence[Reply]) -> Progress:
    """Store the screens that come next on the person's path, durably. The first answer to a screen stands."""
    progress = commit(partial(_save, sitting, replies))
    if progress is None or progress.outcome:
        forget(sitting)
    if progress is None:
        raise unknown_participant()
    return progress


def given_values(sitting: Sitting) -> dict[str, Value]:
    rows = Answer.objects.filter(participation=sitting.id).values_list("given", flat=True)
    return {key: value for given in rows for key, value in given.items()}


def _save(sitting: Sitting, replies: Sequence[Reply]) -> Progress | None:
    plan, connection, now = sitting.plan, connections["default"], timezone.now()
    known: list[dict[str, Value]] = []

    def values() -> dict[str, Value]:
        known[:] = known or [given_values(sitting)]
        return known[0]

    with connection.cursor() as cursor:
        lock = " FOR UPDATE" if connection.features.has_select_for_update else ""
        cursor.execute(
            f"SELECT state, position, counted FROM survey_participation WHERE id = %s AND token = %s{lock}",
            [sitting.id, sitting.token],
        )
        if (row := cursor.fetchone()) is None:
            return None
        before, first, counted = row
        state, position, ahead = before, first, None
        late = state == State.ACTIVE and _is_late(sitting)
        for reply in replies:
            if state not in (State.ACTIVE, State.COMPLETE) or reply.position < position:
                continue
            if reply.position > position:
                ahead = reply.position
                break
            screen = plan.steps[position].screen
            cursor.execute(
                "INSERT INTO survey_answer (participation_id, position, given, times) VALUES (%s, %s, %s, %s)",
                [sitting.id, position, _compact(reply.values), _compact([[screen.key, reply.ms]])],
            )
            for earlier in known:
                earlier |= reply.values
            if screen.key in plan.layout.gates:
                state = _pass_gate(sitting, reply.values) or state
            position = plan.next_position(position + 1, values)
        moved = position > first or position == len(plan.steps)
        if state == State.ACTIVE and moved and not plan.requires_more(position, values):
            state = State.COMPLETE
        if state == State.ACTIVE and late:  # What they had answered by then is kept.
            state = State.TIMED_OUT
        if position > first or state != before:
            cursor.execute(
                "UPDATE survey_participation SET position = %s, screen = %s, seen_at = %s WHERE id = %s",
                [position, plan.screen_at(position), connection.ops.adapt_datetimefield_value(now), sitting.id],
            )
            if state != State.ACTIVE or not counted:
                _settle(sitting, state)
    going_on = state in (State.ACTIVE, State.COMPLETE) and position < len(plan.steps)
    return Progress(position, "" if going_on else str(state), ahead)


def _is_late(sitting: Sitting) -> bool:
    if hours := sitting.plan.layout.definition.resume_hours:
        return Participation.objects.filter(pk=sitting.id, seen_at__lt=timezone.now() - timedelta(hours=hours)).exists()
    return False


def _row(sitting: Sitting) -> Participation:
    person = Participation.objects.raw("SELECT * FROM survey_participation WHERE id = %s", [sitting.id])[0]
    person.version = sitting.version
    return person


def _pass_gate(sitting: Sitting, values: dict[str, Value]) -> State | None:
    """The state in which these answers turn the person away, if they do. Otherwise they take their quotas' places."""
    layout = sitting.plan.layout
    if any(layout.passes(rule, values) for rule in layout.definition.screen_out):
        return State.SCREENED_OUT
    if not (quotas := [quota for quota in layout.definition.quotas if layout.passes(quota.rule, values)]):
        return None
    with locked_tally(sitting.version.study_id, sitting.origin) as counts:
        release_idle(counts, sitting.version, sitting.origin)
        if any(counts[f"quota {quota.key}"] >= quota.limit for quota in quotas):
            return State.OVER_QUOTA
        person = _row(sitting)
        set_counted(counts, [person], False)
        person.quotas += [quota.key for quota in quotas]
        person.save(update_fields=["quotas"])
        set_counted(counts, [person], True)
    return None


def _settle(sitting: Sitting, state: str) -> None:
    """Bring the person's record and their places in the tally into line with their state."""
    person, version = _row(sitting), sitting.version
    had_record = person.state == State.COMPLETE
    person.state = state
    if state != State.ACTIVE:
        person.finished_at = person.finished_at or timezone.now()
    if state == State.COMPLETE:
        rows, traces = pack(version.layout, read_respondents([person]))
        packed = {"data": rows.tobytes(), "trace": traces.tobytes()}
        if had_record:  # They have gone on to optional questions.
            Record.objects.filter(participation=person).update(**packed)
        else:
            Record.objects.create(participation=person, version=version, origin=person.origin, **packed)
        person.flags = int(rows["flags"][0])
        if not person.decided_by_hand:
            person.exclusion_reason = rule_exclusion(version.definition, person.flags)
            person.excluded = bool(person.exclusion_reason)
    elif had_record:
        Record.objects.filter(participation=person).delete()
    person.save(update_fields=["state", "finished_at", "flags", "excluded", "exclusion_reason"])
    counts_now = state == State.ACTIVE or (state == State.COMPLETE and not person.excluded)
    if counts_now != person.counted:
        with locked_tally(version.study_id, person.origin) as counts:
            set_counted(counts, [person], counts_now)
    if had_record or state == State.COMPLETE:
        Study.objects.filter(pk=version.study_id).touch(retraction=had_record)
    if state == State.COMPLETE and not had_record and person.origin == Origin.REAL:
        digest = Study.objects.filter(pk=version.study_id).values_list("current__digest", flat=True)[0]
        if digest and has_planned_n(version.study_id, layout_of(digest).definition):
            close(Study.objects.get(pk=version.study_id), by=None)

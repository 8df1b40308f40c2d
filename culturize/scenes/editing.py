"""Correcting a room: adding, changing and rejecting its objects, and having it drawn again."""

from typing import Any

from django.db import transaction
from django.db.models import F

from culturize.engine.rooms.regions import Box, Click, Hint
from culturize.scenes.jobs import DRAW, TRACE, WARM_UP
from culturize.scenes.models import Piece, Room
from lab.errors import InputError
from lab.jobs.actions import delete_job, start_job
from lab.jobs.models import Job
from lab.members.models import Member

MOST_PIECES = 100
MOST_CLICKS = 40


def hint_of(piece: Piece) -> Hint:
    return Hint(Box(*piece.box) if piece.box else None, tuple(Click(x, y, bool(on)) for x, y, on in piece.clicks))


@transaction.atomic
def save_piece(piece: Piece, changes: dict[str, Any], *, by: Member) -> Piece:
    """Adds or changes an object. A new box or new clicks send its outline to be traced."""
    room = piece.room
    Room.objects.filter(pk=room.pk).update(revision=F("revision") + 1)  # First, to lock the room.
    if not room.searched:
        raise InputError(f"{room} is still being prepared. Try again when its job has reached it.")
    if piece.pk:
        piece.refresh_from_db()
    elif room.pieces.count() >= MOST_PIECES:
        raise InputError(f"A room takes {MOST_PIECES} outlines. Correct one that it has.")
    for field, value in changes.items():
        setattr(piece, field, value)
    classes = list(room.batch.rules.values_list("object_class", flat=True))
    if piece.object_class not in ("", *classes):
        raise InputError(f"These rooms have translators only for: {', '.join(classes)}.")
    hint = hint_of(piece).fitted(room.picture.width, room.picture.height)
    piece.box = hint.box
    piece.save()
    if changes.keys() & {"box", "clicks"}:
        if piece.job:
            delete_job(piece.job)  # Which also shuts out an older click that is still being traced.
        params = {"batch": room.batch_id, "piece": piece.pk}
        piece.job = start_job(TRACE, owner=by, title=f"Outline an object in {room}", params=params)
        piece.save(update_fields=["job"])
    return piece


@transaction.atomic
def redraw(room: Room, *, by: Member) -> Job:
    """A job that is under way draws again by itself if the room has changed meanwhile."""
    room = Room.objects.select_for_update().get(pk=room.pk)
    if not (room.job and room.job.is_active):
        params, link = {"batch": room.batch_id, "room": room.pk}, room.get_absolute_url()
        room.job = start_job(DRAW, owner=by, title=f"Draw {room} again", params=params, link=link)
        room.save(update_fields=["job"])
    return room.job


@transaction.atomic
def warm_up(room: Room, *, by: Member | None) -> None:
    """Has the interactive worker load the segmenter and this room now, so that the first click need not wait."""
    earlier = Job.objects.filter(kind=WARM_UP.name)
    earlier.exclude(state=Job.State.RUNNING).delete()
    start_job(WARM_UP, owner=by, title=f"Get ready for clicks in {room}", params={"picture": room.picture_id})

"""The log of what each robot was sent, showed and did, and its export."""

from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone

from lab.errors import InputError
from lab.members import audit
from lab.members.models import Member
from robotadmin.credentials import Caller
from robotadmin.models import SEEN_INTERVAL, Event, Person, Robot
from robotadmin.state import State

if TYPE_CHECKING:
    from lab.tables.writing import Cell

SCENE_COLUMNS = (
    "sequence", "step", "caption", "language", "picture", "picture_culture", "fallback", "left", "right",
    "distance_m", "distance_source", "controller_version", "rate_percent", "volume_percent",
)  # fmt: skip
_CHUNK = 2000


def note_call(caller: Caller) -> None:
    now, seen = timezone.now(), caller.robot.last_seen
    if not caller.simulated and (seen is None or now - seen > SEEN_INTERVAL):
        Robot.objects.filter(pk=caller.robot.pk).update(last_seen=now)


def note_sent(caller: Caller, state: State) -> None:
    """Logs a state the first time that the robot or its tablet fetches it."""
    if state.revision not in _sent(caller).values_list("revision", flat=True)[:1]:
        record(caller, state, Event.Kind.SENT)


def record(caller: Caller, state: State, kind: Event.Kind, detail: str = "") -> None:
    Event.objects.create(
        robot=caller.robot,
        robot_name=state.robot,
        person_id=state.person.id if state.person else None,
        kind=kind,
        simulated=caller.simulated,
        revision=state.revision,
        scene=_scene(state),
        detail=detail,
    )


def record_report(caller: Caller, *, kind: str, revision: str, detail: str = "", seconds_ago: float = 0) -> None:
    """Logs what a robot says that it did, beside the state that it was following then."""
    event = _sent(caller).filter(revision=revision).first()
    if event is None:
        raise InputError(f"This robot was never sent the revision “{revision}”. Give the one from its state.")
    event.pk, event.kind, event.detail = None, kind, detail
    event.at = timezone.now() - timedelta(seconds=seconds_ago)
    event.save(force_insert=True)


def _sent(caller: Caller) -> QuerySet[Event]:
    return Event.objects.filter(robot=caller.robot, simulated=caller.simulated, kind=Event.Kind.SENT)


def _scene(state: State) -> dict[str, Any]:
    manners = state.manners
    scene: dict[str, Any] = {
        "caption": state.caption,
        "language": state.language,
        "distance_m": round(manners.distance_cm / 100, 3),
        "distance_source": manners.source,
        "controller_version": manners.version_id,
        "rate_percent": round(manners.rate_percent),
        "volume_percent": round(manners.volume_percent),
    }
    if state.step:
        scene |= {"sequence": state.step.sequence, "step": state.step.number}
    if picture := state.picture:
        scene |= {"picture": picture.sha256, "picture_culture": picture.culture, "fallback": picture.fallback}
    if state.choice:
        for side, option in zip(("left", "right"), state.choice.options, strict=True):
            scene[side] = option.get("culture") or f"{option['distance_cm']:.0f} cm"
    return scene


def select_events(*, robot: Robot | None = None, person: Person | None = None, simulated: bool) -> QuerySet[Event]:
    """The real log or the simulator's, which are never mixed."""
    chosen = {name: row for name, row in (("robot", robot), ("person", person)) if row}
    return Event.objects.filter(simulated=simulated, **chosen)


def export(events: QuerySet[Event], *, by: Member) -> StreamingHttpResponse:
    from lab.tables.writing import csv_chunks

    audit.record(by, "exported", "the robots' log")
    headers = {"Content-Disposition": "attachment; filename=robot-log.csv"}
    return StreamingHttpResponse(csv_chunks(_rows(events)), content_type="text/csv; charset=utf-8", headers=headers)


def _rows(events: QuerySet[Event]) -> Iterator[list["Cell"]]:
    """Oldest first, with each person's code and never their name. Read in chunks, so that no save waits for it."""
    yield ["time_utc", "robot", "code", "event", "detail", "simulated", *SCENE_COLUMNS]
    fields = ("pk", "at", "robot_name", "person__code", "kind", "detail", "simulated", "scene")
    last = 0
    while chunk := list(events.filter(pk__gt=last).order_by("pk").values_list(*fields)[:_CHUNK]):
        for _, at, *cells, scene in chunk:
            yield [f"{at:%Y-%m-%d %H:%M:%S.%f}"[:-3], *cells, *map(scene.get, SCENE_COLUMNS)]
        last = chunk[-1][0]

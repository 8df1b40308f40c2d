"""Registering robots, and changing whom they serve and what they show."""

from collections.abc import Iterable

from django.db import transaction

from lab.errors import InputError
from lab.members import audit
from lab.members.models import Member
from robotadmin import choosing, log
from robotadmin.credentials import Caller, issue_key
from robotadmin.models import Event, Person, Robot, Sequence, Step
from robotadmin.state import state_of

BUTTONS = ("previous", "next", "left", "right")


def register_robot(name: str, *, by: Member | None) -> tuple[Robot, str]:
    with transaction.atomic():
        robot = Robot.objects.create(name=name)
        return robot, issue_key(robot, by=by)


def configure_robot(robot: Robot, *, name: str, may_move: bool, people: Iterable[Person], by: Member | None) -> None:
    with transaction.atomic():
        if may_move and not Robot.objects.filter(pk=robot.pk, may_move=True).exists():
            audit.record(by, "allowed movement of the robot", name)
        robot.name, robot.may_move = name, may_move
        robot.save(update_fields=["name", "may_move"])
        robot.people.set(people)
        Robot.objects.filter(pk=robot.pk).exclude(person__in=robot.people.all()).update(person=None, choosing=None)
    robot.refresh_from_db()


def delete_robot(robot: Robot, *, by: Member) -> None:
    """Its lines stay in the log."""
    with transaction.atomic():
        audit.record(by, "deleted the robot", robot)
        robot.delete()


def direct_robot(robot: Robot, *, person_id: int | None, sequence_id: int | None = None, ask: str = "") -> None:
    """Has it serve one of its people, or nobody, and start a sequence, or ask for a preference, or rest."""
    with transaction.atomic():
        person = robot.people.filter(pk=person_id).first() if person_id is not None else None
        if person_id is not None and person is None:
            raise InputError(f"That person is not assigned to {robot}. An admin can assign them on its page.")
        if ask and person is None:
            raise InputError("Only a person can be asked for a preference. Choose whom the robot serves.")
        step = Step.objects.filter(sequence=sequence_id, number=1).first() if sequence_id is not None else None
        if sequence_id is not None and step is None:
            known = Sequence.objects.filter(pk=sequence_id).exists()
            raise InputError("That sequence has no steps yet. Add one." if known else "There is no such sequence.")
        robot.person, robot.step = person, step
        robot.choosing = choosing.start_round(ask, person) if ask and person else None
        robot.save(update_fields=["person", "step", "choosing"])


def tap(caller: Caller, button: str, revision: str) -> Robot:
    """Presses a button of the screen with that revision. A repeat or a late one changes nothing."""
    with transaction.atomic():
        robot = Robot.objects.select_for_update().get(pk=caller.robot.pk)
        state = state_of(robot)
        if state.revision != revision:
            return robot
        if button in ("left", "right") and robot.choosing and robot.person:
            robot.choosing, note = choosing.pick(robot.choosing, ("left", "right").index(button), robot.person)
            robot.person.refresh_from_db()
            log.record(caller, state, Event.Kind.CHOSE, note)
        elif button in ("previous", "next") and state.step and robot.step:
            number = state.step.number + 1 if button == "next" else max(state.step.number - 1, 1)
            robot.step = Step.objects.filter(sequence=robot.step.sequence_id, number=number).first()
            log.record(caller, state, Event.Kind.TAPPED, button)
        else:
            raise InputError(f"This screen has no “{button}” button.")
        robot.save(update_fields=["step", "choosing"])
    return robot

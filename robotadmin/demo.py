"""The demo's robot, to be tried in the simulator. Its people are samples."""

from lab.members.models import Member
from robotadmin.models import Person, Robot
from robotadmin.mopping import create_mopping
from robotadmin.robots import configure_robot, direct_robot


def create_demo_robot(owner: Member | None = None) -> Robot:
    """Some variants are left out, to show the fallback. It has no key, so only the simulator can act as it."""
    sequence = create_mopping([(1, "chinese"), (3, "chinese"), (5, "chinese"), (1, "greek"), (3, "greek")])
    people = Person.objects.bulk_create(
        [
            Person(name="Sample person A", culture="Chinese", scores={"individualism": 25}),
            Person(name="Sample person B", language="it", culture="Greek", stated_distance_cm=110),
        ]
    )
    robot = Robot.objects.create(name="Simulated robot")
    configure_robot(robot, name=robot.name, may_move=False, people=people, by=owner)
    direct_robot(robot, person_id=people[0].pk, sequence_id=sequence.pk)
    return robot

from types import SimpleNamespace

import pytest
from django.test import Client

from robotadmin.models import Person, Sequence
from robotadmin.robots import direct_robot, register_robot
from robotadmin.sequences import add_step, set_variant


@pytest.fixture
def lab(admin, make_picture):
    """A robot that shows a Chinese-speaking person the first of two steps. Only that step has a variant."""
    sequence = Sequence.objects.create(name="Mopping")
    first = add_step(sequence, caption="Take a bucket", translations={"zh": "拿一个水桶"}, picture=make_picture())
    second = add_step(sequence, caption="Take a mop", picture=make_picture())
    variant = set_variant(first, "Chinese", make_picture())
    person = Person.objects.create(name="Sample", language="zh-Hans", culture=" chinese", scores={"individualism": 67})
    robot, key = register_robot("Pepper", by=admin)
    robot.people.add(person)
    direct_robot(robot, person_id=person.pk, sequence_id=sequence.pk)
    client = Client(headers={"Authorization": f"Bearer {key}"})

    def state():
        return client.get("/robot/state").json()

    def post(path, **body):
        return client.post(f"/robot/{path}", body, "application/json")

    def tap(button):
        return post("taps", button=button, revision=state()["revision"]).json()

    return SimpleNamespace(**locals())

"""Who is calling: a robot with its key, its tablet, or the simulator.

A tablet's token is signed with the robot's key, so revoking or replacing the key ends it too.
"""

import re
import time
from dataclasses import dataclass
from typing import Literal

from django.utils.crypto import constant_time_compare, salted_hmac

from lab.members import audit, keys
from lab.members.models import Member
from robotadmin.models import Robot

SIMULATOR_SECONDS = 12 * 3600
_TOKEN = re.compile(r"([0-9]{1,15})\.([0-9]{1,12})\.[0-9a-f]{32}")


@dataclass(frozen=True)
class Caller:
    robot: Robot
    role: Literal["robot", "tablet", "simulator"]
    #: The token that goes into addresses for this caller. The key itself never does.
    token: str

    @property
    def simulated(self) -> bool:
        return self.role == "simulator"


def issue_key(robot: Robot, *, by: Member | None) -> str:
    """Replaces the robot's key, and returns the new one, which cannot be read again."""
    key = keys.new_key()
    robot.key_digest = keys.digest(key)
    robot.save(update_fields=["key_digest"])
    audit.record(by, "made a key for the robot", robot)
    return key


def revoke_key(robot: Robot, *, by: Member) -> None:
    robot.key_digest = None
    robot.save(update_fields=["key_digest"])
    audit.record(by, "revoked the key of the robot", robot)


def tablet_token(robot: Robot) -> str:
    return _token(robot, 0)


def simulator_token(robot: Robot) -> str:
    return _token(robot, int(time.time()) + SIMULATOR_SECONDS)


def _token(robot: Robot, expiry: int) -> str:
    claim = f"{robot.pk}.{expiry}"
    return f"{claim}.{salted_hmac('robot tablet', f'{claim}.{robot.key_digest}', algorithm='sha256').hexdigest()[:32]}"


def identify(secret: str) -> Caller | None:
    robots = Robot.objects.select_related("person").order_by()
    if not (match := _TOKEN.fullmatch(secret)):
        return next((Caller(r, "robot", tablet_token(r)) for r in robots.filter(key_digest=keys.digest(secret))), None)
    expiry = int(match[2])
    for robot in robots.filter(pk=match[1]):
        current = expiry > time.time() if expiry else robot.key_digest is not None
        if current and constant_time_compare(secret, _token(robot, expiry)):
            return Caller(robot, "simulator" if expiry else "tablet", secret)
    return None

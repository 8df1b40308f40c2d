"""What a robot should be showing and doing now. It is worked out at every poll, so it cannot go stale."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lab.pictures.models import Picture
from robotadmin.choosing import current_pair
from robotadmin.manners import Guide, Manners
from robotadmin.models import ORIGINAL, Person, Robot, Step, culture_key
from robotadmin.phrases import PROMPTS

# A step gives one row for each of its variants.
_STEP_FIELDS = (
    "sequence__name", "sequence__language", "sequence__length", "number", "caption", "translations",
    "picture__sha256", "picture__culture", "variants__culture", "variants__approved", "variants__picture__sha256",
)  # fmt: skip


@dataclass(frozen=True)
class Shown:
    sha256: str
    culture: str
    #: Whether the original stands in for a variant that is missing or not approved.
    fallback: bool

    @property
    def thumbnail_url(self) -> str:
        return Picture(sha256=self.sha256).thumbnail_url


@dataclass(frozen=True)
class Place:
    sequence: str
    number: int
    count: int


@dataclass(frozen=True)
class Choice:
    kind: str
    number: int
    count: int
    options: list[dict[str, Any]]


@dataclass(frozen=True)
class Served:
    id: int
    name: str


@dataclass(frozen=True)
class State:
    robot: str
    person: Served | None
    manners: Manners
    may_move: bool
    caption: str = ""
    #: Of the caption, which is not the person's where no translation exists.
    language: str = "en"
    picture: Shown | None = None
    step: Place | None = None
    choice: Choice | None = None

    @cached_property
    def revision(self) -> str:
        return hashlib.blake2s(repr(self).encode(), digest_size=8).hexdigest()


def states_of(robots: Sequence[Robot]) -> list[State]:
    """For robots fetched with their person. It takes two queries, however many there are."""
    guide = Guide()
    steps: dict[int, list[tuple[Any, ...]]] = {}
    if showing := [robot.step_id for robot in robots if robot.step_id and not robot.choosing]:
        for pk, *row in Step.objects.filter(pk__in=showing).order_by().values_list("pk", *_STEP_FIELDS):
            steps.setdefault(pk, []).append(tuple(row))
    return [_state(robot, guide, steps.get(robot.step_id or 0, [])) for robot in robots]


def state_of(robot: Robot) -> State:
    return states_of([robot])[0]


def _state(robot: Robot, guide: Guide, step_rows: list[tuple[Any, ...]]) -> State:
    person = robot.person
    language = person.language if person else "en"
    showing: dict[str, Any] = {"language": language}
    if person and robot.choosing:
        kind, number = robot.choosing["kind"], len(robot.choosing["picks"]) + 1
        showing = _in_language(PROMPTS[kind], language, "en")
        showing["choice"] = Choice(kind, number, robot.choosing["count"], current_pair(robot.choosing))
    elif step_rows:
        showing = _step(step_rows, person)
    served = Served(person.pk, person.name) if person else None
    return State(robot.name, served, guide.manners(person), robot.may_move and bool(person), **showing)


def _in_language(captions: dict[str, str], wanted: str, otherwise: str) -> dict[str, Any]:
    language = next(code for code in (wanted, wanted.partition("-")[0], otherwise) if code in captions)
    return {"caption": captions[language], "language": language}


def _step(rows: list[tuple[Any, ...]], person: Person | None) -> dict[str, Any]:
    wanted = person.wanted_culture if person else ORIGINAL
    sequence, language, count, number, caption, translations, original, own_culture = rows[0][:8]
    variant = next((sha256 for *_, culture, approved, sha256 in rows if culture == wanted and approved), None)
    picture = None
    if variant:
        picture = Shown(variant, wanted, fallback=False)
    elif original:
        picture = Shown(original, ORIGINAL, fallback=wanted not in (ORIGINAL, culture_key(own_culture)))
    words = _in_language({language: caption} | translations, person.language if person else language, language)
    return {**words, "picture": picture, "step": Place(sequence, number, count)}

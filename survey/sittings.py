"""A participant's sitting: starting it, and finding it again by its token."""

import re
import secrets
from copy import copy
from dataclasses import dataclass
from functools import lru_cache, partial

from django.utils import timezone

from survey.balance import locked_tally, release_idle
from survey.commits import commit
from survey.limits import Refusal
from survey.models import Origin, Participation, RecruitmentId, Study, Version
from survey.plans import Plan, make_plan
from survey.recruitment import Recruit

TOKEN = re.compile(r"[0-9a-f]{32,64}")
STEPS_IN_MEMORY = 200_000  # Of the plans of people who are answering; some tens of megabytes.


@dataclass(frozen=True)
class Sitting:
    """What never changes about a participation."""

    id: int
    token: str
    version: Version
    origin: str
    language: str
    plan: Plan


_recent: dict[str, Sitting] = {}


def version_behind(slug: str) -> Version:
    """What a new person who opens this link would answer, with its study."""
    columns = (
        "id, name, slug, state, closes_at, current_id, piloted_id"  # Building this query costs more than running it.
    )
    for study in Study.objects.raw(
        f"SELECT {columns} FROM survey_study WHERE slug = %s OR pilot_slug = %s", [slug] * 2
    ):
        if pk := study.current_id if slug == study.slug else study.piloted_id:
            version = copy(_version(slug, pk))
            version.study = study
            return version
    raise Refusal(404, "no_study", "No study has this address. Check the link that you were given.")


@lru_cache(maxsize=1024)
def _version(slug: str, pk: int) -> Version:
    """A version never changes. The slug keeps two databases' versions of one id apart."""
    return Version.objects.get(pk=pk)


def admits(version: Version) -> str:
    """Gives "open", or why nobody new may start. A pilot ends only when the study is closed."""
    status = version.study.status
    return "open" if version.is_pilot and status != Study.State.CLOSED else str(status)


def start(version: Version, token: str, *, language: str, recruit: Recruit | None) -> tuple[Sitting, bool]:
    """Begin, now that the person has consented. Gives the sitting, and whether it is new.

    The browser makes the token, so a repeated request finds the same sitting. So does a second visit under the same
    recruitment id, and then the sitting has its earlier token.
    """
    outcome = commit(partial(_start, version, checked_token(token), language, recruit))
    if isinstance(outcome, Refusal):
        raise outcome
    return _remember(outcome[0]), outcome[1]


def checked_token(token: object) -> str:
    if not isinstance(token, str) or not TOKEN.fullmatch(token):
        raise Refusal(400, "invalid", "The token must be 32 to 64 random hexadecimal digits, in lower case.")
    return token


def find_sitting(token: object) -> Sitting:
    """May be from memory, and so find someone who has since withdrawn: every write checks the row itself."""
    if sitting := _recent.get(token := checked_token(token)):
        return sitting
    for person in Participation.objects.filter(token=token).select_related("version").defer("version__document"):
        return _remember(_sitting(person))
    raise unknown_participant()


def forget(sitting: Sitting) -> None:
    _recent.pop(sitting.token, None)


def unknown_participant() -> Refusal:
    return Refusal(404, "unknown", "Nothing is stored under this token. It was never used, or it was withdrawn.")


def _remember(sitting: Sitting) -> Sitting:
    if len(_recent) * max(len(sitting.plan.steps), 40) > STEPS_IN_MEMORY:
        _recent.clear()
    _recent[sitting.token] = sitting
    return sitting


def _sitting(person: Participation) -> Sitting:
    plan = Plan.load(person.version.layout, person.plan)
    return Sitting(person.pk, person.token or "", person.version, person.origin, person.language, plan)


def _start(version: Version, token: str, language: str, recruit: Recruit | None) -> tuple[Sitting, bool] | Refusal:
    origin = Origin.PILOT if version.is_pilot else Origin.REAL
    with locked_tally(version.study_id, origin) as counts:
        earlier = list(Participation.objects.raw("SELECT * FROM survey_participation WHERE token = %s", [token]))
        if recruit and not earlier:
            same = {"recruitment_id__study": version.study_id, "recruitment_id__identifier": recruit.identifier}
            earlier = list(Participation.objects.filter(**same))
        if earlier:
            return _sitting(earlier[0]), False
        if (status := admits(version)) != "open":
            return Refusal(403, status, f"This study is {status}, so nobody new can start.")
        release_idle(counts, version, origin)
        plan = make_plan(version.layout, secrets.randbits(53), counts)
        if plan is None:
            return Refusal(403, "full", "This study has all the people it needs for now.")
        counts.update(plan.places())
        position, now = plan.next_position(0, dict), timezone.now()
        person = Participation.objects.create(
            version=version,
            origin=origin,
            token=token,
            plan=plan.dump(),
            condition=plan.condition,
            language=language,
            position=position,
            screen=plan.screen_at(position),
            counted=True,
            consented_at=now,
            started_at=now,
        )
        if recruit:
            RecruitmentId.objects.create(
                study_id=version.study_id,
                participation=person,
                platform=version.definition.recruitment.platform,
                identifier=recruit.identifier,
                details=recruit.details,
            )
    return Sitting(person.pk, token, version, origin, language, plan), True

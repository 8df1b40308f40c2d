"""How a robot behaves towards one person: what they stated, else the active controller's answer, else a constant."""

from dataclasses import dataclass
from typing import Any, Literal

from django.db import transaction

from analysis.distances.models import Version, load_controller, load_scores
from lab.errors import InputError
from lab.members import audit
from lab.members.models import Member
from robotadmin.models import FARTHEST_CM, NEAREST_CM, USUAL_CM, Person, Policy

USUAL_SPEECH = {"speech rate": 100.0, "volume": 70.0}


@dataclass(frozen=True)
class Manners:
    distance_cm: float
    source: Literal["stated", "controller", "constant"]
    reason: str
    rate_percent: float
    volume_percent: float
    version_id: int | None


def current_policy() -> Policy:
    return Policy.objects.select_related("version__controller").defer("version__document").first() or Policy(pk=1)


def set_policy(*, constant_cm: float, version: Version | None, by: Member | None) -> Policy:
    policy = Policy(pk=1, constant_cm=constant_cm, version=version)
    with transaction.atomic():
        policy.save()
        audit.record(by, "set robots to use", version or f"a constant {constant_cm:g} cm")
    return policy


class Guide:
    """The policy as it stands now, ready to answer for any number of people."""

    def __init__(self) -> None:
        # One narrow query, since every poll of every robot makes it.
        fields = ("constant_cm", "version_id", "version__created_at", "version__table_id", "version__table__created_at")
        row: tuple[Any, ...] = next(iter(Policy.objects.values_list(*fields)), (USUAL_CM, None, None, None, None))
        self.constant_cm, self.version_id, fitted_at, table_id, uploaded_at = row
        self.controller = load_controller(self.version_id, fitted_at) if self.version_id else None
        self.table = load_scores(table_id, uploaded_at) if table_id else None

    def manners(self, person: Person | None) -> Manners:
        answers, reasons = self._ask(person) if person else ({}, ["Nobody is being served."])
        source: Literal["stated", "controller", "constant"]
        if person and person.stated_distance_cm is not None:
            distance, source, reasons[:1] = person.stated_distance_cm, "stated", ["Their own stated distance."]
        elif "distance" in answers:
            distance, source = answers["distance"], "controller"
        else:
            distance, source = self.constant_cm, "constant"
        safe = min(max(distance, NEAREST_CM), FARTHEST_CM)
        if safe != distance:
            reasons.append(f"It is {distance:.0f} cm, which is held to the safe range.")
        speech = USUAL_SPEECH | answers
        return Manners(safe, source, " ".join(reasons), speech["speech rate"], speech["volume"], self.version_id)

    def _ask(self, person: Person) -> tuple[dict[str, float], list[str]]:
        """The controller's answers, and reasons: first for the distance, then for any speech setting left as usual."""
        if self.controller is None:
            return {}, ["No controller is active."]
        scores, unknown_place = person.scores, ""
        if person.country and not self.table:
            unknown_place = " The active version has no table of countries."
        elif person.country and self.table:
            try:
                scores = self.table.of(person.country) | person.scores
            except InputError as error:
                unknown_place = f" {error}"
        answers, reasons = {}, []
        for behaviour in dict.fromkeys(["distance", *self.controller.maps]):
            try:
                answers[behaviour] = self.controller.evaluate(scores, behaviour)
            except InputError as error:
                reasons.append(f"The controller gives no {behaviour}. {error}{unknown_place}")
            else:
                if behaviour == "distance":
                    reasons.append("From the active controller.")
        return answers, reasons

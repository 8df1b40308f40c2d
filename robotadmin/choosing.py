"""A person sets their own preference on the tablet, by choosing within a few pairs.

A round is kept on the robot as {"kind", "count", "pairs", "picks"}. An option is {"culture", "picture"} or
{"distance_cm"}, and a pick is the option chosen.
"""

import random
from collections import Counter
from itertools import combinations
from typing import Any

from lab.errors import InputError
from robotadmin.models import ORIGINAL, Person, Variant

Round = dict[str, Any]

_MOST_CULTURES = 3  # With the original, that makes six pairs.
_MIDDLE_CM, _RANGE_CM, _HALVINGS = 82.5, 75, 3  # The literature's 45 to 120 cm, narrowed to 9 cm.


def start_round(kind: str, person: Person) -> Round:
    pairs = _picture_pairs(person) if kind == "pictures" else [_distance_pair(_MIDDLE_CM, 0)]
    return {"kind": kind, "count": len(pairs) if kind == "pictures" else _HALVINGS, "pairs": pairs, "picks": []}


def current_pair(round_: Round) -> list[dict[str, Any]]:
    return list(round_["pairs"][len(round_["picks"])])


def pick(round_: Round, side: int, person: Person) -> tuple[Round | None, str]:
    """The round after this pick, or None once it is over and the preference is saved; and a note for the log."""
    chosen = current_pair(round_)[side]
    picks = [*round_["picks"], chosen]
    note = chosen.get("culture") or f"{chosen['distance_cm']:.0f} cm"
    if len(picks) < round_["count"]:
        more = [_distance_pair(chosen["distance_cm"], len(picks))] if round_["kind"] == "distance" else []
        return {**round_, "pairs": round_["pairs"] + more, "picks": picks}, note
    them = Person.objects.filter(pk=person.pk)
    if round_["kind"] == "distance":
        them.update(stated_distance_cm=round(chosen["distance_cm"]))
        return None, f"{note}; saved as their own distance (a proxy, chosen on a screen)"
    (winner, wins), *others = Counter(each["culture"] for each in picks).most_common()
    if others and others[0][1] == wins:
        return None, f"{note}; the pairs tied, so their preference is unchanged"
    them.update(preferred_pictures=winner)
    return None, f"{note}; {winner} saved as their own choice of pictures"


def _distance_pair(middle: float, depth: int) -> list[dict[str, Any]]:
    return random.sample([{"distance_cm": middle + sign * _RANGE_CM / 2 ** (depth + 2)} for sign in (-1, 1)], 2)


def _picture_pairs(person: Person) -> list[list[dict[str, Any]]]:
    """Versions of one step's picture, so that only the culture differs. Every two cultures meet equally often."""
    steps: dict[int, dict[str, str]] = {}
    approved = Variant.objects.filter(approved=True, step__picture__isnull=False)
    for step, original, culture, picture in approved.values_list(
        "step_id", "step__picture__sha256", "culture", "picture__sha256"
    ):
        steps.setdefault(step, {ORIGINAL: original})[culture] = picture
    if not steps:
        raise InputError("There is nothing to choose between yet. Approve a variant of a step's picture first.")
    spread = Counter(culture for pictures in steps.values() for culture in pictures if culture != ORIGINAL)
    own = person.culture.lower()
    cultures = [ORIGINAL]
    for culture in sorted(spread, key=lambda name: (name != own, -spread[name], name)):
        comparable = all(any(culture in each and other in each for each in steps.values()) for other in cultures)
        if comparable and len(cultures) <= _MOST_CULTURES:
            cultures.append(culture)
    pairs = []
    for both in combinations(cultures, 2):
        having = [pictures for pictures in steps.values() if set(both) <= pictures.keys()]
        random.shuffle(having)
        for turn in range(3 if len(cultures) == 2 else 1):
            pictures = having[turn % len(having)]
            pairs.append(random.sample([{"culture": culture, "picture": pictures[culture]} for culture in both], 2))
    return random.sample(pairs, len(pairs))

"""Leaving people out of the results, and bringing them back. Their answers stay, and every choice is logged."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from lab.errors import InputError
from lab.members.models import Member
from survey.builder.models import Decision
from survey.models import Participation, Study
from survey.records import FLAGS
from survey.responses import CHUNK, participations_of, set_excluded

SELECTIONS = ("flagged", *FLAGS, "excluded", "all")


def select_people(study: Study, selection: str) -> QuerySet[Participation]:
    """Among those who completed, the latest first. `selection` is one of `SELECTIONS`."""
    people = participations_of(study).filter(state=Participation.State.COMPLETE).defer("plan").order_by("-pk")
    if selection in FLAGS:
        bit = 1 << FLAGS.index(selection)
        return people.filter(flags__in=[flags for flags in range(1 << len(FLAGS)) if flags & bit])
    return {"flagged": people.filter(flags__gt=0), "excluded": people.filter(excluded=True)}.get(selection, people)


def decide(study: Study, ids: Sequence[int], *, excluded: bool, reason: str, by: Member) -> int:
    """Gives the number of people for whom it changed anything."""
    if not ids:
        raise InputError("Choose the people first.")
    with transaction.atomic():
        now: dict[int, bool] = {}
        for start in range(0, len(ids), CHUNK):
            now |= participations_of(study).filter(pk__in=ids[start : start + CHUNK]).values_list("pk", "excluded")
        if unknown := set(ids) - now.keys():
            raise InputError(f"This study has no participant {min(unknown)}. They may have withdrawn.")
        if changed := sorted(pk for pk in now if now[pk] != excluded):
            set_excluded(study, changed, excluded=excluded, by=by, reason=reason)
            Decision.objects.create(study=study, member=by, excluded=excluded, reason=reason, participations=changed)
    return len(changed)

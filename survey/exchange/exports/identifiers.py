"""Who participants are elsewhere. These ids are in no other export."""

from collections.abc import Iterator

from django.db.models import Q

from lab.tables.writing import Cell, csv_chunks
from survey.exchange.exports.selection import Selection, participant_code
from survey.exchange.mapping.newcomers import source_id
from survey.responses import participations_of

HEADER = ("participant", "platform", "id", "study_id", "session_id", "state", "excluded", "started_at", "finished_at")


def identifiers_csv(selection: Selection) -> Iterator[bytes]:
    return csv_chunks(_rows(selection))


def _rows(selection: Selection) -> Iterator[list[Cell]]:
    yield list(HEADER)
    people = participations_of(selection.study).filter(origin=selection.origin).order_by("pk")
    if selection.counted_only:
        people = people.filter(state="complete", excluded=False)
    rows = people.filter(Q(recruitment_id__isnull=False) | ~Q(source_key="")).values_list(
        *("pk", "source_key", "recruitment_id__platform", "recruitment_id__identifier", "recruitment_id__details"),
        *HEADER[5:],
    )
    after = 0
    while chunk := list(rows.filter(pk__gt=after)[:2000]):
        for pk, key, platform, identifier, details, *facts in chunk:
            more = {name.lower(): value for name, value in (details or {}).items()}
            if identifier := identifier or source_id(key):
                yield [
                    participant_code(pk),
                    platform or "import",
                    identifier,
                    more.get("study_id"),
                    more.get("session_id"),
                    *facts,
                ]
        after = chunk[-1][0]

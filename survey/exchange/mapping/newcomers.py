"""Which people of a file a study has not got yet."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from lab.tables import Column, fold
from survey.exchange.mapping import scales
from survey.exchange.mapping.personal import EMAIL
from survey.exchange.sources import Responses


@dataclass(frozen=True)
class Held:
    """A person whom the study has."""

    key: str
    complete: bool


@dataclass(frozen=True)
class Arrivals:
    keys: list[str]  # For everyone in the file: `DIGEST:ID`, where the digest is of what they answered.
    new: list[int]  # Places in the file.
    continued: dict[str, int]  # By their earlier key, new people who had been imported before they finished.


def source_id(key: str) -> str:
    """The other tool's id for a person. Ids that were made here, or hashed, begin with `#`."""
    identifier = key.partition(":")[2]
    return "" if identifier.startswith("#") else identifier


def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(), digest_size=8).hexdigest()


def _canonical(cell: str) -> str:
    """The same after a spreadsheet has saved the file again, and in both of Google's layouts."""
    point = scales.point_of(cell)
    return " ".join(re.findall(r"[-\w]+", fold(cell))) if point is None else str(point)


def _identifiers(ids: Column) -> list[str]:
    def kept(cell: str) -> str:
        if EMAIL.search(cell) or len(cell) > 100 or " " in cell:  # It may be an address or a name.
            return f"#{_digest(fold(cell))}"
        return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", cell)

    return ids.map(kept).texts()


def find_arrivals(
    responses: Responses, finished: Sequence[datetime | None], held: Collection[Held], *, other_people: bool
) -> Arrivals:
    """People are told by their id. Google Forms has none, so there they are told by their minute and their answers.

    Titles play no part, since forms get reworded while they are open.
    """
    answers = [field for field in responses.fields if not field.left_out]
    if any(field.question for field in answers):  # A long file's questions come in the order of its rows.
        answers.sort(key=lambda field: field.title)
    columns = [field.cells.without_markers().map(_canonical).texts() for field in answers]
    digests = [_digest("\t".join(filter(None, row))) for row in zip(*columns, strict=True)]
    if responses.ids is not None:
        ids = _identifiers(responses.ids)
    else:
        seen: Counter[str] = Counter()
        ids = []
        for digest, moment in zip(digests, finished, strict=True):
            alike = _digest(f"{moment:%Y%m%d%H%M}{digest}" if moment else digest)
            ids.append(f"#{alike}.{seen[alike]}")
            seen[alike] += 1

    keys = [f"{digest}:{identifier}" for digest, identifier in zip(digests, ids, strict=True)]
    known = {person.key for person in held}
    by_id = {person.key.partition(":")[2]: person for person in sorted(held, key=lambda person: person.complete)}
    new, continued = [], {}
    for place, (key, identifier) in enumerate(zip(keys, ids, strict=True)):
        if key in known or f":{identifier}" in known:  # The latter are the study's own people, in its own export.
            continue
        new.append(place)
        if responses.ids is not None and not other_people and (earlier := by_id.get(identifier)):
            if earlier.complete:
                raise responses.ids.problem(
                    place,
                    "was imported before, with other answers. Undo that import to replace it or, if this file is of "
                    'other people, choose "These are other people"',
                )
            continued[earlier.key] = place
    return Arrivals(keys, new, continued)

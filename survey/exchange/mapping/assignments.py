"""A mapping as versioned data, which is stored with each import and can be saved as a file."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, ValidationError

from lab.errors import InputError
from lab.tables import fold
from survey.definition import explain
from survey.definition.base import MAX_TEXT, Name, Part
from survey.exchange.sources.responses import MAX_FIELDS

UNANSWERED = "Nobody answered it."  # A column left out with this note is looked at again in a grown file.

Use = Literal["skip", "rating", "pair", "scale", "choice", "ticks", "number", "country", "text", "condition"]
USES: dict[Use, str] = {
    "skip": "Leave out",
    "rating": "Rating of a picture",
    "pair": "Pair of pictures",
    "scale": "Rating of a statement",
    "choice": "Single choice",
    "ticks": "Several choices",
    "number": "Number",
    "country": "Country",
    "text": "Free text",
    "condition": "Assigned condition",
}
Words = Annotated[str, StringConstraints(max_length=MAX_TEXT, pattern=r"^[^\x00]*$")]


class Assignment(Part):
    """What becomes of one column."""

    title: Words = ""  # With the number of earlier columns that have the same title, this finds the column.
    use: Use = "skip"
    target: Name = ""  # The key of a column that the study has. If empty, the fields below describe a new one.
    question: Words = ""
    section: Name = ""
    picture: Name = ""
    group: Name = ""
    other_picture: Name = ""
    other_group: Name = ""
    object_class: Name = ""
    # How the file spells each answer, in the study's order: a scale from its lowest point, a pair's two pictures.
    answers: list[Words] = Field(default=[], max_length=1000)
    no_answer: list[Words] = Field(default=[], max_length=100)  # Such as "don't know".
    note: Words = ""  # Why this was proposed.
    check: bool = False  # The proposal is a guess, which changes the results if it is wrong.


class Mapping(Part):
    format: Literal[1] = 1
    columns: list[Assignment] = Field(default=[], max_length=MAX_FIELDS)
    complete: Literal["finished", "all_answered", "everyone"] = "finished"  # Who counts in the results.
    day_first: bool | None = None
    simulated: bool = False  # No person gave these answers, so they are labelled and kept apart.
    other_people: bool = False  # The file's ids may equal those of an earlier import, yet stand for other people.

    @classmethod
    def parse(cls, data: object) -> Self:
        """From decoded JSON, or from the bytes of a mapping file."""
        try:
            return (
                cls.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
                if isinstance(data, bytes)
                else cls.model_validate(data)
            )
        except ValidationError as error:
            raise InputError(f"The mapping is not valid, or is from a newer Brushstroke. {explain(error)}") from None


def identities(titles: Iterable[str]) -> list[tuple[str, int]]:
    """What finds a column again in another export of the same form, where titles repeat and columns come and go."""
    seen: Counter[str] = Counter()
    found = []
    for title in map(fold, titles):
        found.append((title, seen[title]))
        seen[title] += 1
    return found

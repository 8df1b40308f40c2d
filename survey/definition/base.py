"""What every part of a definition is made of: keys, translated texts and rules on answers."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

MAX_TEXT = 20_000
CONDITION = "condition"  # In a rule, this stands for the assigned condition, so no section may take it as its key.


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("Text can't hold a NUL character")
    return text


# A key has no dot or colon, because those join keys into the names of columns.
Key = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=80)]
Language = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})?$")]
Name = Annotated[str, StringConstraints(max_length=300), AfterValidator(_storable)]
Text = dict[Language, Annotated[str, StringConstraints(max_length=MAX_TEXT), AfterValidator(_storable)]]


def say(text: Text, *languages: str) -> str:
    """The text in the first of these languages that it has, or else in any language."""
    for language in languages:
        if text.get(language):
            return text[language]
    return next((text[language] for language in sorted(text) if text[language]), "")


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def unique_keys(parts: list[Any]) -> list[Any]:
    seen = set()
    for part in parts:
        if part.key in seen:
            raise ValueError(f"The key “{part.key}” is used twice")
        seen.add(part.key)
    return parts


Unique = AfterValidator(unique_keys)


class Rule(Part):
    """A test on a person's answer to a one-question section, or on their condition.

    `any_of` holds option keys, ISO alpha-2 countries or condition keys; the bounds are for numbers and distances.
    With neither, any answer passes. `negate` turns the test round, but a missing answer never passes.
    """

    section: Key
    any_of: list[Key] = Field(default=[], max_length=1000)
    at_least: float | None = None
    at_most: float | None = None
    negate: bool = False


class Stratum(Part):
    """The people who pass a rule, such as those under 30."""

    key: Key
    label: Name
    rule: Rule

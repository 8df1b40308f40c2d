"""A whole study as data. Its shape is checked here; `survey.faults` checks that its parts fit together."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, ValidationError

from lab.errors import InputError
from survey.definition.base import Key, Language, Name, Part, Rule, Stratum, Text, Unique, say
from survey.definition.hypotheses import Exclusions, Hypothesis
from survey.definition.sections import MAX_STIMULI, Section

FORMAT = 1
MAX_SECTIONS = 1000

Link = Annotated[str, StringConstraints(pattern=r"^(https?://[^\s\x00-\x1f]+)?$", max_length=2000)]
Code = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]*$", max_length=100)]


class Group(Part):
    """A kind of picture that the study compares. The order of groups is their order in tables and plots."""

    key: Key
    label: Name = ""


class Stimulus(Part):
    """A picture's part in this study. Participants see none of these fields but `alt`."""

    key: Key
    picture: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")] | None = None  # Its hash in the library.
    name: Name = ""
    group: Key | None = None
    object_class: Name = ""
    source: Key | None = None  # The stimulus that this one was made from.
    alt: Text = {}  # By default a neutral text that tells no picture from another.


class Condition(Part):
    key: Key
    label: Name = ""
    quota: int | None = Field(default=None, ge=1)


class Quota(Stratum):
    """Once `limit` people who pass the rule have finished or are active, further ones are turned away."""

    limit: int = Field(ge=1)


class Consent(Part):
    text: Text = {}  # Markdown.
    minimum_age: int | None = Field(default=None, ge=1, le=120)
    retention_days: int | None = Field(default=None, ge=1, le=36_500)  # Answers are deleted this long after the start.


class Recruitment(Part):
    platform: Literal["link", "prolific", "sona"] = "link"
    id_parameter: Code = ""  # The query parameter with the person's id; empty takes the platform's usual one.
    completion_code: Code = ""  # Prolific's codes.
    screened_out_code: Code = ""
    no_consent_code: Code = ""
    completion_url: Link = ""  # SONA's client-side completion URL, or for a plain link any page to go to afterwards.
    kiosk: bool = False  # Also offer a link for a shared tablet.


class Definition(Part):
    format: Literal[1] = 1
    languages: list[Language] = Field(default=["en"], min_length=1, max_length=50)  # The first is the main one.
    title: Text = {}
    consent: Consent = Consent()
    debriefing: Text = {}  # Markdown.
    groups: Annotated[list[Group], Field(max_length=200), Unique] = []
    stimuli: Annotated[list[Stimulus], Field(max_length=MAX_STIMULI), Unique] = []
    sections: Annotated[list[Section], Field(max_length=MAX_SECTIONS), Unique] = []
    conditions: Annotated[list[Condition], Field(max_length=100), Unique] = []
    screen_out: list[Rule] = Field(default=[], max_length=100)  # A person who passes any of these stops there.
    quotas: Annotated[list[Quota], Field(max_length=100), Unique] = []
    strata: Annotated[list[Stratum], Field(max_length=100), Unique] = []  # Results are also given for each of these.
    hypotheses: Annotated[list[Hypothesis], Field(max_length=100), Unique] = []
    exclusions: Exclusions = Exclusions()
    planned_n: int | None = Field(default=None, ge=1, le=10_000_000)
    close_at_planned_n: bool = False
    active_minutes: int = Field(default=30, ge=1, le=100_000)  # After this long idle, a person stops holding a place.
    resume_hours: int | None = Field(default=None, ge=1, le=100_000)  # After this long idle, they can't go on.
    recruitment: Recruitment = Recruitment()

    @cached_property
    def stimulus(self) -> dict[str, Stimulus]:
        return {stimulus.key: stimulus for stimulus in self.stimuli}

    @cached_property
    def section(self) -> dict[str, Section]:
        return {section.key: section for section in self.sections}

    @property
    def classes(self) -> list[str]:
        return list(dict.fromkeys(stimulus.object_class for stimulus in self.stimuli if stimulus.object_class))

    def say(self, text: Text, language: str = "") -> str:
        """The text in that language, or else in the study's main one."""
        return say(text, language, *self.languages)

    def changed(self, **fields: Any) -> Self:
        """A validated copy with these fields replaced. Unlike `model_copy`, it carries no stale look-up tables."""
        return self.parse({name: getattr(self, name) for name in type(self).model_fields} | fields)

    def dump(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    @classmethod
    def parse(cls, data: object) -> Self:
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
            raise InputError(f"This study is in format {data['format']}, from a newer Brushstroke. Upgrade to open it.")
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(f"The study's definition is not valid. {explain(error)}") from None


def explain(error: ValidationError) -> str:
    """The first few things that are wrong, each with its place."""
    return " ".join(
        f"{' › '.join(map(str, problem['loc'])) or 'At the top'}: {problem['msg'].removeprefix('Value error, ')}."
        for problem in error.errors()[:5]
    )

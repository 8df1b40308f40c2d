"""What a study sets out to test. These are data only: the `analysis` package tests them."""

from typing import Annotated, Literal

from pydantic import Field

from survey.definition.base import Key, Name, Part, Stratum

Direction = Literal["greater", "less", "either"]


class Score(Part):
    """One number a person.

    For a rating section, the mean of their ratings of `group` (of all pictures, with no group), less that of `minus`.
    For a pair section, the share of its pairs that `group` won. For a scale, the mean after reverse coding.
    For a number or a distance, the answer.
    """

    section: Key
    question: Key | None = None
    group: Key | None = None
    minus: Key | None = None
    object_class: Name = ""


class RatedHigher(Part):
    """Pictures of `group` are rated above those of `than`."""

    kind: Literal["rated_higher"] = "rated_higher"
    section: Key
    question: Key
    group: Key
    than: Key
    object_class: Name = ""


class WinsPairs(Part):
    """`group` wins more than half of its pairs: those with `against`, or with any other group."""

    kind: Literal["wins_pairs"] = "wins_pairs"
    section: Key
    question: Key
    group: Key
    against: Key | None = None
    object_class: Name = ""


class Correlates(Part):
    """Two scores correlate. `x.minus` and `y.minus` give the version that is free of rater generosity."""

    kind: Literal["correlates"] = "correlates"
    x: Score
    y: Score
    direction: Direction = "greater"


class StrataDiffer(Part):
    """A score differs between two conditions or strata; `greater` means that it is higher in the first."""

    kind: Literal["strata_differ"] = "strata_differ"
    score: Score
    first: Stratum
    second: Stratum
    direction: Direction = "either"


class DependsOnCulture(Part):
    """The advantage of `group` over `than`, in ratings or in pairs, differs between two cultures of participants."""

    kind: Literal["depends_on_culture"] = "depends_on_culture"
    section: Key
    question: Key
    group: Key
    than: Key
    first: Stratum
    second: Stratum
    object_class: Name = ""
    direction: Direction = "either"


Contrast = Annotated[
    RatedHigher | WinsPairs | Correlates | StrataDiffer | DependsOnCulture, Field(discriminator="kind")
]


class Hypothesis(Part):
    key: Key
    statement: Name = ""
    primary: Contrast  # The primary contrasts of a study are adjusted together.
    secondary: list[Contrast] = Field(default=[], max_length=20)


Flag = Literal["speeding", "straight_lining", "one_sided", "failed_check"]


class Exclusions(Part):
    """When a flag is raised, and which flags exclude a person as soon as they finish. By default none does."""

    exclude: list[Flag] = []
    speeding_ms: int = Field(default=1000, ge=0, le=600_000)  # The median time on a screen is below this.
    straight_lining_items: int = Field(default=10, ge=2)  # At least this many ratings, and all the same.
    one_sided_pairs: int = Field(default=10, ge=2)  # At least this many pairs, and always the same side.
    failed_checks: int = Field(default=1, ge=1)  # At least this many attention checks failed.

"""The kinds of section that a questionnaire is made of."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from survey.definition.base import Key, Name, Part, Rule, Text, Unique

MAX_OPTIONS = 1000
MAX_STIMULI = 5000
MAX_PAIRS = 5000
MAX_FREE_TEXT = 10_000


class BaseSection(Part):
    key: Key
    title: Text = {}  # A heading for participants; optional.
    conditions: list[Key] = []  # Only people in these conditions get the section; empty means everyone.
    show_if: Rule | None = None  # On an earlier answer. Otherwise the section is skipped.


class TextSection(BaseSection):
    type: Literal["text"] = "text"
    body: Text = {}  # Markdown.
    same_screen: bool = False  # Joins the screen of the section before it, unless that shows pictures.


class Asking(BaseSection):
    """A section with one prompt."""

    prompt: Text = {}
    required: bool = True
    same_screen: bool = False


class Option(Part):
    key: Key
    label: Text = {}


Options = Annotated[list[Option], Field(max_length=MAX_OPTIONS), Unique]


class ChoiceSection(Asking):
    type: Literal["choice"] = "choice"
    options: Options = []
    multiple: bool = False
    shuffle: bool = False


class AttentionSection(Asking):
    """A single choice with a right answer. A wrong one raises a flag; `Definition.screen_out` can also end there."""

    type: Literal["attention"] = "attention"
    options: Options = []
    correct: Key | None = None
    shuffle: bool = False


class NumberSection(Asking):
    type: Literal["number"] = "number"
    minimum: float | None = None
    maximum: float | None = None
    whole: bool = True
    unit: Text = {}


class FreeTextSection(Asking):
    type: Literal["free_text"] = "free_text"
    required: bool = False
    max_length: int = Field(default=2000, ge=1, le=MAX_FREE_TEXT)


class CountrySection(Asking):
    type: Literal["country"] = "country"


class DistanceSection(Asking):
    """The participant drags a robot towards a figure, from a random start. The answer is in whole centimetres."""

    type: Literal["distance"] = "distance"
    minimum: int = Field(default=20, ge=0, le=1000)
    maximum: int = Field(default=250, ge=1, le=1000)


class Points(Part):
    """The whole numbers from `first`, `points` of them. Labels are for both ends (two) or for every point."""

    points: int = Field(default=5, ge=2, le=101)
    first: int = Field(default=1, ge=-100, le=100)
    labels: list[Text] = []

    @property
    def last(self) -> int:
        return self.first + self.points - 1

    @model_validator(mode="after")
    def _labels_fit(self) -> Self:
        if len(self.labels) not in (0, 2, self.points):
            raise ValueError(f"Give a label for both ends or for all {self.points} points, not {len(self.labels)}")
        return self


class ScaleItem(Part):
    key: Key
    prompt: Text = {}
    reverse: bool = False


class ScaleSection(Asking):
    """Several statements on one scale. Answers are stored as given; reverse coding applies to the score."""

    type: Literal["scale"] = "scale"
    items: Annotated[list[ScaleItem], Field(max_length=500), Unique] = []
    scale: Points = Points()
    shuffle: bool = False


class Question(Part):
    key: Key
    prompt: Text = {}
    required: bool = True


class RatingQuestion(Question):
    scale: Points = Points()


class PictureSection(BaseSection):
    """A section with one screen for each picture or pair."""

    stimuli: list[Key] = Field(default=[], max_length=MAX_STIMULI)
    shuffle: bool = True
    per_person: int | None = Field(default=None, ge=1)  # A balanced subset of the screens; None shows them all.


class RatingSection(PictureSection):
    type: Literal["rating"] = "rating"
    questions: Annotated[list[RatingQuestion], Field(max_length=50), Unique] = []


class Pair(Part):
    key: Key
    a: Key
    b: Key
    object_class: Name = ""  # Empty takes the class that both pictures share, if they do.


class PairSection(PictureSection):
    """`source` pairs each of `stimuli` with what it was made from, `all` with every other, `listed` uses `pairs`."""

    type: Literal["pairs"] = "pairs"
    pairing: Literal["source", "listed", "all"] = "source"
    pairs: Annotated[list[Pair], Field(max_length=MAX_PAIRS), Unique] = []
    arrangement: Literal["side_by_side", "stacked"] = "side_by_side"
    questions: Annotated[list[Question], Field(max_length=50), Unique] = []


FormSection = (
    TextSection
    | ChoiceSection
    | AttentionSection
    | NumberSection
    | FreeTextSection
    | CountrySection
    | DistanceSection
    | ScaleSection
)
Section = Annotated[FormSection | RatingSection | PairSection, Field(discriminator="type")]

"""What a model file says about itself. Reading it needs no torch."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal

from culturize.engine.settings import Engine, Settings
from lab.errors import InputError

FORMAT = 1
KEY = "brushstroke"
STARTER = Path(__file__).with_name("starter.safetensors")
LONGEST_HEADER = 50 * 1024**2

Role = Literal["train", "held out"]


@dataclass(frozen=True, kw_only=True)
class Card:
    format: int = FORMAT
    engine: Engine
    #: Of set A and set B.
    names: tuple[str, str]
    size: int
    outlines: bool
    #: Which of A to B (0) and B to A (1) it can do. An imported checkpoint may have only one.
    directions: tuple[int, ...] = (0, 1)
    credit: str = ""
    #: For each direction, whom to credit for each swatch.
    lenders: tuple[list[str], list[str]] = ([], [])
    # The record of the run, where there was one.
    settings: Settings | None = None
    step: int = 0
    pictures: tuple[dict[str, Role], dict[str, Role]] = ({}, {})
    evaluation: list[dict[str, Any]] = field(default_factory=list)


def read_card(file: IO[bytes], name: str) -> Card:
    """A safetensors file starts with the length of a JSON header, whose metadata hold the card."""
    refusal = InputError(f"{name} is not a Brushstroke translator. Choose a .safetensors file that `train` wrote.")
    length = int.from_bytes(file.read(8), "little")
    if length > LONGEST_HEADER:
        raise refusal
    try:
        fields = json.loads(json.loads(file.read(length))["__metadata__"][KEY])
        card = _card_from(fields) if fields["format"] <= FORMAT else None
    except (ValueError, KeyError, TypeError) as error:
        raise refusal from error
    if card is None:
        raise InputError(f"{name} was made by a newer Brushstroke. Upgrade this one to use it.")
    return card


def _card_from(fields: dict[str, Any]) -> Card:
    Settings(engine=fields["engine"], size=fields["size"])  # Refuses a size that would exhaust memory.
    first, second = map(str, fields["names"])
    sequences = {key: tuple(fields[key]) for key in ("directions", "lenders", "pictures")}
    settings = fields["settings"] and Settings(**fields["settings"])
    arguments: dict[str, Any] = fields | sequences | {"names": (first, second), "settings": settings}
    return Card(**arguments)

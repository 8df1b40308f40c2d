"""What a user chooses about a training run."""

import math
from dataclasses import dataclass
from typing import Literal

from lab.errors import InputError

Engine = Literal["quick", "classic"]
ENGINES: tuple[Engine, ...] = ("quick", "classic")
USUAL_SIZES = {"quick": 192, "classic": 256}
SMALLEST, LARGEST = 32, 1024
QUICK_MINUTES = 10
CLASSIC_EPOCHS = 200
FEWEST = 4
# Pictures of each set. Quick gains nothing from more, and takes a random sample of a larger one.
MOST = {"quick": 600, "classic": 5000}


@dataclass(frozen=True)
class Settings:
    engine: Engine = "quick"
    #: Training ends at whichever comes first. With neither: up to 10 minutes for quick, 200 epochs for classic.
    minutes: float | None = None
    steps: int | None = None
    #: In pixels: classic's crop, or the size at which quick looks at an object.
    size: int | None = None
    held_out: float = 0.1
    seed: int = 0
    #: For quick: the pictures are all surface, like carpets or wallpaper, and have no object to outline.
    whole_pictures: bool = False

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise InputError(f"There is no engine called {self.engine}. Choose quick or classic.")
        if self.minutes is not None and not (math.isfinite(self.minutes) and self.minutes > 0):
            raise InputError("The minutes of training must be above 0.")
        if self.steps is not None and self.steps < 1:
            raise InputError("The steps of training must be 1 or more.")
        if not SMALLEST <= self.side <= LARGEST or self.side % 4:
            raise InputError(
                f"The size must be a multiple of 4 from {SMALLEST} to {LARGEST} pixels, such as 128 or 256."
            )
        if not 0 < self.held_out <= 0.5:
            raise InputError("The share of pictures held out must be above 0 and at most a half.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"The seed must be a whole number from 0 to {2**31 - 1}.")

    @property
    def side(self) -> int:
        return USUAL_SIZES[self.engine] if self.size is None else self.size

    @property
    def outlines(self) -> bool:
        return self.engine == "quick" and not self.whole_pictures


def check_count(name: str, count: int, settings: Settings) -> None:
    if count < FEWEST:
        raise InputError(
            f"{name} has {count} usable picture{'' if count == 1 else 's'}, and training needs at least {FEWEST}. "
            "Add more: 30 or more of each set give good results."
        )
    if settings.engine == "classic" and count > MOST["classic"]:
        raise InputError(f"{name} has more than {MOST['classic']:,} pictures. Train on a part of it.")

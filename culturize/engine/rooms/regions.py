"""Places in a picture: boxes, the hints that pick out an object, and its outline. Needs no torch."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lab.errors import InputError

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]
#: The paper's classes, which are offered first. Any other word can be looked for too.
USUAL_CLASSES = ("vase", "sofa", "pillow", "lamp")
SIDES = (64, 10_000)
MAX_PIXELS = 52_000_000


def check_room_size(name: str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > SIDES[1]:
        raise InputError(f"{name} is over {MAX_PIXELS // 10**6} megapixels or {SIDES[1]:,} px a side. Save it smaller.")
    if min(width, height) < SIDES[0]:
        raise InputError(f"{name} is under {SIDES[0]} px a side, too small to find anything in.")


class Box(NamedTuple):
    """Pixel edges, as Pillow's `crop` takes them: right and bottom lie just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def grown(self, margin: int) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def moved(self, x: int, y: int) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def relative_to(self, frame: "Box") -> "Box":
        return self.moved(-frame.left, -frame.top)

    def within(self, other: "Box") -> "Box":
        """The part that both share. Its area is 0 when they do not meet."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        shared = self.within(other).area
        return shared / max(self.area + other.area - shared, 1)


class Click(NamedTuple):
    x: int
    y: int
    inside: bool = True


@dataclass(frozen=True)
class Hint:
    """What picks out one object: a box round it, clicks on and off it, or both."""

    box: Box | None = None
    clicks: tuple[Click, ...] = ()

    def fitted(self, width: int, height: int) -> "Hint":
        """Checked against the picture, with a box that was drawn backwards or over the edge put right."""
        if any(not (0 <= x < width and 0 <= y < height) for x, y, _ in self.clicks):
            raise InputError(f"A click lies outside the picture, which is {width} × {height} pixels.")
        if self.box is None:
            if not any(click.inside for click in self.clicks):
                raise InputError("Click on the object, or draw a box round it.")
            return self
        (left, right), (top, bottom) = sorted(self.box[::2]), sorted(self.box[1::2])
        box = Box(left, top, right, bottom).within(Box(0, 0, width, height))
        if min(box.width, box.height) < 4:
            told = ",".join(map(str, self.box))
            raise InputError(f"The box {told} holds almost none of the picture, which is {width} × {height} pixels.")
        return Hint(box, self.clicks)

    def relative_to(self, frame: Box) -> "Hint":
        clicks = tuple(Click(x - frame.left, y - frame.top, inside) for x, y, inside in self.clicks)
        return Hint(self.box and self.box.relative_to(frame), clicks)


@dataclass(frozen=True, eq=False)
class Outline:
    """An object's coverage of each pixel in `box`, from 0 to 255. Outside the box it is 0."""

    box: Box
    alpha: Pixels

    @classmethod
    def trimmed(cls, frame: Box, alpha: Pixels) -> Self | None:
        """The outline in its tightest box, or None if it covers nothing."""
        if alpha.max(initial=0) < 128:
            return None
        rows, columns = np.flatnonzero(alpha.any(axis=1)), np.flatnonzero(alpha.any(axis=0))
        tight = Box(int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1)
        return cls(tight.moved(frame.left, frame.top), np.ascontiguousarray(alpha[tight.slices]))

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.alpha >= 128))

    def over(self, frame: Box) -> Pixels:
        """Coverage of each pixel in another box."""
        alpha = np.zeros((frame.height, frame.width), np.uint8)
        shared = self.box.within(frame)
        if shared.area:
            alpha[shared.relative_to(frame).slices] = self.alpha[shared.relative_to(self.box).slices]
        return alpha

    def shared_area(self, other: "Outline") -> int:
        return int(np.count_nonzero((self.alpha >= 128) & (other.over(self.box) >= 128)))

    def overlap(self, other: "Outline") -> float:
        """Intersection over union."""
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared)

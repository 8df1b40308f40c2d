"""Choosing the real object for the control, and its size and place, by how well its shape covers the old one's."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image

from culturize.engine.backdrops import outline_on_backdrop
from culturize.engine.rooms.filters import to_pixels
from culturize.engine.rooms.regions import Box, Outline, Pixels

SHAPE_SIDE = 64
FIT_SIDE = 48
SIZE_RANGE = (0.85, 1.3)  # Of the old object's size, as the side of a square as large as its box.
STRETCH = 1.12  # A real object may be drawn this much wider or narrower, as from a slightly different viewpoint.
GLANCE_SIDE = 420
MOST_CONSIDERED = 400


@dataclass(frozen=True, eq=False)
class RealObject:
    """An object with its outline, in its own photograph."""

    image: Image.Image
    outline: Outline


@dataclass(frozen=True, eq=False)
class Silhouette:
    """Where an object is in its photograph, and its coverage of that box, squeezed into a small square."""

    box: Box
    shape: Pixels

    @classmethod
    def of(cls, outline: Outline) -> Self:
        return cls(outline.box, _scaled(outline.alpha, SHAPE_SIDE, SHAPE_SIDE))

    @classmethod
    def on_backdrop(cls, glance: Image.Image, width: int) -> Self | None:
        """Without a model, from a small copy of a photograph that is `width` wide. None unless the object is whole."""
        coverage, picture = outline_on_backdrop(np.asarray(glance)), Box(0, 0, *glance.size)
        outline = None if coverage is None else Outline.trimmed(picture, to_pixels(coverage))
        if outline is None or outline.box.within(picture.grown(-1)) != outline.box:
            return None
        return cls(Box(*(round(edge * width / glance.width) for edge in outline.box)), cls.of(outline).shape)


@dataclass(frozen=True)
class Fit:
    box: Box  # Where the new object goes, in the room. It may run off the picture.
    uncovered: float  # The share of the old object that the new one leaves showing, and that is inpainted.
    cost: float


def fit(new: Silhouette, old: Outline) -> Fit:
    """The size and place, standing on the old object's base, that hide most of it and least of anything else."""
    return fits([new], old)[0]


def fits(candidates: list[Silhouette], old: Outline) -> list[Fit]:
    scale = FIT_SIDE / max(old.box.width, old.box.height)
    shape = _scaled(old.alpha, old.box.width * scale, old.box.height * scale)
    target = Outline(Box(0, 0, *shape.shape[::-1]), shape)
    return [min(_options(new, old.box, target, scale), key=lambda option: option.cost) for new in candidates]


def _options(new: Silhouette, old: Box, target: Outline, scale: float) -> list[Fit]:
    options, whole = [], max(target.area, 1)
    shaped_alike = old.width / old.height * new.box.height / new.box.width
    for stretch in (1, min(max(shaped_alike, 1 / STRETCH), STRETCH)):
        equal = math.sqrt(old.area / (new.box.area * stretch))
        # A shade taller than the old one where its size allows, so that stems which stood in that stand in this.
        zoom = equal * min(max(1.03 * old.height / new.box.height / equal, SIZE_RANGE[0]), SIZE_RANGE[1])
        width, height = max(1, round(new.box.width * stretch * zoom)), max(1, round(new.box.height * zoom))
        shape = _scaled(new.shape, width * scale, height * scale)
        # An enlarged picture is softer than the room.
        unlike = abs(math.log(height / old.height)) + 0.15 * max(0.0, math.log2(zoom))
        for shift in (0, -0.05, 0.05):
            left, top = round((old.width - width) / 2 + shift * old.width), old.height - height
            small = Outline(Box(0, 0, *shape.shape[::-1]).moved(round(left * scale), round(top * scale)), shape)
            shared = target.shared_area(small)
            uncovered, spill = 1 - shared / whole, (small.area - shared) / whole
            cost = 2 * uncovered + 0.7 * spill + unlike  # Inpainting shows more than overlap does.
            options.append(Fit(Box(0, 0, width, height).moved(old.left + left, old.top + top), uncovered, cost))
    return options


def _scaled(alpha: Pixels, width: float, height: float) -> Pixels:
    size = (max(1, round(width)), max(1, round(height)))
    return np.asarray(Image.fromarray(alpha).resize(size, Image.Resampling.BILINEAR, reducing_gap=2))

"""An object lifted from its picture."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from culturize.engine.rasters import Raster, box_of, resize, size_of

GREY = 128


@dataclass(frozen=True)
class Cutout:
    rgb: Raster  # uint8 (height, width, 3), cropped to the object
    mask: Raster  # uint8 (height, width), 255 on the object
    #: Whom to credit: for the picture, or after painting, for the ornament that it was lent.
    credit: str = ""

    @classmethod
    def of(cls, rgb: Raster, coverage: Raster) -> Self:
        mask = np.round(coverage * 255.0).astype(np.uint8)
        box = box_of(mask > 0)
        return cls(np.ascontiguousarray(rgb[box]), np.ascontiguousarray(mask[box]))

    @classmethod
    def filling(cls, rgb: Raster) -> Self:
        """A picture that is all object, such as a close-up of its decoration."""
        return cls(rgb, np.full(rgb.shape[:2], 255, np.uint8))

    @property
    def is_close_up(self) -> bool:
        return bool(self.mask.min() == 255)

    @property
    def span(self) -> float:
        """The geometric mean of the sides, which makes tall and wide objects comparable."""
        return float(np.sqrt(self.mask.size))

    @property
    def aspect(self) -> float:
        return float(self.mask.shape[1] / self.mask.shape[0])

    def scaled(self, scale: float) -> Self:
        size = size_of(self.mask, scale)
        return replace(self, rgb=resize(self.rgb, size), mask=resize(self.mask, size))

    def within(self, side: int) -> Self:
        longest = max(self.mask.shape)
        return self.scaled(side / longest) if longest > side else self

    def on_grey(self, side: int) -> Raster:
        """Centred on a grey square, so that only the object can tell two pictures apart."""
        fitted = self.scaled(0.94 * side / max(self.mask.shape))
        height, width = fitted.mask.shape
        top, left = (side - height) // 2, (side - width) // 2
        canvas = np.full((side, side, 3), GREY, np.uint8)
        coverage = fitted.mask[..., None] / 255
        canvas[top : top + height, left : left + width] = np.round(fitted.rgb * coverage + GREY * (1 - coverage))
        return canvas

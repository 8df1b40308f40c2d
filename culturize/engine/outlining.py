"""Finding the object in a picture, by the cheapest means that will do."""

import numpy as np
from PIL import Image

from culturize.engine.backdrops import outline_on_backdrop
from culturize.engine.rasters import Raster, blur

CLOSE_UP_SIDE = 160  # A picture this small, with no plain backdrop, is taken for a close-up of decoration.


def outline_cheaply(image: Image.Image) -> Raster | None:
    """The object's coverage from 0 to 1, or None if that takes a model."""
    coverage = outline_on_backdrop(np.asarray(image))
    return whole(image) if coverage is None and max(image.size) <= CLOSE_UP_SIDE else coverage


def outline_with_model(image: Image.Image) -> Raster:
    """SAM2's outline of what fills most of the picture; the whole picture if it finds nothing."""
    from culturize.engine.rooms.outlines import outline_object
    from culturize.engine.rooms.regions import Box

    found = outline_object(image)
    if found is None:
        return whole(image)
    mask: Raster = np.clip(2 * blur(found.over(Box(0, 0, *image.size)).astype(np.float32) / 255, 0.8) - 0.6, 0, 1)
    return mask


def outline(image: Image.Image) -> Raster:
    coverage = outline_cheaply(image)
    return outline_with_model(image) if coverage is None else coverage


def whole(image: Image.Image) -> Raster:
    return np.ones((image.height, image.width), np.float32)

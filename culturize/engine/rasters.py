"""Arithmetic on pictures as arrays, shared by outlining, painting and scoring."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Raster = NDArray[Any]  # (height, width) or (height, width, channels)
LUMA = np.array([0.30, 0.59, 0.11], np.float32)


def resize(raster: Raster, size: tuple[int, int]) -> Raster:
    """To (width, height): averaged when shrinking, bicubic when enlarging."""
    shrinking = size[0] * size[1] < raster.shape[0] * raster.shape[1]
    return cv2.resize(raster, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)


def size_of(raster: Raster, scale: float = 1.0) -> tuple[int, int]:
    return max(1, round(raster.shape[1] * scale)), max(1, round(raster.shape[0] * scale))


def blur(raster: Raster, sigma: float) -> Raster:
    """Gaussian blur. A wide one runs on a smaller copy, so its cost does not grow with sigma."""
    if sigma <= 4:
        return cv2.GaussianBlur(raster, (0, 0), sigma)
    small = cv2.GaussianBlur(resize(raster, size_of(raster, 2 / sigma)), (0, 0), 2)
    return cv2.resize(small, size_of(raster), interpolation=cv2.INTER_LINEAR)


def spread(colours: Raster, weights: Raster, sigma: float) -> Raster:
    """A smooth field through the weighted pixels, which also fills the gaps between them."""
    weight = weights.astype(np.float32)[..., None]
    weighted = np.dstack([colours * weight, weight])
    total = blur(weighted, sigma) + 0.02 * blur(weighted, 3 * sigma) + 1e-4 * weighted.mean((0, 1))
    field: Raster = total[..., :-1] / (total[..., -1:] + 1e-12)
    return field


def disc(radius: float) -> Raster:
    side = 2 * max(1, round(radius)) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


def grow(region: Raster, radius: float) -> Raster:
    return cv2.dilate(region.astype(np.uint8), disc(radius)) > 0


def shrink(region: Raster, radius: float) -> Raster:
    return cv2.erode(region.astype(np.uint8), disc(radius)) > 0


def slope(raster: Raster) -> Raster:
    """Edge strength: the change from one pixel to the next, over all channels."""
    squares = sum(cv2.Sobel(raster, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) ** 2 for dx in (0, 1))
    strength: Raster = np.sqrt(np.atleast_3d(squares).sum(2))
    return strength


def box_of(region: Raster) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(region.astype(np.uint8))
    return slice(top, top + height), slice(left, left + width)

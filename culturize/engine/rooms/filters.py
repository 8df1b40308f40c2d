"""Arithmetic on edges and layers."""

import cv2
import numpy as np

from culturize.engine.rasters import spread
from culturize.engine.rooms.regions import Floats, Pixels

LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def local_mean(values: Floats, weight: Floats, sigma: float) -> Floats:
    """`rasters.spread`, for one channel."""
    return spread(values[..., None], weight, max(sigma, 0.5))[..., 0]


def signed_distance(alpha: Pixels) -> Floats:
    """Pixels from the edge: positive inside, negative outside."""
    inside = (alpha >= 128).astype(np.uint8)
    inward, outward = (cv2.distanceTransform(side, cv2.DIST_L2, 5) for side in (inside, 1 - inside))
    return np.where(inside, inward - 0.5, 0.5 - outward).clip(-1e4, 1e4).astype(np.float32)


def ramp(values: Floats, low: float, high: float) -> Floats:
    """0 up to `low`, 1 from `high`, and linear between."""
    return np.clip((values - low) / (high - low), 0, 1).astype(np.float32, copy=False)


def mix(under: Floats, over: Floats, alpha: Floats) -> Floats:
    mixed: Floats = under + (over - under) * alpha[..., None]
    return mixed


def to_floats(pixels: Pixels) -> Floats:
    return np.divide(pixels, 255, dtype=np.float32)


def to_pixels(values: Floats) -> Pixels:
    return np.asarray(values.clip(0, 1) * 255 + 0.5, np.uint8)

"""Image filters that respect a mask, and cost little more at 12 megapixels than at one."""

import cv2
import numpy as np

from culturize.engine.rooms.regions import Floats, Pixels

LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def blur(values: Floats, sigma: float) -> Floats:
    """A Gaussian blur. A wide one is done on a smaller copy."""
    if sigma <= 4:
        return cv2.GaussianBlur(values, (0, 0), sigma).reshape(values.shape).astype(np.float32, copy=False)
    height, width = values.shape[:2]
    small = resized(values, (max(1, round(width * 3 / sigma)), max(1, round(height * 3 / sigma))))
    return resized(blur(small, 3), (width, height))


def resized(values: Floats, size: tuple[int, int]) -> Floats:
    method = cv2.INTER_AREA if size[0] < values.shape[1] else cv2.INTER_LINEAR
    shape = (size[1], size[0], *values.shape[2:])
    return cv2.resize(values, size, interpolation=method).reshape(shape).astype(np.float32, copy=False)


def spread(values: Floats, weight: Floats, sigma: float) -> Floats:
    """The weighted mean near each pixel. Far from any weight it falls back on ever wider means."""
    if values.ndim == 3:
        weight = weight[..., None]
    weighted = values * weight
    total, mass = blur(weighted, sigma), blur(weight, sigma)
    if max(weight.shape) > 4 * sigma:
        half = (max(1, weight.shape[1] // 4), max(1, weight.shape[0] // 4))
        small_weight = resized(weight, half)
        small = resized(weighted, half) / np.maximum(small_weight, 1e-6)
        wider = resized(spread(small, small_weight.reshape(half[::-1]), sigma), weight.shape[1::-1])
    else:
        wider = weighted.sum(axis=(0, 1)) / max(float(weight.sum()), 1e-6)
    mean: Floats = (total + 0.002 * wider) / (mass + 0.002)
    return mean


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
    return pixels.astype(np.float32) / 255


def to_pixels(values: Floats) -> Pixels:
    return (values.clip(0, 1) * 255 + 0.5).astype(np.uint8)

"""An object's body, and where on it borrowed ornament may go. Rasters are at the reading size."""

import cv2
import numpy as np

from culturize.engine.rasters import Raster, blur, grow, shrink, slope

NARROWEST_BORDER, WIDEST_BORDER = 0.08, 0.27  # of an object's height
MOST_DRIFT = 0.3  # of the rows' centres, as a share of the height, beyond which a body counts as flat
BORDER_LINES = 0.16  # the most that a border takes of a richly decorated object's lines


def depth_of(inside: Raster) -> Raster:
    """Each pixel's distance from the outline."""
    return cv2.distanceTransform(np.pad(inside, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]


def body_profile(inside: Raster, smoothing: float) -> tuple[Raster, Raster]:
    """The centre and half-width of each row of the body, leaving out handles and spouts."""
    radius = 0.04 * inside.shape[1]
    body = cv2.morphologyEx(inside.astype(np.uint8), cv2.MORPH_OPEN, np.ones((1, 2 * round(radius) + 1), np.uint8))
    body = np.where(body.any(1, keepdims=True), body, inside)
    left, right = body.argmax(1), body.shape[1] - 1 - body[:, ::-1].argmax(1)
    sides: Raster = np.stack([(left + right) / 2, (right - left + 1) / 2], 1).astype(np.float32)
    sides = cv2.GaussianBlur(sides, (1, 0), sigmaX=0, sigmaY=max(0.5, smoothing * len(sides)))
    return sides[:, 0], sides[:, 1]


def place_across(inside: Raster) -> Raster:
    """From -1 to 1 over the body. Ornament that followed a lopsided outline, a half-hidden sofa's, would shear."""
    centre, reach = body_profile(inside, smoothing=0.05)
    columns = np.arange(inside.shape[1])
    turned = (columns - centre[:, None]) / np.maximum(reach, 0.7 * reach.max())[:, None]
    lopsided = np.clip(np.ptp(centre) / len(inside) / MOST_DRIFT * 2 - 1, 0, 1)
    across: Raster = turned + lopsided * ((2 * columns + 1) / len(columns) - 1 - turned)
    return across


def shade_form(inside: Raster) -> Raster:
    """Lambert's shading, from above and in front. A dark glaze shows no form of its own that a pale one could take."""
    centre, reach = body_profile(inside, smoothing=0.015)
    bulge = np.sqrt(np.maximum(reach[:, None] ** 2 - (np.arange(inside.shape[1]) - centre[:, None]) ** 2, 0))
    relief = blur(np.maximum(bulge, 2.5 * np.sqrt(depth_of(inside))).astype(np.float32), 1.2)
    right, down = (cv2.Sobel(relief, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    lit: Raster = (0.15 * right + 0.4 * down + 0.9) / np.sqrt(right**2 + down**2 + 1)
    return lit - np.float32(lit[inside].mean())


def find_frieze(ink: Raster, inside: Raster) -> tuple[float, float]:
    """Borders say more of a culture than of an object, so they are exchanged, along a row that crosses no figure."""
    lines = slope(ink.clip(0, 1)) ** 2 * inside
    share = lines.sum(1) / (lines.sum() + 1e-6)
    crossings = (np.abs(cv2.Sobel(ink.clip(0, 1), cv2.CV_32F, 1, 0)) * inside).sum(1) / (inside.sum(1) + 1)
    spare = BORDER_LINES * min(1.0, float((lines > 0.01).sum() / inside.sum()) / 0.5) ** 2

    def border(share: Raster, crossings: Raster) -> float:
        deepest = min(round(WIDEST_BORDER * len(share)), int(np.searchsorted(share.cumsum(), spare)))
        clear = np.flatnonzero(crossings[:deepest] < 0.6 * np.quantile(crossings, 0.75))
        return height if (height := float(clear.max(initial=0) / len(share))) >= NARROWEST_BORDER else 0.0

    return border(share, crossings), 1 - border(share[::-1], crossings[::-1])


def find_room(ink: Raster, inside: Raster, frieze: tuple[float, float]) -> Raster:
    """1 on bare stretches wide enough for borrowed ornament, 0 on and near the figures."""
    figures = inside & (blur(ink, 0.7) > 0.4)
    top, bottom = (round(height * len(ink)) for height in frieze)
    figures[:top] = figures[bottom:] = False
    _, labels, stats, _ = cv2.connectedComponentsWithStats(figures.astype(np.uint8))
    figures &= (stats[:, cv2.CC_STAT_AREA] >= 12).take(np.asarray(labels, np.int32))
    return blur(grow(shrink(~grow(figures, 3), 7), 7).astype(np.float32), 1.2)

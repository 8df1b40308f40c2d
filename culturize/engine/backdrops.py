"""Outline an object on a plain backdrop, without a model.

A studio backdrop may be graded and carry a soft shadow, but it has no sharp edges. So edges say
roughly where the object is, and a watershed between sure object and sure backdrop finds the line.
"""

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes, gaussian_filter1d, maximum_filter1d

from culturize.engine.rasters import Raster, blur, grow, resize, shrink, size_of, slope, spread

WORKING_SIDE = 420
# CIELAB units, and for slopes CIELAB units a pixel at the working size.
SMOOTH, SHARP = 0.9, 3.2
LIKE_BACKDROP = 7.0
CUT_SHORT = 0.08  # the share of an outline that may follow no edge
EMPHASIS = np.array([1, 2, 2], np.float32)  # A change of hue is seldom a shadow, so it counts for more.


def outline_on_backdrop(rgb: Raster) -> Raster | None:
    """The object's coverage from 0 to 1, or None if the backdrop is not plain or is all there is."""
    small = resize(rgb, size_of(rgb, WORKING_SIDE / max(rgb.shape[:2])))
    lab = blur(cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), 0.8)
    steepness = slope(lab * EMPHASIS)
    frame = np.ones(steepness.shape, bool)
    frame[6:-6, 6:-6] = False
    if (steepness[frame] > SHARP / 2).mean() > 0.12:
        return None
    # Grain and JPEG noise raise the bar; a pale object on a pale backdrop lowers it.
    smooth = steepness < max(SMOOTH, 2.5 * float(np.median(steepness[frame])))
    sharp = ~smooth & (steepness > min(SHARP, 0.4 * float(np.quantile(steepness, 0.995))))

    def region_within(edges: Raster) -> Raster:
        if (hull := _hull(edges)).mean() < 0.004:
            return np.zeros_like(hull)
        backdrop, inside = _sure_regions(lab, smooth, sharp, hull, frame)
        return _evened(_main_parts(_watershed(small, backdrop, inside)), lab[..., 0], sharp) if inside.any() else inside

    def unsupported(region: Raster) -> float:
        """The share of its outline that follows no edge."""
        return float((~grow(steepness > SHARP / 2, 1))[region & ~shrink(region, 1)].mean()) if region.any() else 1.0

    sure = _main_parts(grow(sharp, 5)) & sharp
    region = region_within(sure)
    if region.any() and unsupported(region) > CUT_SHORT:
        # The outline crosses a pale object. Fainter edges may complete it, though more often they are shadows'.
        faint = ~smooth & (steepness > SHARP / 2.5) & sure.any(0) & ~frame
        wider = region_within(sure | _touching(grow(faint | sure, 2), sure) & faint)
        region = wider if unsupported(wider) < unsupported(region) + CUT_SHORT else region
    return _sharpened(rgb, _main_parts(region)) if region.any() else None


def _sure_regions(lab: Raster, smooth: Raster, sharp: Raster, hull: Raster, frame: Raster) -> tuple[Raster, Raster]:
    outside = ~grow(hull, 3)
    open_ground = _touching(shrink(smooth, 1), frame & outside)
    expected = spread(lab, open_ground & outside, 12)
    difference = np.linalg.norm(lab - expected, axis=2)
    alike = difference < LIKE_BACKDROP
    depth = cv2.distanceTransform(hull.astype(np.uint8), cv2.DIST_L2, 3)
    heart = depth > 0.45 * depth.max()
    # Where the faint edge of a pale object lets the open ground leak in, the hull overrules it.
    leaks = open_ground[heart].mean() > 0.01
    backdrop = open_ground & outside if leaks else open_ground
    if (difference[heart] < 2.2 * LIKE_BACKDROP).mean() < 0.1:
        # The object has no such colour of its own, so these are gaps, as inside a handle.
        backdrop = backdrop | (shrink(alike, 1) & ~sharp & ~heart)
    inside = shrink(hull & ~backdrop, 3) & (~alike | heart | grow(sharp, 1))
    return backdrop, inside


def _evened(region: Raster, lightness: Raster, sharp: Raster) -> Raster:
    """On a symmetric object, a dark bulge on one side is its shadow, and a notch is a slip of the outline."""
    rows = np.flatnonzero(region.any(1))
    top, waist = rows.min(), round(0.45 * rows.min() + 0.55 * rows.max())
    upper = region[top : waist + 1][region[top : waist + 1].any(1)]
    axis = round(float(np.median(upper.argmax(1) + region.shape[1] - 1 - upper[:, ::-1].argmax(1))))

    def mirror(part: Raster) -> Raster:
        return np.roll(part[:, ::-1], axis + 1 - part.shape[1], axis=1)

    if (upper & mirror(upper)).sum() < 0.9 * upper.sum():
        return region
    lopsided = region & ~grow(mirror(region), 1)
    lopsided[:waist] = False
    count, labels = cv2.connectedComponents(lopsided.astype(np.uint8))
    floor = lightness[waist:][~region[waist:]]
    for part in (labels == label for label in range(1, count)):
        dark = floor.size > 0 and np.median(lightness[part]) < 0.85 * np.median(floor)
        flat = part.any(0).sum() > 1.5 * part.any(1).sum()
        if dark and (flat or sharp[part].mean() < 0.5):
            region = region & ~part
    # Thin level streaks are what is left of shadows on the table.
    region[waist:] = cv2.morphologyEx(region.astype(np.uint8), cv2.MORPH_OPEN, np.ones((5, 1), np.uint8))[waist:]
    notches: Raster = mirror(region) & ~binary_fill_holes(region) & shrink(grow(region, 9), 9)
    # Slivers are only the object's tilt.
    return region | grow(shrink(notches, 1), 2) & mirror(region)


def _main_parts(region: Raster) -> Raster:
    """Without specks, labels and other parts far smaller than the largest."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(region.astype(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    kept: Raster = (areas > 0.2 * areas.max())[labels]
    return kept


def _hull(points: Raster) -> Raster:
    """Pixels with a point on either side, both along their row and along their column."""
    points = grow(points, 1)
    hull = np.ones_like(points)
    for axis in (0, 1):
        hull &= np.maximum.accumulate(points, axis)
        hull &= np.flip(np.maximum.accumulate(np.flip(points, axis), axis), axis)
    return shrink(hull, 1)


def _touching(region: Raster, seeds: Raster) -> Raster:
    _, labels = cv2.connectedComponents(region.astype(np.uint8), connectivity=4)
    return np.isin(labels, np.unique(labels[seeds & region]))


def _watershed(rgb: Raster, backdrop: Raster, inside: Raster) -> Raster:
    # OpenCV gives up the outermost pixels, so it gets a margin to give up.
    markers = np.pad(np.where(inside, 2, backdrop).astype(np.int32), 1, mode="edge")
    cv2.watershed(np.pad(rgb, ((1, 1), (1, 1), (0, 0)), mode="edge"), markers)
    found: Raster = markers[1:-1, 1:-1] != 1
    return found


def _sharpened(rgb: Raster, region: Raster) -> Raster:
    """The outline at the picture's size (2048 px at most), snapped to its edges and antialiased."""
    size = size_of(rgb, min(1, 2048 / max(rgb.shape[:2])))
    zoom = size[0] / region.shape[1]
    large = resize(blur(region.astype(np.float32), 1.0), size) > 0.5
    if zoom > 1.5:
        large = _watershed(resize(rgb, size), ~grow(large, zoom), shrink(large, 1.5 * zoom))
    return np.clip(resize(_drawn_smoothly(large, max(1.0, zoom) ** 0.6), size_of(rgb)), 0, 1)


def _drawn_smoothly(region: Raster, unit: float) -> Raster:
    """A watershed wanders by a pixel or two where an edge is faint. That is smoothed away, and corners are kept."""
    rings = []
    for contour in cv2.findContours(region.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        points = contour[:, 0].astype(float)
        near, far = (gaussian_filter1d(points, sigma * unit, axis=0, mode="wrap") for sigma in (1, 6))
        sharpness = np.clip(np.linalg.norm(far - near, axis=1) / unit - 1.5, 0, 1)
        corner = gaussian_filter1d(maximum_filter1d(sharpness, round(12 * unit), mode="wrap"), 2 * unit, mode="wrap")
        rings.append(np.round(16 * (far + corner[:, None] * (near - far))).astype(np.int32))
    coverage = cv2.fillPoly(np.zeros(region.shape, np.uint8), rings, (255,), cv2.LINE_AA, shift=4)
    # A little generous: a rim of the old colour shows far more than half a pixel of backdrop.
    cv2.polylines(coverage, rings, True, (255,), 1, cv2.LINE_AA, shift=4)
    return coverage.astype(np.float32) / 255

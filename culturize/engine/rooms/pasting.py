"""The control: the object is painted out, and a real one from the other culture is pasted in its place.

A careless paste would lose any comparison, so this one gets the best-fitting real object, at the old one's size and
footing, behind whatever hid the old one, in the same light and with the same edge as a translation.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from PIL import Image

from culturize.engine.rooms.blending import bled, feather_width, frame_round, set_in
from culturize.engine.rooms.filters import blur, mix, ramp, resized, signed_distance, to_floats
from culturize.engine.rooms.light import read_light
from culturize.engine.rooms.regions import Box, Floats, Outline, Pixels

FIT_SIDE = 48
SIZE_RANGE = (0.85, 1.25)  # Of the old object's size, as the side of a square of equal area.
INPAINT_SIDE = 640


@dataclass(frozen=True, eq=False)
class Cutout:
    """A real object with its outline, in its own photograph."""

    image: Image.Image
    outline: Outline


@dataclass(frozen=True)
class Fit:
    box: Box  # Where the new object goes, in the room. It may run off the picture.
    uncovered: float  # The share of the old object that the new one leaves showing, and that is inpainted.
    cost: float


def fit(new: Outline, old: Outline) -> Fit:
    """The size and place, standing on the old object's base, that hide most of it and least of anything else."""
    scale = FIT_SIDE / max(old.box.width, old.box.height)
    target = _scaled(old.alpha, old.box.width * scale, old.box.height * scale)
    silhouette = _scaled(new.alpha, 2 * FIT_SIDE, 2 * FIT_SIDE)
    equal = np.sqrt(old.box.area / new.box.area)
    same_height = float(np.clip(old.box.height / new.box.height / equal, *SIZE_RANGE))
    small_old = Outline(Box(0, 0, *target.shape[::-1]), target)
    fits = []
    for size, shift in product((same_height, min(same_height * 1.07, SIZE_RANGE[1])), (0, -0.05, 0.05)):
        width, height = (max(1, round(side * equal * size)) for side in (new.box.width, new.box.height))
        left = round((old.box.width - width) / 2 + shift * old.box.width)
        place = Box(left, old.box.height - height, left + width, old.box.height)
        small = _scaled(silhouette, width * scale, height * scale)
        small_box = Box(0, 0, *small.shape[::-1]).moved(round(place.left * scale), round(place.top * scale))
        shared = small_old.shared_area(Outline(small_box, small))
        whole = max(small_old.area, 1)
        uncovered, spill = 1 - shared / whole, (np.count_nonzero(small >= 128) - shared) / whole
        # Inpainting shows more than overlap does; and an enlarged picture is softer than the room.
        cost = 2 * uncovered + 0.5 * spill + 0.15 * max(0, np.log2(equal * size))
        fits.append(Fit(place.moved(*old.box[:2]), uncovered, float(cost)))
    return min(fits, key=lambda option: option.cost)


def rank_cutouts(candidates: Sequence[Outline], old: Outline) -> list[int]:
    """Indices of the candidates, best fit first."""
    costs = [fit(candidate, old).cost for candidate in candidates]
    return sorted(range(len(costs)), key=costs.__getitem__)


def paste_in_place(
    room: Image.Image, result: Image.Image, old: Outline, cutout: Cutout, in_front: Sequence[Outline] = ()
) -> Fit:
    placed = fit(cutout.outline, old)
    feather, frame = feather_width(room), frame_round(placed.box.joined(old.box), room)
    light = read_light(room, old, frame)
    photo, old_alpha = to_floats(np.asarray(result.crop(frame))), old.over(frame)
    hidden = np.maximum.reduce([_intruders(old_alpha), *(outline.over(frame) for outline in in_front)])
    surface, alpha = _placed(cutout, placed.box, frame)
    depth = signed_distance(alpha)
    clear = -signed_distance(hidden)
    hole = np.minimum(signed_distance(old_alpha) + 2.5 * feather, clear)
    backdrop = _painted_out(photo, hole, hidden, feather) * _contact_shadow(alpha, placed.box, frame, clear)
    set_in(result, frame, backdrop, bled(surface, depth, feather), np.minimum(depth - feather / 2, clear), light)
    return placed


def _scaled(alpha: Pixels, width: float, height: float) -> Pixels:
    size = (max(1, round(width)), max(1, round(height)))
    return np.asarray(Image.fromarray(alpha).resize(size, Image.Resampling.BILINEAR, reducing_gap=2))


def _placed(cutout: Cutout, place: Box, frame: Box) -> tuple[Floats, Pixels]:
    """The cutout's colours and coverage over the frame."""
    canvas = Image.new("RGB", (frame.width, frame.height))
    scaled = cutout.image.resize((place.width, place.height), Image.Resampling.LANCZOS, box=cutout.outline.box)
    canvas.paste(scaled, place.relative_to(frame)[:2])
    # Enlarged as distances, a staircase edge becomes a smooth one. One pixel of the old backdrop is shaved off.
    distance = blur(signed_distance(np.pad(cutout.outline.alpha, 1)), 1)[1:-1, 1:-1]
    solid = resized(distance, (place.width, place.height)) > 0.7
    return to_floats(np.asarray(canvas)), Outline(place, solid.astype(np.uint8) * 255).over(frame)


def _intruders(alpha: Pixels) -> Pixels:
    """Narrow cuts into an outline, which are stems, leaves and table legs standing in front of the object."""
    radius = float(np.sqrt(np.count_nonzero(alpha))) / 14
    margin = int(radius) + 2
    depth = signed_distance(np.pad(alpha, margin))
    closed = signed_distance((depth > -radius).astype(np.uint8) * 255) > radius
    _, labels = cv2.connectedComponents((closed & (depth < -1)).astype(np.uint8))
    deep = np.unique(labels[closed & (signed_distance(closed.astype(np.uint8) * 255) > radius / 2)])
    cuts = np.isin(labels, deep[deep > 0])
    return cuts[margin:-margin, margin:-margin].astype(np.uint8) * 255


def _painted_out(photo: Floats, hole: Floats, hidden: Pixels, feather: float) -> Floats:
    """OpenCV's inpainting (Telea 2004) gives the colours. It smears, so the grain is mirrored in from outside."""
    height, width = hole.shape
    unknown = ((hole > 0) | (hidden > 0)).astype(np.uint8)
    if unknown.all():
        return photo
    scale = min(1, INPAINT_SIDE / max(height, width))
    # Squeezed sideways, the hole fills from left and right, so table edges and shelves run straight through it.
    size = (max(8, round(width * scale / 5)), max(1, round(height * scale)))
    small = (resized(photo, size) * 255).round().astype(np.uint8)
    filled = cv2.inpaint(small, (resized(unknown.astype(np.float32), size) > 0).astype(np.uint8), 3, cv2.INPAINT_TELEA)
    colours = blur(resized(to_floats(filled.astype(np.uint8)), (width, height)), feather)

    _, nearest = cv2.distanceTransformWithLabels(unknown, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    known, inside = np.argwhere(unknown == 0), np.argwhere(hole > 0)
    mirrored = (2 * known[nearest[hole > 0] - 1] - inside).clip(0, (height - 1, width - 1))
    grain = np.where(unknown[..., None], 0, photo - blur(photo, 2 * feather)).clip(-0.02, 0.02)
    colours[hole > 0] += grain[mirrored[:, 0], mirrored[:, 1]]
    return mix(photo, colours, ramp(hole, 0, feather))


def _contact_shadow(alpha: Pixels, place: Box, frame: Box, clear: Floats) -> Floats:
    """A darkening just round the new object's foot, without which it floats. The old cast shadow stays as it is."""
    rows = np.arange(frame.top, frame.bottom, dtype=np.float32)[:, None]
    foot = to_floats(alpha) * ramp(rows, place.bottom - 0.08 * place.height, place.bottom)
    sigma = max(1.0, place.height / 70)
    nearness = ramp(signed_distance(alpha), -3 * sigma, 0) * ramp(clear, 0, 1)
    shadow: Floats = 1 - 0.9 * (blur(foot, sigma) * nearness)[..., None]
    return shadow

"""The control: the object is painted out, and a real one from the other culture is pasted in its place.

A careless paste would lose any comparison, so this one gets the best-fitting real object, at the old one's size and
footing, behind whatever hid the old one, in the same light and with the same edge as a translation.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from culturize.engine.rasters import blur, resize, spread
from culturize.engine.rooms.blending import bled, feather_width, frame_round, set_in
from culturize.engine.rooms.filters import mix, ramp, signed_distance, to_floats, to_pixels
from culturize.engine.rooms.fitting import Fit, RealObject, Silhouette, fit
from culturize.engine.rooms.light import read_light
from culturize.engine.rooms.regions import Box, Floats, Outline, Pixels

INPAINT_SIDE = 640


def paste_in_place(
    room: Image.Image, result: Image.Image, old: Outline, real: RealObject, in_front: Sequence[Outline] = ()
) -> Fit:
    placed = fit(Silhouette.of(real.outline), old)
    frame = frame_round(placed.box.grown(placed.box.height // 22).joined(old.box), room)
    light = read_light(room, old, frame)
    feather = feather_width(room, light.defocus)
    photo, old_alpha = to_floats(np.asarray(result.crop(frame))), old.over(frame)
    hidden = np.maximum.reduce([_intruders(old_alpha), *(outline.over(frame) for outline in in_front)])
    surface, alpha = _placed(real, placed.box, frame)
    depth = signed_distance(alpha)
    clear = -signed_distance(hidden)
    # The hole is wider than the outline, since a rim or a glint that it missed would be left in the air.
    fringe = min(float(np.sqrt(old.area)) / 50, 3 * feather)
    hole = np.minimum(signed_distance(old_alpha) + 2.5 * feather + fringe, clear)
    backdrop = _painted_out(photo, hole, hidden, feather) * _contact_shadow(alpha, placed.box, frame, clear)
    set_in(result, frame, backdrop, bled(surface, depth, feather), np.minimum(depth - feather / 2, clear), light)
    return placed


def _placed(real: RealObject, place: Box, frame: Box) -> tuple[Floats, Pixels]:
    """The real object's colours and coverage over the frame."""
    canvas = Image.new("RGB", (frame.width, frame.height))
    scaled = real.image.resize((place.width, place.height), Image.Resampling.LANCZOS, box=real.outline.box)
    canvas.paste(scaled, place.relative_to(frame)[:2])
    # Enlarged as distances, a staircase edge becomes a smooth one. One pixel of the old backdrop is shaved off.
    sigma = max(1, float(np.sqrt(real.outline.area)) / 120)
    distance = blur(signed_distance(np.pad(real.outline.alpha, 8)).clip(-2 * sigma, 2 * sigma), sigma)[8:-8, 8:-8]
    solid = resize(distance, (place.width, place.height)) > 0.7
    return to_floats(np.asarray(canvas)), Outline(place, solid.astype(np.uint8) * 255).over(frame)


def _intruders(alpha: Pixels) -> Pixels:
    """Narrow cuts into an outline, which are stems, leaves and table legs standing in front of the object."""
    radius = float(np.sqrt(np.count_nonzero(alpha))) / 14
    margin = int(radius) + 2
    contours, _ = cv2.findContours(alpha, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    whole = cv2.drawContours(alpha.copy(), contours, -1, 255, cv2.FILLED)  # What is enclosed comes from nowhere.
    depth = signed_distance(np.pad(whole, margin))
    closed = signed_distance((depth > -radius).astype(np.uint8) * 255) > radius
    _, labels = cv2.connectedComponents((closed & (depth < -1)).astype(np.uint8))
    deep = np.unique(labels[closed & (signed_distance(closed.astype(np.uint8) * 255) > radius / 2)])
    cuts = np.isin(labels, deep[deep > 0])
    return cuts[margin:-margin, margin:-margin].astype(np.uint8) * 255


def _painted_out(photo: Floats, hole: Floats, hidden: Pixels, feather: float) -> Floats:
    """OpenCV's Navier-Stokes inpainting gives the colours. It smears, so the grain is mirrored in from outside."""
    height, width = hole.shape
    unknown = ((hole > 0) | (hidden > 0)).astype(np.uint8)
    if unknown.all():
        return photo
    scale = min(1, INPAINT_SIDE / max(height, width))
    # Squeezed sideways, the hole fills from left and right, so table edges and shelves run straight through it.
    size = (max(8, round(width * scale / 5)), max(1, round(height * scale)))
    small = to_pixels(resize(photo, size))
    filled = cv2.inpaint(small, (resize(unknown.astype(np.float32), size) > 0).astype(np.uint8), 3, cv2.INPAINT_NS)
    colours = blur(resize(to_floats(filled.astype(np.uint8)), (width, height)), feather)

    _, nearest = cv2.distanceTransformWithLabels(unknown, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    known, inside = np.argwhere(unknown == 0), np.argwhere(hole > 0)
    mirrored = (2 * known[np.asarray(nearest, np.int32)[hole > 0] - 1] - inside).clip(0, (height - 1, width - 1))
    grain = np.where(unknown[..., None], 0, photo - spread(photo, 1 - unknown, 2 * feather)).clip(-0.02, 0.02)
    colours[hole > 0] += grain[mirrored[:, 0], mirrored[:, 1]]
    return mix(photo, colours, ramp(hole, 0, feather))


def _contact_shadow(alpha: Pixels, place: Box, frame: Box, clear: Floats) -> Floats:
    """A darkening just round the new object's foot, without which it floats. The old cast shadow stays as it is."""
    rows = np.arange(frame.top, frame.bottom, dtype=np.float32)[:, None]
    # The higher a pixel is above the ground, the less the object shades what is beside it.
    low = ramp(rows, place.bottom - 0.12 * place.height, place.bottom - 0.02 * place.height)
    nearness = ramp(signed_distance(alpha), -max(3.0, place.height // 22), 0)
    shadow: Floats = 1 - (low * ramp(clear, 0, 1) * (0.25 * nearness**2 + 0.35 * nearness**8))[..., None]
    return shadow

"""Setting an object into a room. The translated object and the pasted control both go through `set_in`."""

from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from culturize.engine.rooms.filters import LUMA, blur, mix, ramp, signed_distance, spread, to_floats, to_pixels
from culturize.engine.rooms.light import Light, read_light
from culturize.engine.rooms.regions import Box, Floats, Outline

#: Takes an evenly lit object and its mask, and returns the other culture's version at the same size.
Translate = Callable[[Image.Image, Floats], Image.Image]
FEATHERS = 4  # No pixel changes that is further outside an outline than this many feather widths.


def feather_width(room: Image.Image) -> float:
    """About the softness of an edge in a photograph of this size, in pixels."""
    return max(0.7, max(room.size) / 2200)


def frame_round(box: Box, room: Image.Image) -> Box:
    return box.grown(round(3 * FEATHERS * feather_width(room))).within(Box(0, 0, *room.size))


def snap_to_edges(room: Image.Image, outline: Outline) -> Outline:
    """Moves the outline by a few pixels onto the photograph's own edge, wherever the two sides differ in colour."""
    feather, frame = feather_width(room), frame_round(outline.box, room)
    band = float(np.clip(np.sqrt(outline.area) / 80, 1.5 * feather, 2 * FEATHERS * feather))
    photo, depth = blur(to_floats(np.asarray(room.crop(frame))), feather / 2), signed_distance(outline.over(frame))
    edge = np.abs(depth) < band
    inner = spread(photo, ramp(depth, 0, band) ** 2, band)[edge]
    outer = spread(photo, ramp(-depth, 0, band) ** 2, band)[edge]
    gap = inner - outer
    apart = (gap * gap).sum(axis=1)
    # Where the pixel's colour lies between the two, pulled towards the segmenter's view as they grow alike.
    doubt = 0.002
    seen = ((photo[edge] - outer) * gap).sum(axis=1).clip(0, apart)
    cover = ramp(depth, -band, band)
    cover[edge] = 0.3 * cover[edge] + 0.7 * (seen + doubt * cover[edge]) / (apart + doubt)
    return Outline.trimmed(frame, (blur(cover, feather) > 0.5).astype(np.uint8) * 255) or outline


def translate_in_place(room: Image.Image, result: Image.Image, outline: Outline, translate: Translate) -> None:
    """Takes the room's light off the object, translates it, and draws it on `result` in that light again."""
    feather, frame = feather_width(room), frame_round(outline.box, room)
    light = read_light(room, outline, frame)
    depth = signed_distance(outline.over(frame))
    # The object's own colours run on past its edge, so that the translator draws no line round it.
    studio = bled(light.removed(to_floats(np.asarray(room.crop(frame)))), depth, feather)
    mask = (depth > -FEATHERS * feather).astype(np.float32)
    surface = to_floats(np.asarray(translate(Image.fromarray(to_pixels(studio)), mask)))
    surface *= _lost_relief(studio, surface, ramp(depth, 0, feather), light.plainness)[..., None]
    # The old object's fringe would show as a halo round a darker one, so the wall runs in under the edge.
    under = to_floats(np.asarray(result.crop(frame)))
    wall = spread(under, ramp(-depth, 2 * feather, 3 * feather), feather)
    set_in(result, frame, mix(under, wall, ramp(depth, -3 * feather, -1.5 * feather)), surface, depth, light)


def set_in(room: Image.Image, frame: Box, backdrop: Floats, surface: Floats, depth: Floats, light: Light) -> None:
    """Lights a studio `surface` and lays it over `backdrop` wherever `depth` is positive, with a feathered edge."""
    feather = feather_width(room)
    alpha = ramp(cv2.GaussianBlur(depth, (0, 0), feather).astype(np.float32), -1.5 * feather, 0.5 * feather)
    room.paste(Image.fromarray(to_pixels(mix(backdrop, light.applied(surface), alpha))), frame[:2])


def bled(surface: Floats, depth: Floats, feather: float) -> Floats:
    """An object with its mixed edge pixels, and all beyond them, replaced by its own nearest colours."""
    return mix(
        spread(surface, ramp(depth, -0.2, 2 * feather) ** 4, feather), surface, ramp(depth, feather, 2 * feather)
    )


def _lost_relief(before: Floats, after: Floats, weight: Floats, plainness: float) -> Floats:
    """The folds and ribs of a plain object, as a factor of brightness, so far as the translator dropped them."""
    sigma = max(float(np.sqrt(weight.sum())) / 16, 1)
    old, new = (tone - spread(tone, weight, sigma) for tone in (np.log(x @ LUMA + 0.05) for x in (before, after)))
    kept = float((old * new * weight).sum() / ((old * old * weight).sum() + 1e-6))
    relief: Floats = np.exp(old.clip(-0.7, 0.15) * plainness * (1 - float(np.clip(kept, 0, 1))))
    return relief

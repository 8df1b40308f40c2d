"""Setting an object into a room. The translated object and the pasted control both go through `set_in`."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from culturize.engine.rasters import blur, spread
from culturize.engine.rooms.filters import LUMA, mix, ramp, signed_distance, to_floats, to_pixels
from culturize.engine.rooms.light import STUDIO_WHITE, Light, read_light
from culturize.engine.rooms.regions import Box, Floats, Outline

#: Takes an evenly lit object and its mask, and returns the other culture's version at the same size.
Translate = Callable[[Image.Image, Floats], Image.Image]
FEATHERS = 4  # No pixel changes that is further outside an outline than this many feather widths.
IN_FOCUS = 0.9  # Pixels of blur that a sharp photograph has, and so a new surface too.
ALIKE = 0.012  # The squared difference of two colours at which their edge is trusted by half.


def feather_width(room: Image.Image, defocus: float = 0) -> float:
    """About the softness of an edge in a photograph of this size, in pixels: up to twice that out of focus."""
    sharp = max(0.7, max(room.size) / 2200)
    return min(max(sharp, 1.25 * defocus), 2 * sharp)


def frame_round(box: Box, room: Image.Image) -> Box:
    return box.grown(round(3 * FEATHERS * feather_width(room))).within(Box(0, 0, *room.size))


def snap_to_edges(room: Image.Image, outline: Outline) -> Outline:
    """Moves the outline by a few pixels onto the photograph's own edge, wherever the two sides differ in colour."""
    feather, frame = feather_width(room), frame_round(outline.box, room)
    band = float(np.clip(np.sqrt(outline.area) / 80, 3 * feather, 2 * FEATHERS * feather))
    photo, depth = blur(to_floats(np.asarray(room.crop(frame))), feather / 2), signed_distance(outline.over(frame))
    # The segmenter's edge is a little wavy, which a dark glaze on a pale wall would show up.
    expected = ramp(blur(depth.clip(-3 * band, 3 * band), 1.2 * band), -band, band)
    edge = np.abs(depth) < band
    inner = spread(photo, ramp(depth, 0, band) ** 2, band)[edge]
    outer = spread(photo, ramp(-depth, 0, band) ** 2, band)[edge]
    gap = inner - outer
    apart = (gap * gap).sum(axis=1)
    # Where the pixel's colour lies between the two, pulled towards the segmenter's view as they grow alike.
    seen = ((photo[edge] - outer) * gap).sum(axis=1).clip(0, apart)
    cover = (depth > 0).astype(np.float32)
    cover[edge] = 0.35 * expected[edge] + 0.65 * (seen + ALIKE * expected[edge]) / (apart + ALIKE)
    return Outline.trimmed(frame, (blur(cover, 1.2 * feather) > 0.5).astype(np.uint8) * 255) or outline


def translate_in_place(room: Image.Image, result: Image.Image, outline: Outline, translate: Translate) -> None:
    """Takes the room's light off the object, translates it, and draws it on `result` in that light again."""
    frame = frame_round(outline.box, room)
    light = read_light(room, outline, frame)
    feather, depth = feather_width(room, light.defocus), signed_distance(outline.over(frame))
    # The object's own colours run on past its edge, so that the translator draws no line round it.
    studio = bled(light.removed(to_floats(np.asarray(room.crop(frame)))), depth, feather)
    mask = (depth > -FEATHERS * feather).astype(np.float32)
    smooth, relief = _without_relief(studio, depth, light.plainness)
    surface = to_floats(np.asarray(translate(Image.fromarray(to_pixels(smooth)), mask))) * relief
    # The old object's fringe would show as a halo round a darker one, so the wall runs in under the edge.
    under = to_floats(np.asarray(result.crop(frame)))
    wall = spread(under, ramp(-depth, 2.5 * feather, 4 * feather), feather)
    set_in(result, frame, mix(under, wall, ramp(depth, -3.5 * feather, -2 * feather)), surface, depth, light)


def set_in(room: Image.Image, frame: Box, backdrop: Floats, surface: Floats, depth: Floats, light: Light) -> None:
    """Lights a studio `surface` and lays it over `backdrop` wherever `depth` is positive, with a feathered edge."""
    feather = feather_width(room, light.defocus)
    if light.defocus > IN_FOCUS:
        surface = blur(surface, float(np.sqrt(light.defocus**2 - IN_FOCUS**2)))
    alpha = ramp(blur(depth, feather), -1.5 * feather, 0.5 * feather)
    # Museums expose for the highlights, so their whites are grey.
    exposure = float(np.clip(STUDIO_WHITE / (np.percentile(_sample(surface, depth) @ LUMA, 95) + 0.01), 1, 1.25))
    room.paste(Image.fromarray(to_pixels(mix(backdrop, light.applied(surface * exposure), alpha))), frame[:2])


def bled(surface: Floats, depth: Floats, feather: float) -> Floats:
    """An object with its mixed edge pixels, and all beyond them, replaced by its own nearest colours."""
    return mix(
        spread(surface, ramp(depth, -0.2, 2 * feather) ** 4, feather), surface, ramp(depth, feather, 2 * feather)
    )


def _without_relief(studio: Floats, depth: Floats, plainness: float) -> tuple[Floats, Floats]:
    """A plain object in its one colour, lest its folds and ribs be translated as ornament; and those, as a factor."""
    sample = _sample(studio, depth)
    colour = sample[sample @ LUMA >= np.percentile(sample @ LUMA, 30)].mean(axis=0)
    smooth = studio + 0.95 * plainness * (colour - studio)
    relief: Floats = ((studio @ LUMA + 0.03) / (smooth @ LUMA + 0.03)).clip(0.15, 1.6)
    # A surface darkens as it turns away. Without that, bold ornament makes a pale object look cut out of paper.
    turning = (1 - ramp(depth, 0, max(1, float(depth.max()) / 2.5))) ** 2
    return smooth, (relief * (1 - 0.2 * plainness * turning))[..., None]


def _sample(surface: Floats, depth: Floats) -> Floats:
    """The colours of some thousands of the object's pixels, and always of at least one."""
    step = max(1, max(depth.shape) // 256)
    few = depth[::step, ::step]
    colours: Floats = surface[::step, ::step][few >= min(0.5, few.max())]
    return colours

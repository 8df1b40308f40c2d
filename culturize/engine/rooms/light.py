"""The light that falls on an object, read from the object and from what is round it.

Translators and museums show objects under even, white studio light. A room's photograph is taken here as
`black + gain * studio picture`. Display values are close to a power of the light, so the gain multiplies them directly.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from culturize.engine.rasters import resize
from culturize.engine.rooms.filters import LUMA, local_mean, ramp, to_floats
from culturize.engine.rooms.regions import Box, Floats, Outline

STUDIO_WHITE = 0.92  # How bright a white glaze is in a museum's photograph.
STUDY_SIDE = 192  # Light varies slowly, so it is read from a copy this small.


@dataclass(frozen=True, eq=False)
class Light:
    white: Floats  # (3,): how a white surface looks here, where it is best lit
    black: float
    shade: Floats  # (height, width): the share of that light at each pixel of the frame
    plainness: float  # 1 where the object has one colour, so that all of its contrast is light and shadow

    def applied(self, studio: Floats) -> Floats:
        lit: Floats = self.black + (self.white - self.black) * self.shade[..., None] * _shoulder(studio / STUDIO_WHITE)
        return lit

    def removed(self, photo: Floats) -> Floats:
        studio = STUDIO_WHITE * (photo - self.black) / ((self.white - self.black) * self.shade[..., None])
        return np.asarray(studio.clip(0, 1), np.float32)


def read_light(room: Image.Image, outline: Outline, frame: Box) -> Light:
    photo, weight = _small(room, frame, outline)
    inside = weight >= weight.max() / 2
    brightness = photo @ LUMA
    size = float(np.sqrt(inside.sum()))

    reach = outline.box.grown(max(outline.box.width, outline.box.height)).within(Box(0, 0, *room.size))
    nearby = _small(room, reach, outline)[0].reshape(-1, 3)
    own, ambient = float(np.percentile(brightness[inside], 92)), max(float(np.percentile(nearby @ LUMA, 80)), 0.15)
    level = max(own, ambient)
    black = float(min(np.percentile(nearby.min(axis=1), 0.5), 0.06, level / 4))

    # Shadows change brightness and hardly hue; a pattern changes both, and sharply.
    hue = (photo[inside] + 0.05) / (photo[inside] + 0.05).sum(axis=1, keepdims=True)
    tone = np.log(brightness + 0.03)
    contrast = float(np.abs(tone - local_mean(tone, weight, size / 12))[inside].mean())
    plainness = float(1 - ramp(np.array(max(float(hue.std(axis=0).max()) / 0.06, contrast / 0.3)), 0.5, 1))
    broad = local_mean(tone, weight, size * (0.25 - 0.19 * plainness))
    shade = np.exp((broad - np.percentile(broad[inside], 90)) * (0.5 + 0.5 * plainness)).clip(0.25, 1.05)
    # What far outshines its surroundings is lit from within, like a lampshade, and shows the light's own colour.
    glow = float(np.clip(own / ambient - 1.5, 0, 1)) * (own > 0.7)
    glowing = photo[inside & (brightness >= own)].mean(axis=0)
    white = (
        np.minimum((1 - glow) * _colour(nearby) * level + glow * glowing, 0.97).clip(black + 0.05).astype(np.float32)
    )
    return Light(white, black, resize(shade.astype(np.float32), (frame.width, frame.height)), plainness)


def _small(room: Image.Image, frame: Box, outline: Outline) -> tuple[Floats, Floats]:
    scale = min(1, STUDY_SIDE / max(frame.width, frame.height))
    size = (max(1, round(frame.width * scale)), max(1, round(frame.height * scale)))
    photo = np.asarray(room.resize(size, Image.Resampling.BOX, box=frame))
    cover = to_floats(np.asarray(Image.fromarray(outline.over(frame)).resize(size, Image.Resampling.BOX)))
    return to_floats(photo), cover**4 + 1e-6  # Edge pixels are partly the wall's.


def _colour(nearby: Floats) -> Floats:
    """The light's tint, of brightness 1: that of the brighter surfaces, trusting the nearly neutral ones most."""
    brightness = nearby @ LUMA
    bright = nearby[brightness >= np.median(brightness)] + 0.01
    saturation = 1 - bright.min(axis=1) / bright.max(axis=1)
    tint = np.average(bright, axis=0, weights=np.exp(-4 * saturation) * (bright @ LUMA))
    tint = (tint / (tint @ LUMA)).clip(0.7, 1.25)  # Beyond that it is paint, not light.
    colour: Floats = tint / (tint @ LUMA)
    return colour


def _shoulder(values: Floats) -> Floats:
    """Rolls highlights off, so that nothing comes out much brighter than the room's own white."""
    rolled: Floats = np.minimum(values, 0.9 + (values - 0.9) * 0.65)
    return rolled

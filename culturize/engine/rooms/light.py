"""The light that falls on an object, read from the object and from what is round it.

Translators and museums show objects under even, white studio light. A room's photograph is taken here as
`black + gain * studio picture`. Display values are close to a power of the light, so the gain multiplies them directly.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from culturize.engine.rasters import blur, resize, slope, spread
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
    defocus: float  # The blur of the lens at the object's distance, as a Gaussian's sigma in pixels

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

    tone = np.log(brightness + 0.03)
    plainness = _plainness(photo, weight, inside)
    broad = local_mean(tone, weight, size * (0.25 - 0.19 * plainness))
    shade = np.exp((broad - np.percentile(broad[inside], 90)) * (0.5 + 0.5 * plainness)).clip(0.25, 1.05)
    # What far outshines its surroundings is lit from within, like a lampshade, and shows the light's own colour.
    glow = float(np.clip(own / ambient - 1.5, 0, 1)) * (own > 0.7)
    glowing = photo[inside & (brightness >= np.median(brightness[inside]))].mean(axis=0)
    white = (
        np.minimum((1 - glow) * _colour(nearby) * level + glow * glowing, 0.97).clip(black + 0.05).astype(np.float32)
    )
    shade = resize(shade.astype(np.float32), (frame.width, frame.height))
    return Light(white, black, shade, plainness, _defocus(room, outline))


def _plainness(photo: Floats, weight: Floats, inside: np.ndarray) -> float:
    """Shadows change brightness, and hue only by degrees. A pattern changes hue from one spot to the next."""
    size = float(np.sqrt(inside.sum()))
    hue = (photo + 0.05) / (photo + 0.05).sum(axis=2, keepdims=True)
    mottling = np.abs(hue - spread(hue, weight, max(size / 25, 1))).max(axis=2)[inside]
    tone = np.log(photo @ LUMA + 0.03)
    contrast = np.abs(tone - local_mean(tone, weight, size / 60))[inside].mean()  # For black and white.
    return float(1 - ramp(np.array(max(mottling.mean() / 0.02, contrast / 0.24)), 0.8, 1))


def _defocus(room: Image.Image, outline: Outline) -> float:
    """From how much more blurring flattens the object's edge (Zhuo and Sim 2011), where that edge is clearest."""
    contours, _ = cv2.findContours(outline.alpha, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE, offset=outline.box[:2])
    edge = np.concatenate(contours)[:, 0]
    places = (Box(x, y, x + 1, y + 1).grown(12) for x, y in edge[:: len(edge) // 64 + 1].tolist())
    patches = [to_floats(np.asarray(room.crop(box))) for box in places if box.within(Box(0, 0, *room.size)) == box]
    if not patches:
        return 0
    fine, coarse = (np.array([slope(blur(patch, sigma))[9:16, 9:16].max() for patch in patches]) for sigma in (1, 3))
    ratio = np.percentile((fine / (coarse + 1e-6))[coarse >= np.median(coarse)], 70) ** 2
    # An edge's slope goes as 1 / √(defocus² + sigma²), and measuring a slope adds about 0.4 to sigma².
    return float(np.sqrt(max(9.4 - 1.4 * ratio, 0) / (ratio - 1))) if ratio > 1.1 else 0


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

"""What the generator sees and paints with, for any window on an object at any magnification."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np
import torch
from torch import Tensor

from culturize.engine.quick.surfaces import Surface, ink_of
from culturize.engine.quick.swatches import Swatch
from culturize.engine.rasters import LUMA, Raster, blur, resize

WASH = 1 / 130  # the width of a brush's outline, as a share of the object's span


@dataclass(frozen=True)
class Window:
    """Part of an object as it would be if resized to `whole`. Pairs are (x, y), in pixels."""

    whole: tuple[int, int]
    corner: tuple[int, int]
    size: tuple[int, int]

    def sample(self, raster: Raster, interpolation: int = cv2.INTER_LINEAR) -> Raster:
        """`raster` covers the whole object, at a resolution of its own."""
        if raster.shape[1] > 1.25 * self.whole[0]:
            raster = resize(raster, self.whole)
        x, y = raster.shape[1] / self.whole[0], raster.shape[0] / self.whole[1]
        left, top = (self.corner[0] + 0.5) * x - 0.5, (self.corner[1] + 0.5) * y - 0.5
        return cv2.warpAffine(
            raster,
            np.array([[x, 0, left], [0, y, top]]),
            self.size,
            flags=interpolation | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    def place(self, axis: int) -> Raster:
        """Of each column (axis 0) or row (1): from 0 to 1 across the object's box."""
        pixels = np.arange(self.size[axis], dtype=np.float32) + self.corner[axis] + 0.5
        return pixels / self.whole[axis]

    def coverage(self, mask: Raster) -> Raster:
        columns, rows = (np.abs(self.place(axis) - 0.5) < 0.5 for axis in (0, 1))
        covered: Raster = self.sample(mask).astype(np.float32) / 255 * columns * rows[:, None]
        return covered


class Planes(NamedTuple):
    """Each is (batch, 1, height, width), but for the last five, which are RGB."""

    mask: Tensor
    ink: Tensor  # the source's figures
    wash: Tensor  # the same, blurred by a brush's width
    grain: Tensor  # the source's light and dark that ink leaves out: gloss, folds, scratches
    shade: Tensor
    depth: Tensor  # distance from the outline
    height: Tensor
    room: Tensor
    ornament: Tensor  # the swatch's ink, where there is room for it
    tint: Tensor  # the ornament's colour that its ink leaves out
    ground: Tensor
    pigment: Tensor
    source: Tensor
    source_ground: Tensor

    @classmethod
    def stack(cls, samples: list[Raster], device: torch.device) -> Self:
        stacked = torch.from_numpy(np.stack(samples)).to(device)
        return cls(*stacked.split([1] * 9 + [3] * 5, dim=1))


def draw_planes(surface: Surface, swatch: Swatch, window: Window) -> Raster:
    """(24, height, width), in the order of `Planes`."""
    rgb = window.sample(surface.cutout.rgb, cv2.INTER_CUBIC).astype(np.float32) / 255
    own_ground = window.sample(surface.ground)
    shade, depth, room, across = cv2.split(window.sample(surface.layout))
    deviation = rgb - own_ground
    # The foot of the curve is flat, so that stains and noise on the ground do not become ink.
    ink = np.clip((ink_of(deviation, surface.pigment) - 0.16) / 0.84, 0, 1.3)
    grain = deviation @ LUMA - ink * float(surface.pigment @ LUMA)
    span = float(np.sqrt(window.whole[0] * window.whole[1]))
    height = np.broadcast_to(window.place(1)[:, None], ink.shape)
    ground, lent = _wrap(swatch, across, height, span, surface.cutout.aspect)
    # Strokes thin out towards a figure, as a painter's would; fading them would leave ghosts.
    ornament = np.maximum(lent[..., 0] - 1.5 * (1 - room), 0)
    singles = [window.coverage(surface.cutout.mask), ink, blur(ink, max(0.5, WASH * span)), grain]
    pigment = np.broadcast_to(swatch.surface.pigment, rgb.shape)
    colours = [lent[..., 1:] * np.minimum(1.5 * ornament, 1)[..., None], ground, pigment, rgb, own_ground]
    return np.concatenate(
        [
            np.stack([*singles, shade, depth, height, room, ornament]),
            *(colour.transpose(2, 0, 1) for colour in colours),
        ],
        dtype=np.float32,
    )


def _wrap(swatch: Swatch, across: Raster, height: Raster, span: float, aspect: float) -> tuple[Raster, Raster]:
    """The swatch's layers laid round the body, top to bottom and mirrored at its sides."""
    own = swatch.surface.cutout
    ground, ornament = swatch.layers
    zoom = span / own.span
    if zoom < 0.8:
        ornament = blur(ornament, 0.4 / zoom)
    rows, columns = own.mask.shape
    repeats = (aspect / own.aspect) ** 0.7

    def lay(layer: Raster, turns: float, interpolation: int) -> Raster:
        x, y = (across * turns + 1) * columns / 2 - 0.5, height * rows - 0.5
        return cv2.remap(layer, x, y, interpolation, borderMode=cv2.BORDER_REFLECT)

    lent = lay(ornament, repeats, cv2.INTER_CUBIC)
    if zoom > 1.5:
        lent[..., 0] = _crisp(lent[..., 0], zoom)
    return lay(ground, 1.0, cv2.INTER_LINEAR), lent


def _crisp(ink: Raster, zoom: float) -> Raster:
    """Enlarged strokes get their edges back: each pixel moves towards the nearer local extreme."""
    reach = np.ones((2 * round(zoom) + 1,) * 2, np.uint8)
    ink = blur(ink, 0.3 * zoom)
    low, high = (blur(extreme(ink, reach), zoom) for extreme in (cv2.erode, cv2.dilate))
    contrast = high - low + 1e-3
    steepened = 0.5 + 0.5 * np.tanh(((ink - low) / contrast - 0.5) * min(10.0, 2.5 * zoom))
    crisp: Raster = 0.15 * ink + 0.85 * (low + contrast * steepened)
    return crisp

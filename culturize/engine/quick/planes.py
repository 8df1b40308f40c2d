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
RULE = 0.005  # the thickness of a border's line, as a share of the object's height
RIM, BODY = 0.16, 0.64  # shares of a swatch's height; the rest is its foot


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
    patina: Tensor  # the swatch's light and dark that ink leaves out: wear, gloss, uneven pigment
    shade: Tensor
    form: Tensor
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
        return cls(*stacked.split([1] * 11 + [3] * 5, dim=1))


def draw_planes(surface: Surface, swatch: Swatch, window: Window) -> Raster:
    """(26, height, width), in the order of `Planes`."""
    rgb = window.sample(surface.cutout.rgb, cv2.INTER_CUBIC).astype(np.float32) / 255
    own_ground = window.sample(surface.ground)
    shade, depth, room, across = cv2.split(window.sample(surface.layout))
    deviation = rgb - own_ground
    # The foot of the curve is flat, so that stains and noise on the ground do not become ink.
    ink = surface.drawn * np.clip((ink_of(deviation, surface.pigment) - 0.16) / 0.84, 0, 1.3)
    grain = deviation @ LUMA - ink * float(surface.pigment @ LUMA)
    span = float(np.sqrt(window.whole[0] * window.whole[1]))
    height = np.broadcast_to(window.place(1)[:, None], ink.shape)
    top, bottom = surface.frieze
    kept = ((height >= top) & (height <= bottom)).astype(np.float32)
    ink, grain, room = ink * kept, grain * kept, np.maximum(room, 1 - kept)
    ground, ornament, tint, patina = _wrap(swatch, across, height, room, span, surface.cutout.aspect)
    rules = _rules(window, surface.frieze, _registers(swatch, surface.cutout.aspect))
    ornament = np.maximum(ornament, rules[:, None] * (room > 0.3))
    singles = [window.coverage(surface.cutout.mask), ink, blur(ink, max(0.5, WASH * span)), grain, patina]
    colours = [tint, ground, np.broadcast_to(swatch.surface.pigment, rgb.shape), rgb, own_ground]
    return np.concatenate(
        [
            np.stack([*singles, shade, window.sample(surface.form), depth, height, room, ornament]),
            *(colour.transpose(2, 0, 1) for colour in colours),
        ],
        dtype=np.float32,
    )


def _registers(swatch: Swatch, aspect: float) -> int:
    """A tall object gets a low swatch several times over, since stretching it would blur it."""
    return max(1, round(swatch.surface.cutout.aspect / aspect))


def _rules(window: Window, frieze: tuple[float, float], registers: int) -> Raster:
    """For each row, the ink of a double line wherever ornament is cut, so that the cut looks meant."""
    seams = (RIM + BODY * np.arange(1, registers)) / (1 + (registers - 1) * BODY)
    top, bottom = frieze
    ink = np.zeros(window.size[1], np.float32)
    for cut, outwards in [(top, -1), (bottom, 1), *((seam, 1) for seam in seams)]:
        for line in (cut, cut + 3 * outwards * RULE) if 0 < cut < 1 else ():
            ink += np.clip(0.5 + window.whole[1] * (RULE / 2 - np.abs(window.place(1) - line)), 0, 0.9)
    return ink


def _wrap(
    swatch: Swatch, across: Raster, height: Raster, room: Raster, span: float, aspect: float
) -> tuple[Raster, Raster, Raster, Raster]:
    """The swatch's ground, ornament, tint and patina laid round the body, and mirrored at the swatch's sides."""
    own = swatch.surface.cutout
    ground, ornament, patina = swatch.layers
    rows, columns = own.mask.shape
    registers = _registers(swatch, aspect)
    repeats = (aspect * registers / own.aspect) ** 0.7
    zoom = span / own.span / (registers * repeats) ** 0.5
    if zoom < 0.8:
        ornament, patina = blur(ornament, 0.4 / zoom), blur(patina, 0.4 / zoom)
    # Only the first register has the lender's rim, and only the last its foot.
    down = height * (1 + (registers - 1) * BODY)
    down = down - BODY * np.clip((down - RIM) // BODY, 0, registers - 1)

    def lay(layer: Raster, x: Raster, y: Raster, interpolation: int) -> Raster:
        return cv2.remap(layer, (x + 1) * columns / 2 - 0.5, y * rows - 0.5, interpolation, None, cv2.BORDER_REFLECT)

    lent = lay(ornament, across * repeats, down, cv2.INTER_CUBIC)
    # Strokes thin out towards a figure, as a painter's would; fading them would leave ghosts.
    ink = np.maximum(lent[..., 0] - 1.5 * (1 - room), 0)
    if zoom > 1.5:
        ink, patina = _crisp(ink, zoom), patina * (1.5 / zoom)  # Enlarged, a fine patina would be blotches.
    tint = lent[..., 1:] * np.minimum(1.5 * ink, 1)[..., None]
    return (
        lay(ground, across, height, cv2.INTER_LINEAR),
        ink,
        tint,
        lay(patina, across * repeats, down, cv2.INTER_CUBIC),
    )


def _crisp(ink: Raster, zoom: float) -> Raster:
    """Enlarged strokes get their edges back: each pixel moves towards the nearer local extreme."""
    reach = np.ones((2 * round(zoom) + 1,) * 2, np.uint8)
    ink = blur(ink, 0.3 * zoom)
    low, high = (blur(extreme(ink, reach), zoom) for extreme in (cv2.erode, cv2.dilate))
    contrast = high - low + 1e-3
    steepened = 0.5 + 0.5 * np.tanh(((ink - low) / contrast - 0.5) * min(14.0, 3.5 * zoom))
    crisp: Raster = 0.1 * ink + 0.9 * (low + contrast * steepened)
    # Pigment pools at a stroke's edge, which also gives the eye a fine line to focus on.
    crisp += 0.6 * np.maximum(crisp - blur(crisp, 0.7 * zoom), 0)
    return crisp

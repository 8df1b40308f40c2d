"""Swatches: the unrolled surfaces of a few training objects, which lend colours and ornament.

Minutes of training cannot teach a network to draw a lotus scroll; it paints blotches instead. So a
translator keeps swatches of each set, and learns how to use them where the source is bare.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from culturize.engine.cutouts import Cutout
from culturize.engine.quick.surfaces import (
    OPPONENT,
    Surface,
    body_profile,
    ink_of,
    read_surface,
)
from culturize.engine.rasters import LUMA, Raster, blur, resize, size_of

KEPT = 16
CHOICES = 5
CLOSE_UP_SHARE = 0.5  # of an object's height and width, taken to be shown by a close-up


@dataclass(frozen=True)
class Swatch:
    jpeg: Raster  # the encoded bytes, as a model file holds them
    usual_pigment: Raster
    credit: str

    @cached_property
    def surface(self) -> Surface:
        rgb = np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR))
        return read_surface(Cutout.filling(rgb), self.usual_pigment)

    @cached_property
    def layers(self) -> tuple[Raster, Raster]:
        """The ground (h, w, 3), and the ornament (h, w, 4): ink, and the RGB that ink leaves out."""
        rgb, pigment = self.surface.cutout.rgb, self.surface.pigment
        deviation = rgb.astype(np.float32) / 255 - resize(self.surface.ground, size_of(rgb))
        ink = np.clip((ink_of(deviation, pigment) - 0.08) / 0.92, 0, 1.4)
        # One colour, broadly lit: the lender's stains and the ghosts of its figures would show as blotches.
        colour = np.median(self.surface.ground, axis=(0, 1))
        light = blur((self.surface.ground - colour) @ LUMA, 6)[..., None]
        ground = resize(colour + light, size_of(rgb))
        return ground, np.dstack([ink, blur(deviation - ink[..., None] * pigment, 0.8)])


def choose_lenders(candidates: Sequence[Surface], usual: Raster, borrowers: Sequence[Surface]) -> list[Surface]:
    """The clearest and most typical objects whose proportions suit the borrowers."""
    usual_intricacy = float(np.median([surface.intricacy for surface in candidates])) + 1e-6
    shapes = np.log([surface.cutout.aspect for surface in borrowers])

    def merit(surface: Surface) -> float:
        pigment, typical = OPPONENT @ surface.pigment, OPPONENT @ usual
        strength = min(1.5, pigment @ typical / (typical @ typical + 1e-6))
        hue = pigment @ typical / (np.linalg.norm(pigment) * np.linalg.norm(typical) + 1e-6)
        misfit = np.quantile(np.abs(shapes - np.log(surface.cutout.aspect)), 0.25)
        detail = min(1.3, surface.cutout.span / 220) + min(1.2, surface.intricacy / usual_intricacy)
        return float(strength + 2 * hue + 1.5 * detail - 1.5 * misfit - 3 * abs(surface.inked - 0.33))

    return sorted(candidates, key=merit, reverse=True)[: min(KEPT, (len(candidates) + 5) // 4)]


def cut_swatch(lender: Surface, usual_pigment: Raster) -> Swatch:
    return Swatch(_encoded(_unrolled(lender.cutout)), usual_pigment, lender.cutout.credit)


def choose_swatch(swatches: Sequence[Swatch], cutout: Cutout, variant: int) -> int:
    """The index of one of those nearest in proportions: always the same for one picture and variant."""
    nearest = np.argsort([abs(np.log(s.surface.cutout.aspect / cutout.aspect)) for s in swatches], kind="stable")
    turn = zlib.crc32(cutout.mask.sum(1).tobytes() + cutout.rgb[::16, ::16].tobytes()) + variant
    return int(nearest[turn % min(CHOICES, len(nearest))])


def _unrolled(cutout: Cutout) -> Raster:
    height, width = cutout.mask.shape
    if cutout.is_close_up:
        margins = [(round(side * (1 / CLOSE_UP_SHARE - 1) / 2),) * 2 for side in (height, width)]
        return np.pad(cutout.rgb, [*margins, (0, 0)], mode="reflect")
    centre, reach = body_profile(cutout.mask > 127, smoothing=0.015)
    columns = centre[:, None] + 0.97 * reach[:, None] * np.linspace(-1, 1, width)
    rows = np.broadcast_to(np.arange(height)[:, None], columns.shape)
    grid = np.dstack([columns, rows]).astype(np.float32)
    return cv2.remap(cutout.rgb, grid, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def _encoded(rgb: Raster) -> Raster:
    full_chroma = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, 95, *full_chroma])[1].ravel()

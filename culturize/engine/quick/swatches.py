"""Swatches: the unrolled surfaces of a few training objects, which lend colours and ornament.

Minutes of training cannot teach a network to draw a lotus scroll; it paints blotches instead. So a
translator keeps swatches of each set, and learns how to use them where the source is bare.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from culturize.engine.cutouts import Cutout
from culturize.engine.quick.layout import body_profile
from culturize.engine.quick.surfaces import Surface, ink_of, read_surface
from culturize.engine.rasters import LUMA, Raster, blur, grow, resize, size_of, slope, spread

WHITEST = 0.86  # leaves room for the light that falls on it
MOST_HAZE = 0.08  # the luma by which a black ground may be deepened
CLOSE_UP_SHARE = 0.4  # of an object's height and width, taken to be shown by a close-up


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
    def layers(self) -> tuple[Raster, Raster, Raster]:
        """The ground (h, w, 3); the ornament (h, w, 4): ink, and the RGB that ink leaves out; the patina (h, w)."""
        rgb, pigment = self.surface.cutout.rgb, self.surface.pigment
        deviation = rgb.astype(np.float32) / 255 - resize(self.surface.ground, size_of(rgb))
        ink = np.clip((ink_of(deviation, pigment) - 0.08) / 0.92, 0, 1.4)
        # One colour, broadly lit: the lender's stains and the ghosts of its figures would show as blotches.
        colour = np.median(self.surface.ground, axis=(0, 1))
        light = blur((self.surface.ground - colour) @ LUMA, 6)[..., None]
        ground = resize(colour + light, size_of(rgb))
        # Away from the strokes' edges, which would come through as ghosts.
        calm = blur(~grow(slope(blur(ink, 0.8)) > 0.07, 1.5) * np.float32(1), 1.0)
        luma = rgb @ LUMA / 255
        patina = calm * np.clip(luma - spread(luma[..., None], calm, 2.5)[..., 0], -0.06, 0.1)
        return ground, np.dstack([ink, blur(deviation - ink[..., None] * pigment, 0.8)]), patina


def cut_swatches(lenders: Sequence[Surface], usual_pigment: Raster) -> list[Swatch]:
    """Each photograph's cast and dimness are evened out, by too little to make two glazes one."""
    grounds = np.stack([np.median(lender.ground, axis=(0, 1)) for lender in lenders])
    figures = grounds + np.stack([lender.pigment for lender in lenders])
    whites = np.maximum(np.where((figures @ LUMA > grounds @ LUMA)[:, None], figures, grounds), 0.05)
    levels = (whites @ LUMA)[:, None]
    gains = np.clip(np.quantile(levels, 0.7) / levels, 0.95, 1.3)
    gains = gains * np.clip(np.median(whites / levels, axis=0) * levels / whites, 0.93, 1.07)
    gains *= np.minimum(1, WHITEST / (gains * whites).max(1, keepdims=True))
    figures *= gains
    richer = figures[np.ptp(figures, axis=1) >= np.median(np.ptp(figures, axis=1))]
    shifts = np.clip(0.75 * (np.median(richer, axis=0) - figures), -0.1, 0.1)
    haze = _haze(grounds, gains, figures)
    swatches = []
    for lender, ground, gain, shift, veil in zip(lenders, grounds, gains, shifts, haze, strict=True):
        rgb = lender.cutout.rgb.astype(np.float32) / 255
        ink = ink_of(rgb - resize(lender.ground, size_of(rgb)), lender.pigment).clip(0, 1)[..., None]
        if lender.cutout.is_close_up:  # Its lighting is that of some part of an object, and would show when mirrored.
            rgb -= resize(blur(lender.ground, 8) - ground, size_of(rgb))
        rgb = rgb * gain * (1 - veil * (1 - ink)) + ink * shift
        evened = replace(lender.cutout, rgb=(255 * rgb).clip(0, 255).astype(np.uint8))
        swatches.append(Swatch(_encoded(_unrolled(evened)), usual_pigment, evened.credit))
    return swatches


def choose_swatch(swatches: Sequence[Swatch], cutout: Cutout, variant: int) -> int:
    """The index of one of those nearest in proportions: always the same for one picture and variant."""
    nearest = np.argsort([abs(np.log(s.surface.cutout.aspect / cutout.aspect)) for s in swatches], kind="stable")
    turn = zlib.crc32(cutout.mask.sum(1).tobytes() + cutout.rgb[::16, ::16].tobytes()) + variant
    return int(nearest[turn % (len(nearest) - len(nearest) // 4)])


def _haze(grounds: Raster, gains: Raster, figures: Raster) -> Raster:
    """The share by which to deepen each ground. Among pale figures a black one is read too light, and looks muddy."""
    levels = (grounds * gains) @ LUMA + 1e-3
    excess = np.clip(levels - 0.8 * np.quantile(grounds @ LUMA, 0.25), 0, MOST_HAZE)
    colourless = np.clip((0.15 - np.ptp(grounds, axis=1)) / 0.05, 0, 1)
    shares: Raster = excess / levels * colourless * (figures @ LUMA > levels)
    return shares


def _unrolled(cutout: Cutout) -> Raster:
    height, width = cutout.mask.shape
    if cutout.is_close_up:
        margins = [(round(side * (1 / CLOSE_UP_SHARE - 1) / 2),) * 2 for side in (height, width)]
        return np.pad(cutout.rgb, [*margins, (0, 0)], mode="reflect")
    centre, reach = body_profile(cutout.mask > 127, smoothing=0.015)
    # A narrow row is mirrored to fill the width, since stretching it far would smear it.
    turns = np.maximum(1, 0.7 * reach.max() / reach)[:, None] * np.linspace(-1, 1, width)
    columns = centre[:, None] + 0.96 * reach[:, None] * np.arcsin(np.sin(turns * np.pi / 2)) * 2 / np.pi
    rows = np.broadcast_to(np.arange(height)[:, None], columns.shape)
    grid = np.dstack([columns, rows]).astype(np.float32)
    return cv2.remap(cutout.rgb, grid, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def _encoded(rgb: Raster) -> Raster:
    full_chroma = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, 95, *full_chroma])[1].ravel()

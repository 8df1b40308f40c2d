"""Vases, sofas, pillows and lamps. The same class, style and number always give the same object."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from PIL import Image

from culturize.engine.cutouts import Cutout
from culturize.engine.rasters import blur, resize
from culturize.translators.samples.canvas import Canvas, Colour, Finish
from culturize.translators.samples.catalogue import CULTURES
from culturize.translators.samples.ornament import draw_sheet

PALETTES: dict[str, list[tuple[Colour, Colour]]] = {
    "European": [
        ((34, 30, 30), (222, 142, 76)),
        ((104, 26, 36), (230, 184, 100)),
        ((24, 66, 52), (224, 186, 108)),
    ],
    "East Asian": [
        ((244, 246, 248), (28, 62, 150)),
        ((238, 243, 242), (24, 74, 134)),
        ((246, 243, 236), (38, 56, 128)),
    ],
}
BRASS, WALNUT, LACQUER = (
    Finish((196, 152, 70), gloss=1),
    Finish((96, 58, 34), gloss=0.4),
    Finish((52, 30, 28), gloss=0.6),
)
# Radii at even steps from lip to foot: amphora, krater and urn; meiping, ginger jar and bottle.
VASES = {
    "European": [
        (0.15, 0.095, 0.1, 0.21, 0.255, 0.25, 0.215, 0.155, 0.085, 0.06, 0.14),
        (0.29, 0.235, 0.22, 0.225, 0.235, 0.245, 0.23, 0.17, 0.075, 0.07, 0.16),
        (0.12, 0.1, 0.2, 0.27, 0.275, 0.255, 0.21, 0.15, 0.09, 0.075, 0.15),
    ],
    "East Asian": [
        (0.07, 0.17, 0.24, 0.255, 0.245, 0.22, 0.19, 0.165, 0.145, 0.135, 0.145),
        (0.13, 0.17, 0.255, 0.295, 0.305, 0.3, 0.28, 0.25, 0.215, 0.185, 0.18),
        (0.12, 0.07, 0.065, 0.1, 0.18, 0.245, 0.275, 0.275, 0.24, 0.17, 0.14),
    ],
}
BACKDROP = np.array([[168, 166, 162], [186, 184, 180]], np.float32)  # at the top, and at the bottom


@dataclass(frozen=True)
class Design:
    style: str
    number: int
    plain: Finish
    rng: Generator

    @property
    def european(self) -> bool:
        return self.style == "European"

    @property
    def trim(self) -> Finish:
        return Finish(self.plain.pigment, gloss=0.5)


def draw_cutout(object_class: str, style: str, number: int, side: int) -> Cutout:
    rng = np.random.default_rng([list(CLASSES).index(object_class), CULTURES.index(style), number])
    ground, pigment = PALETTES[style][(number + number // 3) % 3]
    canvas = Canvas(2 * side)  # twice over, for smooth edges
    CLASSES[object_class](canvas, Design(style, number, Finish(ground, pigment), rng))
    rgb, alpha = resize(canvas.rgb, (side, side)), resize(canvas.alpha, (side, side))
    return Cutout.of((rgb / alpha[..., None].clip(1e-3)).clip(0, 255).astype(np.uint8), alpha)


def draw_object(object_class: str, style: str, number: int, side: int) -> Image.Image:
    return stage(draw_cutout(object_class, style, number, side), side)


def stage(cutout: Cutout, side: int) -> Image.Image:
    """As in a catalogue: alone on a plain backdrop, with a soft shadow."""
    height, width = cutout.mask.shape
    top, left = (side - height) // 2, (side - width) // 2
    footprint = np.zeros((side, side), np.float32)
    footprint[top + height - side // 60 : top + height + side // 90, left : left + width] = (
        cutout.mask[-height // 8 :].max(0) / 255
    )
    backdrop = np.linspace(BACKDROP[0], BACKDROP[1], side)[:, None] * (1 - 0.3 * blur(footprint, side / 40))[..., None]
    picture = Image.fromarray(backdrop.round().astype(np.uint8))
    picture.paste(Image.fromarray(cutout.rgb), (left, top), Image.fromarray(cutout.mask))
    return picture


def _vase(canvas: Canvas, design: Design, top: float = 0.09, bottom: float = 0.91) -> None:
    scale = (bottom - top) / 0.82
    radii = np.array(VASES[design.style][design.number % 3]) * design.rng.uniform(0.94, 1.08) * scale
    glaze = replace(design.plain, sheet=draw_sheet(design.style, "frieze", design.number, design.rng), gloss=0.9)
    canvas.lathe(list(zip(np.linspace(top + 0.012, bottom - 0.012, len(radii)), radii, strict=True)), glaze)
    for y, radius in ((top, radii[0]), (bottom - 0.024, radii[-1])):
        canvas.lathe([(y, radius), (y + 0.012, radius + 0.008), (y + 0.024, radius)], design.trim)


def _pillow(canvas: Canvas, design: Design) -> None:
    half = design.rng.uniform(0.33, 0.38)
    box = (0.12, 0.5 - half, 0.88, 0.5 + half)
    canvas.cushion(
        (box[0] - 0.012, box[1] - 0.012, box[2] + 0.012, box[3] + 0.012), design.trim, corners=50, pinch=0.085
    )
    cover = replace(design.plain, sheet=draw_sheet(design.style, "medallion", design.number, design.rng), gloss=0.1)
    canvas.cushion(box, cover, corners=50, pinch=0.09)


def _lamp(canvas: Canvas, design: Design) -> None:
    shade = replace(design.plain, sheet=draw_sheet(design.style, "frieze", design.number + 1, design.rng))
    reach = design.rng.uniform(0.25, 0.29)
    if design.european:
        stem = (0.018, 0.018, 0.04, 0.02, 0.06, 0.075, 0.045, 0.022, 0.045, 0.03, 0.11, 0.135)
        canvas.lathe(list(zip(np.linspace(0.45, 0.92, len(stem)), stem, strict=True)), BRASS)
        outline = [(0.08, 0.52 * reach), (0.3, 0.72 * reach), (0.5, reach)]
    else:
        canvas.lathe([(0.45, 0.02), (0.58, 0.02)], LACQUER)
        _vase(canvas, replace(design, number=3 * design.number + 1), 0.55, 0.89)
        canvas.lathe([(0.885, 0.095), (0.92, 0.115)], LACQUER)
        outline = [(0.08, 0.62 * reach), (0.2, 0.88 * reach), (0.38, 0.88 * reach), (0.5, 0.68 * reach)]
    canvas.lathe(outline, shade, glow=0.45)
    for y, radius in (outline[0], outline[-1]):
        canvas.lathe([(y - 0.008, radius + 0.003), (y + 0.008, radius + 0.003)], design.trim)


def _sofa(canvas: Canvas, design: Design) -> None:
    cloth = replace(design.plain, sheet=draw_sheet(design.style, "field", design.number, design.rng), gloss=0.1)
    wood, seats, back = WALNUT if design.european else LACQUER, 2 + design.number % 2, design.rng.uniform(0.26, 0.29)
    for x in (0.13, 0.87):
        canvas.lathe([(0.66, 0.022), (0.69, 0.027), (0.73, 0.012), (0.745, 0.017)], wood, centre=x)
    if design.european:
        canvas.cushion((0.1, back - 0.015, 0.9, 0.67), wood, corners=3.4)
        canvas.cushion((0.115, back, 0.885, 0.65), cloth, corners=3.4, repeat=0.45)
    else:
        canvas.cushion((0.1, back + 0.02, 0.9, 0.62), wood, corners=60)
    edges = np.linspace(0.135, 0.865, seats + 1)
    for left, right in pairwise(edges):
        if not design.european:
            canvas.cushion((left + 0.004, back + 0.045, right - 0.004, 0.56), cloth, corners=14, repeat=0.45)
        canvas.cushion((left, 0.53, right, 0.645), cloth, corners=9, repeat=0.45)
    canvas.cushion((0.09, 0.635, 0.91, 0.68), wood, corners=40)
    for x in (0.11, 0.89):
        canvas.cushion((x - 0.042, 0.46, x + 0.042, 0.66), cloth if design.european else wood, corners=12, repeat=0.45)
        canvas.cushion((x - 0.056, 0.425, x + 0.056, 0.53), cloth, corners=2 if design.european else 5, repeat=0.45)


CLASSES: dict[str, Callable[[Canvas, Design], None]] = {"vase": _vase, "sofa": _sofa, "pillow": _pillow, "lamp": _lamp}

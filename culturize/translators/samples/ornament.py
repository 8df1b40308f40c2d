"""Sheets of ornament in two styles. Points are complex numbers on a unit square, with y downwards."""

from collections.abc import Callable
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from culturize.engine.rasters import Raster

SIDE = 1024
UP = -1j
ALONG = np.linspace(0, 1, 40)


def turn(angle: float | Raster) -> Raster:
    return np.asarray(np.exp(1j * angle))


class Sheet:
    def __init__(self) -> None:
        self.ink = np.zeros((SIDE, SIDE), np.uint8)

    def fill(self, points: Raster, ink: float = 1) -> None:
        cv2.fillPoly(self.ink, [_pixels(points)], (255 * ink,), cv2.LINE_AA, shift=4)

    def line(self, points: Raster, width: float, ink: float = 1) -> None:
        cv2.polylines(
            self.ink, [_pixels(points)], False, (255 * ink,), max(1, round(width * SIDE)), cv2.LINE_AA, shift=4
        )

    def dot(self, centre: complex, radius: float, ink: float = 1) -> None:
        self.fill(centre + radius * turn(2 * np.pi * ALONG), ink)

    def leaf(
        self, base: complex, tip: complex, width: float, *, bend: float = 0, wash: float = 1, peak: float = 1
    ) -> None:
        """`wash` below 1 gives an outline round a paler middle; `peak` above 1 moves the widest part to the tip."""
        spine, half = ALONG + 1j * bend * ALONG**2, 1j * width * np.sin(np.pi * ALONG**peak).clip(0) ** 0.8
        outline = base + (tip - base) * np.concatenate([spine + half, (spine - half)[::-1]])
        self.fill(outline, wash)
        self.line(outline, 0.003)

    def curl(self, centre: complex, start: complex, turns: float, width: float) -> None:
        along = np.linspace(0, 1, 90)
        self.line(centre + (start - centre) * (1 - 0.9 * along) * turn(2 * np.pi * turns * along), width)

    def rules(self, *heights: float) -> None:
        for y in heights:
            self.line(np.array([0, 1]) + 1j * y, 0.005)


def _pixels(points: Raster) -> Raster:
    return np.asarray(np.round(np.stack([points.real, points.imag], 1) * SIDE * 16), np.int32)


# Motifs: each fills a circle.


def palmette(sheet: Sheet, centre: complex, radius: float, rng: Generator) -> None:
    base = centre + 0.5j * radius
    for angle in np.linspace(-1.35, 1.35, 9):
        reach = UP * complex(turn(0.85 * angle)) * radius
        sheet.leaf(base + 0.22 * reach, base + (1.45 - 0.42 * abs(angle)) * reach, 0.075, bend=0.16 * angle, peak=2.4)
    sheet.dot(base, 0.11 * radius)
    for side in (-1, 1):
        sheet.curl(
            base + radius * (0.36 * side + 0.3j), base + radius * (0.1 * side + 0.25j), 1.6 * side, 0.055 * radius
        )


def rosette(sheet: Sheet, centre: complex, radius: float, rng: Generator) -> None:
    for reach in radius * turn(np.arange(12) * np.pi / 6):
        sheet.leaf(centre + 0.16 * reach, centre + 0.56 * reach, 0.2, peak=2)
    sheet.dot(centre, 0.09 * radius)
    for side in (-1, 1):
        for angle in np.linspace(0.1, 2.7, 11):
            stem, heading = centre + 0.82j * radius * turn(side * angle), -side * turn(side * angle) * radius * 0.24
            for spread in (-0.35, 0.65):
                sheet.leaf(complex(stem), complex(stem + heading * turn(side * spread)), 0.16)


def chrysanthemum(sheet: Sheet, centre: complex, radius: float, rng: Generator) -> None:
    for reach in radius * turn(np.arange(5) * 2 * np.pi / 5 + rng.random()):
        sheet.curl(centre + 0.78 * reach, centre + 0.56 * reach, 1.3, 0.035 * radius)
        sheet.leaf(centre + 0.5 * reach * complex(turn(0.6)), centre + 1.05 * reach * complex(turn(0.6)), 0.2, bend=0.2)
    for petals, length, wash in ((14, 0.6, 0.55), (9, 0.38, 0.2)):
        for reach in length * radius * turn(np.arange(petals) * 2 * np.pi / petals):
            sheet.leaf(centre, centre + reach, 0.17, wash=wash, peak=2.2)
    sheet.dot(centre, 0.1 * radius)


def plum_branch(sheet: Sheet, centre: complex, radius: float, rng: Generator) -> None:
    blossoms = []

    def grow(start: complex, heading: complex, depth: int) -> None:
        knee = start + 0.5 * heading * complex(turn(rng.uniform(-0.45, 0.45)))
        sheet.line(np.array([start, knee, start + heading]), 0.02 * radius * (depth + 0.7))
        blossoms.extend([] if depth == 2 else [start + heading])
        for side in (-1, 1) if depth else ():
            grow(
                knee if side < 0 else start + heading,
                0.78 * heading * complex(turn(side * rng.uniform(0.45, 0.9))),
                depth - 1,
            )

    grow(centre + radius * (0.95j - 0.25), 0.85 * radius * UP * complex(turn(0.25)), 2)
    for blossom in blossoms:
        for reach in 0.2 * radius * turn(np.arange(5) * 2 * np.pi / 5 + rng.random()):
            sheet.leaf(blossom, blossom + reach, 0.42, wash=0.4, peak=1.7)
        sheet.dot(blossom, 0.04 * radius)


def bamboo(sheet: Sheet, centre: complex, radius: float, rng: Generator) -> None:
    for offset in (-0.3, 0.25):
        heading = 0.44 * radius * UP * complex(turn(0.4 * offset))
        for joint in (centre + radius * (offset + 0.95j) + number * heading for number in range(4)):
            sheet.line(np.array([joint + 0.1 * heading, joint + 0.9 * heading]), 0.05 * radius, 0.75)
            facing = np.sign(offset) * turn(np.sign(offset) * rng.uniform(-0.3, 0.3))
            for spread in np.sign(offset) * np.array([-0.5, 0.2]):
                tip = joint + heading + rng.uniform(0.4, 0.6) * radius * facing * turn(spread)
                sheet.leaf(joint + heading, complex(tip), 0.07, bend=0.2 * np.sign(offset), peak=0.8)


# Bands: each runs across the sheet, below `top`.


def meander(sheet: Sheet, top: float, height: float) -> None:
    key = np.array([0, 4, 4 - 4j, 1 - 4j, 1 - 2j, 2.5 - 2j]) * height / 6
    for x in np.arange(0, 1, height * 5.3 / 6):
        sheet.line(np.append(-height / 4, key) + x + 1j * (top + height * 5 / 6), height / 11)
    sheet.rules(top, top + height)


def laurel(sheet: Sheet, top: float, height: float) -> None:
    for x in np.arange(0, 1, 0.5 * height):
        for side in (-1, 1):
            base = x + 1j * (top + height / 2)
            sheet.leaf(base, base + height * (0.62 + 0.34j * side), 0.13)
    sheet.rules(top, top + height)


def waves(sheet: Sheet, top: float, height: float) -> None:
    band = Sheet()
    for row in range(4):
        for x in np.arange(row % 2 * height / 2, 1 + height, height):
            for ring in range(6):
                band.dot(
                    x + 1j * (top + height * (0.5 + 0.28 * row)), height * (0.5 - 0.075 * ring), (1, 0.1)[ring % 2]
                )
    rows = slice(round(top * SIDE), round((top + height) * SIDE))
    sheet.ink[rows] = band.ink[rows]
    sheet.rules(top + height)


def lappets(sheet: Sheet, top: float, height: float) -> None:
    for x in np.arange(0, 1, 0.55 * height):
        sheet.leaf(x + 1j * top, x + 1j * (top + height), 0.25, wash=0.35, peak=0.7)
        sheet.leaf(x + 1j * (top + 0.15 * height), x + 1j * (top + 0.7 * height), 0.15)
    sheet.rules(top, top - 0.012)


Motif = Callable[[Sheet, complex, float, Generator], None]
MOTIFS: dict[str, list[Motif]] = {"European": [palmette, rosette], "East Asian": [plum_branch, chrysanthemum, bamboo]}
BANDS = {"European": (meander, laurel), "East Asian": (waves, lappets)}


def draw_sheet(style: str, layout: Literal["frieze", "medallion", "field"], number: int, rng: Generator) -> Raster:
    """Ink from 0 to 1."""
    sheet, motif = Sheet(), MOTIFS[style][number % len(MOTIFS[style])]
    upper, lower = BANDS[style][:: -1 if number % 2 else 1]
    if layout == "frieze":
        upper(sheet, rng.uniform(0.08, 0.14), 0.085)
        lower(sheet, rng.uniform(0.76, 0.8), 0.085)
        for x in (0.1, 0.5, 0.9):
            motif(sheet, x + 0.5j, rng.uniform(0.17, 0.19), rng)
    elif layout == "medallion":
        upper(sheet, 0.07, 0.11)
        sheet.ink = np.maximum(sheet.ink, sheet.ink[::-1])
        motif(sheet, 0.5 + 0.5j, 0.27, rng)
    else:
        for row, y in enumerate((0.0, 0.25, 0.5, 0.75, 1.0)):
            for x in np.arange(row % 2 / 4, 1.01, 0.5):
                motif(sheet, x + 1j * y, 0.15, rng)
    return sheet.ink.astype(np.float32) / 255

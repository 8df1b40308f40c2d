"""Shaded solids, painted back to front. Lengths are shares of the canvas's side; the light is at the upper left."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator

from culturize.engine.rasters import Raster, blur

Colour = tuple[int, int, int]
Box = tuple[float, float, float, float]  # left, top, right, bottom
LIGHT = np.array([-0.42, -0.48, 0.77], np.float32)
GLINT = np.array([-0.36, -0.3, 0.883], np.float32)


@dataclass(frozen=True)
class Finish:
    ground: Colour
    pigment: Colour = (0, 0, 0)
    sheet: Raster | None = None
    gloss: float = 0.0

    def colour_at(self, u: Raster, v: Raster) -> Raster:
        ground, pigment = np.array(self.ground, np.float32), np.array(self.pigment, np.float32)
        if self.sheet is None:
            return ground
        grid = (np.dstack(np.broadcast_arrays(u, v)) * len(self.sheet)).astype(np.float32)
        ink = cv2.remap(self.sheet, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        colour: Raster = ground + ink[..., None] * (pigment - ground)
        return colour


class Canvas:
    def __init__(self, side: int) -> None:
        self.side = side
        self.rgb = np.zeros((side, side, 3), np.float32)  # premultiplied by alpha
        self.alpha = np.zeros((side, side), np.float32)

    def lathe(
        self, profile: Sequence[tuple[float, float]], finish: Finish, centre: float = 0.5, glow: float = 0
    ) -> None:
        """Turned about an upright axis. The profile gives (height, radius) from top to bottom."""
        heights, radii = np.array(profile).T
        window, x, y = self._window((centre - radii.max(), heights[0], centre + radii.max(), heights[-1]))
        curve = PchipInterpolator(heights, radii)
        radius = curve(y).clip(1e-3)
        across = ((x - centre) / radius).clip(-1, 1)
        facing, length = np.sqrt(1 - across**2), heights[-1] - heights[0]
        u = 0.5 + np.arcsin(across) * 0.8 * (radius + radii.max()) / 2 / length
        v = (y - heights[0] - 0.07 * radius * (facing - 0.7)) / length
        normal = np.dstack([across, np.broadcast_to(-curve(y, 1).clip(-2, 2), across.shape), facing])
        self._paint(window, np.abs(x - centre) < radius, normal, finish, u, v, glow)

    def cushion(
        self, box: Box, finish: Finish, *, corners: float = 8, pinch: float = 0, repeat: float | None = None
    ) -> None:
        """Stuffed. `pinch` draws the sides in, as on a pillow; `repeat` is the sheet's size, if not the box's."""
        window, x, y = self._window(box)
        width, height = box[2] - box[0], box[3] - box[1]
        across, down = 2 * (x - box[0]) / width - 1, 2 * (y - box[1]) / height - 1
        across, down = across / (1 - pinch * (1 - down**2)), down / (1 - pinch * (1 - across**2))
        swell = np.sqrt(((1 - across**2).clip(0) * (1 - down**2).clip(0)) ** 0.8)
        rise_down, rise_across = np.gradient(swell * 0.2 * min(width, height) * self.side)
        normal = np.dstack([-rise_across, -rise_down, np.ones_like(swell)])
        u, v = (
            0.5 + (0.42 * t + 0.08 * t**3) * (span / repeat if repeat else 1)
            for t, span in ((across, width), (down, height))
        )
        self._paint(window, np.abs(across) ** corners + np.abs(down) ** corners < 1, normal, finish, u, v, 0)

    def _window(self, box: Box) -> tuple[tuple[slice, slice], Raster, Raster]:
        left, top, right, bottom = (round(edge * self.side) for edge in box)
        x, y = np.meshgrid(np.arange(left, right, dtype="f"), np.arange(top, bottom, dtype="f"), sparse=True)
        return (slice(top, bottom), slice(left, right)), (x + 0.5) / self.side, (y + 0.5) / self.side

    def _paint(
        self,
        window: tuple[slice, slice],
        inside: Raster,
        normal: Raster,
        finish: Finish,
        u: Raster,
        v: Raster,
        glow: float,
    ) -> None:
        normal = normal / np.linalg.norm(normal, axis=2, keepdims=True)
        light = 0.5 + 0.54 * (normal @ LIGHT).clip(0)
        light += glow * (1.05 - light)
        glint = (normal @ GLINT).clip(0.6)  # Smaller values give denormal powers, which are slow.
        shine = finish.gloss * (150 * glint**160 + 22 * glint**10)
        colour = finish.colour_at(u, v) * light[..., None] + shine[..., None]
        covered = np.zeros_like(self.alpha)
        covered[window] = inside
        self.rgb *= 1 - 0.5 * blur(covered, self.side / 130)[..., None]  # its shadow on what is behind
        np.copyto(self.rgb[window], colour.clip(0, 255), where=inside[..., None])
        self.alpha = np.maximum(self.alpha, covered)

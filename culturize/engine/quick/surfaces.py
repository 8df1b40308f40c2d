"""Read an object's surface as a smoothly lit ground with figures drawn on it in one main pigment.

Black glaze with orange warriors and white porcelain with blue lotuses read alike: ink is 0 on the
ground and 1 on a figure. That is why a translator also works on objects of unfamiliar colours.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from culturize.engine.cutouts import Cutout
from culturize.engine.quick.layout import depth_of, find_frieze, find_room, place_across, shade_form
from culturize.engine.rasters import LUMA, Raster, blur, shrink, slope, spread

READING_SPAN = 128
# RGB to luma and two chromas. Chroma counts for more, since light and shade hardly change it.
OPPONENT = np.array([LUMA, [-0.51, -0.99, 1.5], [1.5, -1.26, -0.24]], np.float32)
# Contrast below this is wear or shading, and is not stretched into figures.
FAINTEST_PIGMENT = 0.3


@dataclass(frozen=True)
class Surface:
    cutout: Cutout  # with the object's colours continued past its edge
    pigment: Raster  # (3,): a figure's RGB minus the ground's
    drawn: float  # 1 if it has figures; 0 if it is plain, and what was read as ink is gloss and shade
    ground: Raster  # (h, w, 3) at the reading size
    layout: Raster  # (h, w, 4) at the reading size: shade, depth, room, place across the body
    form: Raster  # (h, w) at the reading size: how a rounded body of this outline would be lit
    frieze: tuple[float, float]  # the heights, from 0 to 1, between which the object keeps its own decoration
    inked: float  # the share of the object under figures
    clarity: float  # how far its decoration is clean strokes of one pigment, spread all over it


def read_surface(cutout: Cutout, usual_pigment: Raster | None = None) -> Surface:
    """`usual_pigment`, that of the object's set, settles which colour is ground in a close call."""
    cutout = _bled(cutout)
    small = cutout.scaled(READING_SPAN / cutout.span)
    rgb = small.rgb.astype(np.float32) / 255
    inside = small.mask >= min(128, small.mask.max())
    ground, pigment = _separate(rgb, inside, usual_pigment)
    drawn = _drawn(rgb, inside, pigment)
    ink = drawn * ink_of(rgb - ground, pigment)
    light = ground @ LUMA
    shade = (light - light[inside].mean()) / (light[inside].mean() + 0.15)
    depth = depth_of(inside)
    depth = np.ones_like(depth) if cutout.is_close_up else np.tanh(depth / 14)
    frieze = (0.0, 1.0) if cutout.is_close_up else find_frieze(ink, inside)
    layout = np.dstack([shade, depth, find_room(ink, inside, frieze), place_across(inside)]).astype(np.float32)
    form = np.zeros_like(depth) if cutout.is_close_up else shade_form(inside)
    inked, clarity = (ink[inside] > 0.5).mean(), _clarity(ink, rgb - ground - ink[..., None] * pigment, inside)
    return Surface(cutout, pigment, drawn, ground, layout, form, frieze, float(inked), clarity)


def ink_of(deviation: Raster, pigment: Raster) -> Raster:
    """How much figure each pixel holds, from its RGB difference to the ground."""
    direction = OPPONENT @ pigment
    length = float(np.linalg.norm(direction)) + 1e-6
    colours = cv2.transform(deviation, OPPONENT / max(length, FAINTEST_PIGMENT))
    along = colours @ (direction / length)
    # A second pigment shows as chroma that the first does not explain.
    other = cv2.magnitude(*(colours[..., c] - along * (direction[c] / length) for c in (1, 2)))
    ink: Raster = along + np.maximum(other - 0.3, 0)
    return ink


def usual_pigment_of(surfaces: Sequence[Surface]) -> Raster:
    """Of a densely decorated object either colour may be read as the ground, so the sparse ones decide."""
    pigments = np.stack([surface.pigment for surface in surfaces])
    along = np.sign(pigments @ np.linalg.eigh(pigments.T @ pigments)[1][:, -1])
    vote = along @ [max(0.01, 0.5 - surface.inked) for surface in surfaces]
    return np.median(pigments * (along * np.sign(vote))[:, None], axis=0).astype(np.float32)


def _bled(cutout: Cutout) -> Cutout:
    """Edge pixels are part backdrop, and would be read as figures and painted as a halo."""
    margin = max(1.0, cutout.span / 500)
    core = shrink(np.pad(cutout.mask > 240, 1), margin)[1:-1, 1:-1]
    if cutout.is_close_up or not core.any():
        return cutout
    continued = spread(cutout.rgb.astype(np.float32), core, 1.5 * margin).astype(np.uint8)
    return replace(cutout, rgb=np.where(core[..., None], cutout.rgb, continued))


def _separate(rgb: Raster, inside: Raster, usual_pigment: Raster | None) -> tuple[Raster, Raster]:
    # Two-means on local differences, so that a lit and a shaded side are not taken for two colours.
    local = cv2.transform(rgb - spread(rgb, inside, 10), OPPONENT)[inside]
    axis = np.linalg.eigh(local.T @ local)[1][:, -1]
    position = cv2.transform(rgb, OPPONENT) @ axis
    threshold = np.quantile(position[inside], [0.03, 0.97]).mean()
    figure = inside & (position > threshold)
    if not figure.any() or figure.sum() == inside.sum():
        return spread(rgb, inside, 8), np.zeros(3, np.float32)
    share = figure.sum() / inside.sum()
    agreement = 0.0
    if usual_pigment is not None:
        usual = OPPONENT @ usual_pigment
        agreement = float(axis @ usual / (np.linalg.norm(usual) + 1e-6))
    if share > 0.5 + 0.2 * agreement:
        figure = inside & ~figure
    bare = (inside & ~figure).astype(np.float32)
    for _ in range(3):
        ground = spread(rgb, bare, 6)
        deviation = rgb - ground
        pigment = deviation[figure].mean(0)
        ink = ink_of(deviation, pigment)
        bare = (inside & (ink <= max(0.5, ink[inside].min()))) / (1 + (np.maximum(ink + 0.1, 0) / 0.25) ** 4)
        figure = inside & (ink >= min(0.6, np.quantile(ink[inside], 0.98)))
    return ground, pigment


def _drawn(rgb: Raster, inside: Raster, pigment: Raster) -> float:
    """Decoration has many edges, or a hue of its own. Light and shade have neither."""
    edges = (slope(cv2.transform(rgb, OPPONENT)) > 0.05) & shrink(np.pad(inside, 1), 4)[1:-1, 1:-1]
    by_edges, by_hue = (edges.sum() / inside.sum() - 0.1) / 0.06, (np.linalg.norm(OPPONENT[1:] @ pigment) - 0.12) / 0.06
    return float(np.clip(max(by_edges, by_hue), 0, 1))


def _clarity(ink: Raster, unexplained: Raster, inside: Raster) -> float:
    blank = (blur(slope(ink.clip(0, 1)), 5) < 0.04)[inside].mean()
    smudged = (np.abs(ink - 0.45) < 0.25)[inside].mean()
    stained = np.linalg.norm(unexplained @ OPPONENT.T, axis=2)[inside].mean()
    return float(1 - blank - 1.5 * smudged - 5 * stained)

"""Choosing the training objects from which swatches are cut."""

from collections.abc import Sequence

import numpy as np

from culturize.engine.quick.surfaces import OPPONENT, Surface
from culturize.engine.rasters import Raster, resize

KEPT = 16


def choose_lenders(candidates: Sequence[Surface], usual: Raster, borrowers: Sequence[Surface]) -> list[Surface]:
    """Clear objects whose proportions suit the borrowers, and whose colours together stand for their set's.

    The last is kernel herding (Chen, Welling and Smola 2010): each is like the set, and unlike those chosen before.
    """
    grounds = np.stack([np.median(surface.ground, axis=(0, 1)) for surface in candidates]) @ OPPONENT.T
    pigments, typical = np.stack([surface.pigment for surface in candidates]) @ OPPONENT.T, OPPONENT @ usual
    shapes, wanted = (np.log([surface.cutout.aspect for surface in side]) for side in (candidates, borrowers))
    strength = np.clip(pigments @ typical / (typical @ typical + 1e-6), -1, 1.4)
    misfit = np.quantile(np.abs(shapes[:, None] - wanted), 0.25, axis=1)
    merit = 2.2 * strength - 0.7 * misfit + [_own_merit(surface) for surface in candidates]
    looks = np.column_stack([grounds, pigments])
    distances = np.square(looks[:, None] - looks).sum(2)
    likeness = np.exp(-distances / (np.median(distances) + 1e-6))
    twins = np.exp(-distances / 0.06**2 - np.square((shapes[:, None] - shapes) / 0.2))
    chosen: list[int] = []
    for _ in range(min(KEPT, (len(candidates) + 7) // 5)):
        herding = likeness.mean(1) - 0.7 * likeness[:, chosen].sum(1) / (len(chosen) + 1)
        score = merit + 4 * herding - 0.5 * twins[:, chosen].sum(1)
        score[chosen] = -np.inf
        chosen.append(int(score.argmax()))
    return [candidates[index] for index in chosen]


def _own_merit(surface: Surface) -> float:
    mask, room = surface.cutout.mask > 127, surface.layout[..., 2]
    regular = (mask & mask[:, ::-1]).mean()  # Spouts and stems leave little to unroll.
    bare = resize(np.ascontiguousarray(room), (3, 3))[1, 1]  # in the middle
    detail = min(1.5, surface.cutout.span / 220)
    return float(4.5 * surface.clarity + detail + 2 * regular - 2 * bare - 2 * abs(surface.inked - 0.35))

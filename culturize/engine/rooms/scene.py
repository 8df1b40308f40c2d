"""A whole room: from hints to outlines that do not overlap, and from those to the culturized room and its control."""

from collections.abc import Callable, Sequence

from PIL import Image

from culturize.engine.rooms.blending import Translate, snap_to_edges, translate_in_place
from culturize.engine.rooms.fitting import Fit, RealObject
from culturize.engine.rooms.outlines import close_outline, rough_outline, without
from culturize.engine.rooms.pasting import paste_in_place
from culturize.engine.rooms.regions import Hint, Outline
from culturize.engine.rooms.segmenter import Embedding

SAME_OBJECT = 0.8  # Intersection over union.


def outline_all(
    room: Image.Image,
    embedding: Embedding,
    hints: Sequence[Hint],
    on_each: Callable[[int], object] = lambda index: None,
) -> list[Outline | None]:
    """A full-size outline for each hint, or None where it gives nothing or an earlier hint's object again.

    A pixel that two claim goes to the smaller: the pillow, not its sofa.
    """
    outlines: list[Outline | None] = []
    for index, hint in enumerate(hints):
        on_each(index)
        rough = rough_outline(embedding, hint)
        if rough and any(earlier and earlier.overlap(rough) > SAME_OBJECT for earlier in outlines):
            rough = None
        outlines.append(rough and snap_to_edges(room, close_outline(room, rough, hint)))
    by_size = sorted(filter(None, outlines), key=lambda outline: outline.area)
    return [outline and without(outline, by_size[: by_size.index(outline)]) for outline in outlines]


def culturize(room: Image.Image, changes: Sequence[tuple[Outline, Translate]]) -> Image.Image:
    """The paper's GCult: each outlined object translated where it stands."""
    result = room.copy()
    for outline, translate in sorted(changes, key=lambda change: -change[0].area):
        translate_in_place(room, result, outline, translate)
    return result


def paste_control(
    room: Image.Image, changes: Sequence[tuple[Outline, RealObject]], in_front: Sequence[Outline] = ()
) -> tuple[Image.Image, list[Fit]]:
    """The paper's PCult, with each paste's fit. Nothing is pasted over the outlines `in_front`."""
    result = room.copy()
    fits = {}
    waiting = sorted(range(len(changes)), key=lambda index: _distance(changes[index][0], changes), reverse=True)
    for index in waiting:
        fits[index] = paste_in_place(room, result, *changes[index], in_front)
    return result, [fits[index] for index in range(len(changes))]


def _distance(outline: Outline, changes: Sequence[tuple[Outline, RealObject]]) -> tuple[int, int]:
    """Larger for what is further back: what holds other objects within its box, then what stands higher up."""
    held = sum(other.box.within(outline.box).area > 0.9 * other.box.area for other, _ in changes)
    return held, -outline.box.bottom

"""From a hint to an outline: a rough one at once, and a close one for the finished picture."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from culturize.engine.rasters import resize
from culturize.engine.rooms.filters import signed_distance
from culturize.engine.rooms.regions import Box, Floats, Hint, Outline
from culturize.engine.rooms.segmenter import Embedding, embed, segment

CLOSE_UP_SIDE = 512
SPECK = 0.02  # Islands and holes below this share of the object are the segmenter's noise.


def rough_outline(embedding: Embedding, hint: Hint) -> Outline | None:
    """Takes a tenth of a second and reads no pixels. Its edge is good to about 1/256 of the picture's side."""
    readings, quality = segment(embedding, hint)
    draft = readings[_likeliest(readings, quality, hint, embedding.size)]
    logits = segment(embedding, hint, draft)[0][0]
    if hint.box and not hint.clicks and (logits[draft > 0] <= 0).sum() > (draft > 0).sum() / 10:
        logits = draft  # Tidying dropped a whole part, such as a cushion, and a box means the whole thing.
    picture = Box(0, 0, *embedding.size)
    return _trace(logits, picture, _reach(hint, picture))


def close_outline(room: Image.Image, rough: Outline, hint: Hint) -> Outline:
    """The same object, segmented again in a close-up. Only the edge moves, so what the user approved still holds."""
    picture = Box(0, 0, *room.size)
    frame = rough.box.grown(max(8, max(rough.box.width, rough.box.height) // 6)).within(picture)
    if frame.area > picture.area / 4:  # The whole room's embedding already saw it as closely.
        return rough
    clicks = tuple(click for click in hint.clicks if Box(*click[:2], click.x + 1, click.y + 1).within(frame).area)
    close_up = embed(room.crop(frame), CLOSE_UP_SIDE)
    hint = Hint(rough.box, clicks).relative_to(frame)
    readings, _ = segment(close_up, hint)
    expected = resize(rough.over(frame), readings.shape[1:]) >= 128
    draft = readings[np.argmin(((readings > 0) != expected).sum(axis=(1, 2)))]
    best = _trace(segment(close_up, hint, draft)[0][0], frame, frame)
    if best is None or rough.overlap(best) < 0.6:
        return rough
    slack = 2 * max(room.size) / 256
    depth = signed_distance(rough.over(frame))
    alpha = np.where(np.abs(depth) <= slack, best.over(frame), rough.over(frame))
    return Outline.trimmed(frame, alpha) or rough


def outline_object(image: Image.Image, box: Box | None = None) -> Outline | None:
    """The object in a photograph of it alone, such as a museum's."""
    embedding, picture = embed(image, CLOSE_UP_SIDE), Box(0, 0, *image.size)
    found = rough_outline(embedding, Hint(box or picture))
    if box or not found:
        return found
    margin = max(1, min(image.size) // 30)
    inner = picture.grown(-margin)
    solid = found.over(inner) > 0
    if not solid.size or np.concatenate([solid[0], solid[-1], solid[:, 0], solid[:, -1]]).mean() < 0.5:
        return found
    # A box round the whole picture is often read as the backdrop, and then the object is the hole in it.
    hole = Outline.trimmed(inner, (~solid & ~_specks(~solid, (~solid).sum() / 10)).astype(np.uint8) * 255)
    return hole and rough_outline(embedding, Hint(hole.box.grown(margin // 2)))


def without(outline: Outline, others: Sequence[Outline]) -> Outline | None:
    """What the others leave of an outline, less the crumbs between them. None if that is next to nothing."""
    alpha = np.minimum.reduce([outline.alpha, *(255 - other.over(outline.box) for other in others)])
    if np.array_equal(alpha, outline.alpha):
        return outline
    alpha[_specks(alpha > 0, SPECK * np.count_nonzero(alpha))] = 0
    rest = Outline.trimmed(outline.box, alpha)
    return rest if rest and rest.area > outline.area / 10 else None


def svg_path(outline: Outline) -> str:
    """The edge in the picture's coordinates, to be filled by the even-odd rule."""
    solid = (outline.alpha >= 128).astype(np.uint8)
    contours, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=outline.box[:2])
    tolerance = max(0.6, max(solid.shape) / 800)
    corners = (cv2.approxPolyDP(contour, tolerance, closed=True)[:, 0] for contour in contours)
    return "".join("M" + " ".join(f"{x},{y}" for x, y in ring) + "Z" for ring in corners)


def _likeliest(readings: Floats, quality: Floats, hint: Hint, size: tuple[int, int]) -> int:
    """Of the readings that obey the most clicks, the best; but a box means the whole thing, so there the largest."""
    solid = readings > 0
    side, areas = solid.shape[-1], solid.mean(axis=(1, 2))
    merit = quality.copy()
    for x, y, inside in hint.clicks:
        merit += solid[:, y * side // size[1], x * side // size[0]] == inside
    if hint.box:
        return int(np.argmax(np.where(merit > merit.max() - 0.15, areas, -1)))
    return int(np.argmax(merit - (areas > 0.5)))  # A click means a thing, never the wall that fills half the room.


def _reach(hint: Hint, picture: Box) -> Box:
    """How far the object may extend: a little beyond a drawn box, or anywhere once a click falls outside it."""
    if hint.box is None:
        return picture
    reach = hint.box.grown(max(2, max(hint.box.width, hint.box.height) // 20)).within(picture)
    beyond = any(inside and not Box(x, y, x + 1, y + 1).within(reach).area for x, y, inside in hint.clicks)
    return picture if beyond else reach


def _trace(logits: Floats, span: Box, reach: Box) -> Outline | None:
    """The part within `reach` where logits, stretched over `span`, are positive."""
    x, y, width, height = cv2.boundingRect((logits > 0).astype(np.uint8))
    across, down = span.width / logits.shape[1], span.height / logits.shape[0]
    edges = ((x - 1) * across, (y - 1) * down, (x + width + 1) * across + 1, (y + height + 1) * down + 1)
    frame = Box(*map(int, edges)).moved(span.left, span.top).within(reach)
    if not width or not frame.area:
        return None
    left, top = frame.relative_to(span)[:2]
    to_logits = np.array([[1 / across, 0, (left + 0.5) / across - 0.5], [0, 1 / down, (top + 0.5) / down - 0.5]])
    stretched = cv2.warpAffine(
        cv2.GaussianBlur(logits, (0, 0), 0.8),  # The decoder's upsampling leaves a faint checker.
        to_logits,
        (frame.width, frame.height),
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    solid = stretched > 0
    area = np.count_nonzero(solid)
    solid &= ~_specks(solid, SPECK * area)
    solid |= _specks(~solid, SPECK * area / 10)
    return Outline.trimmed(frame, solid.astype(np.uint8) * 255)


def _specks(solid: np.ndarray, least: float) -> np.ndarray:
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(solid.astype(np.uint8))
    small = statistics[:, cv2.CC_STAT_AREA] < least
    small[0] = False
    return small.take(np.asarray(labels, np.int32)) if small.any() else np.zeros_like(solid)

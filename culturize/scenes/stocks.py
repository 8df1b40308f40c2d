"""The library's real objects for a rule's control, with their silhouettes measured once."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from culturize.engine.rooms.fitting import GLANCE_SIDE, MOST_CONSIDERED, SHAPE_SIDE, Silhouette
from culturize.engine.rooms.regions import Box
from culturize.engine.rooms.stock import Stock
from culturize.scenes.models import Piece, Room, Rule, Shape
from lab.pictures.library import open_picture
from lab.pictures.models import Picture


def real_pictures(rule: Rule) -> list[Picture]:
    """Photographs only: a control with a generated object in it would be no control."""
    photographs = Picture.objects.filter(made_from=None, method="", kind=Picture.Kind.OBJECT)
    learnt_from = rule.translator.run_pictures.filter(side=int(not rule.reverse))
    if rule.real_set_id:
        chosen = photographs.filter(sets=rule.real_set_id)
    elif rule.translator.object_class.casefold() in ("", rule.object_class.casefold()) and learnt_from.exists():
        chosen = photographs.filter(pk__in=learnt_from.values("picture"))
    else:
        chosen = photographs.filter(object_class__iexact=rule.object_class, culture__iexact=rule.culture)
    return list(chosen.order_by("sha256")[:MOST_CONSIDERED])


def stock_for(rule: Rule, room: Room, on_each: Callable[[int, int], None]) -> Stock[Picture]:
    pictures = {picture.pk: picture for picture in real_pictures(rule)}
    shapes = {shape.picture_id: shape for shape in Shape.objects.filter(picture__in=pictures)}
    new = []
    for pk in pictures.keys() - shapes.keys():
        on_each(len(shapes), len(pictures))
        shapes[pk] = _measure(pictures[pk])
        new.append(shapes[pk])
    Shape.objects.bulk_create(new, ignore_conflicts=True)
    # Earlier rooms only, so that drawing a room again gives it the same objects.
    used = Piece.objects.filter(room__batch=room.batch_id, room__lt=room.pk).values_list("real_picture", flat=True)
    return Stock(
        {picture: _silhouette(shapes[pk]) for pk, picture in pictures.items()},
        open_picture,
        Counter(pictures[pk] for pk in used if pk in pictures),
    )


def _measure(picture: Picture) -> Shape:
    found = Silhouette.on_backdrop(open_picture(picture, max_side=GLANCE_SIDE), picture.width)
    return Shape(picture=picture, box=found and found.box, coverage=found.shape.tobytes() if found else b"")


def _silhouette(shape: Shape) -> Silhouette | None:
    if shape.box is None:
        return None
    return Silhouette(Box(*shape.box), np.frombuffer(shape.coverage, np.uint8).reshape(SHAPE_SIDE, SHAPE_SIDE))

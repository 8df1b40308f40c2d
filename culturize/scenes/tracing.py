"""The interactive worker's side of a click: the room's stored embedding and a hint give an outline."""

from functools import lru_cache

from django.core.files.storage import default_storage

from culturize.engine.rooms.outlines import rough_outline, svg_path
from culturize.engine.rooms.regions import Click, Hint
from culturize.engine.rooms.segmenter import Embedding, embed
from culturize.scenes.batches import embedding_name
from culturize.scenes.editing import hint_of
from culturize.scenes.models import Piece
from lab.jobs.run import Run
from lab.pictures.library import open_picture
from lab.pictures.models import Picture
from lab.pictures.renditions import store_once


def embedding_of(picture: Picture) -> Embedding:
    """Always as read back from storage, so that every worker traces the very same outline."""
    name = embedding_name(picture.sha256)
    if not default_storage.exists(name):
        store_once(name, embed(open_picture(picture, max_side=2048)).to_bytes())
    return _read_embedding(name, (picture.width, picture.height))


@lru_cache(maxsize=4)
def _read_embedding(name: str, size: tuple[int, int]) -> Embedding:
    with default_storage.open(name) as file:
        return Embedding.from_bytes(file.read(), size)


def trace_path(picture: Picture, hint: Hint) -> str:
    outline = rough_outline(embedding_of(picture), hint)
    return svg_path(outline) if outline else ""


def trace(run: Run) -> None:
    rows = Piece.objects.filter(pk=run.params["piece"], job=run.job)
    if piece := rows.select_related("room__picture").first():
        path = trace_path(piece.room.picture, hint_of(piece))
        with run.finish():
            rows.update(path=path)


def warm_up(run: Run) -> None:
    if picture := Picture.objects.filter(pk=run.params["picture"]).first():
        trace_path(picture, Hint(clicks=(Click(0, 0),)))

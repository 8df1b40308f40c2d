"""Computes the embeddings that are missing. For workers only, since it imports torch."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from lab.pictures.embeddings import NETWORK_KEY, stored
from lab.pictures.library import open_picture
from lab.pictures.models import Embedding, Picture

CHUNK = 16


def ensure_embeddings(
    pictures: Sequence[Picture], on_progress: Callable[[int, int], None] | None = None
) -> NDArray[np.float32]:
    """One row a picture, in order. New vectors are stored as they come, so a rerun goes on from there."""
    from lab.pictures import features

    vectors = stored(pictures)
    missing = list({picture.pk: picture for picture in pictures if picture.pk not in vectors}.values())
    for start in range(0, len(missing), CHUNK):
        if on_progress:
            on_progress(len(pictures) - len(missing) + start, len(pictures))
        chunk = missing[start : start + CHUNK]
        rows = features.embed(open_picture(picture, max_side=2 * features.SIDE) for picture in chunk).astype("<f4")
        new = {picture.pk: row for picture, row in zip(chunk, rows, strict=True)}
        Embedding.objects.bulk_create(
            [Embedding(picture_id=pk, network=NETWORK_KEY, vector=row.tobytes()) for pk, row in new.items()],
            ignore_conflicts=True,
        )
        vectors |= new
    return np.array([vectors[picture.pk] for picture in pictures], np.float32).reshape(-1, features.DIMENSIONS)

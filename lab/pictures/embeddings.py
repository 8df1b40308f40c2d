"""Each picture's embedding, computed once by a worker and then read by anyone."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from lab.pictures.library import open_picture
from lab.pictures.models import Embedding, Picture

# Stored with each vector. It changes whenever `features.embed` would give other numbers.
NETWORK_KEY = "dinov2-small/padded-224"
CHUNK = 16


def stored(pictures: Iterable[Picture]) -> dict[int, NDArray[np.float32]]:
    """By picture id, for those that have one."""
    ids = [picture.pk for picture in pictures]
    vectors: dict[int, NDArray[np.float32]] = {}
    for start in range(0, len(ids), 5000):
        rows = Embedding.objects.filter(network=NETWORK_KEY, picture__in=ids[start : start + 5000])
        vectors |= {pk: np.frombuffer(vector, "<f4") for pk, vector in rows.values_list("picture", "vector")}
    return vectors


def ensure_embeddings(
    pictures: Sequence[Picture], on_progress: Callable[[int, int], None] | None = None
) -> NDArray[np.float32]:
    """One row a picture, in order. Workers only. New vectors are stored as they come, so a rerun goes on from there."""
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

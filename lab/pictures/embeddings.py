"""Each picture's embedding, computed once by a worker and then read by anyone."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from lab.pictures.models import Embedding, Picture

# Stored with each vector. It changes whenever `features.embed` would give other numbers.
NETWORK_KEY = "dinov2-small/padded-224"


def stored(pictures: Iterable[Picture]) -> dict[int, NDArray[np.float32]]:
    """By picture id, for those that have one."""
    ids = [picture.pk for picture in pictures]
    vectors: dict[int, NDArray[np.float32]] = {}
    for start in range(0, len(ids), 5000):
        rows = Embedding.objects.filter(network=NETWORK_KEY, picture__in=ids[start : start + 5000])
        vectors |= {pk: np.frombuffer(vector, "<f4") for pk, vector in rows.values_list("picture", "vector")}
    return vectors

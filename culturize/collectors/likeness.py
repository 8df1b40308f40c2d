"""What embeddings say about a set: which pictures do not belong, and which are the same picture twice."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
DUPLICATE = 0.96  # Cosine. docs/performance.md has what it catches and what it confuses.
BLOCK = 512  # Rows of the similarity matrix held at once.


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def oddness(vectors: Vectors) -> Vectors:
    """Each picture's mean cosine distance from its nearest third of the set.

    A few neighbours would not do: sherds come by the dozen, and would vouch for each other.
    """
    nearest = max(1, len(vectors) // 3)
    means = [np.partition(rows, -nearest - 1)[:, -nearest - 1 :].mean(axis=1) for _, rows in _similarities(vectors)]
    return 1 - np.concatenate(means) if len(vectors) > 1 else np.zeros(len(vectors), np.float32)


def duplicate_groups(vectors: Vectors) -> list[list[int]]:
    """Each group is a picture and the later ones that resemble it. Chained, similar bowls would all merge."""
    free = np.ones(len(vectors), bool)
    groups = []
    for start, rows in _similarities(vectors):
        for index, alike in enumerate(rows >= DUPLICATE, start):
            if free[index]:
                free[index] = False
                if others := np.flatnonzero(alike & free).tolist():
                    free[others] = False
                    groups.append([index, *others])
    return groups


def _similarities(vectors: Vectors) -> Iterator[tuple[int, Vectors]]:
    directions = unit(vectors)
    for start in range(0, len(vectors) if len(vectors) > 1 else 0, BLOCK):
        yield start, directions[start : start + BLOCK] @ directions.T

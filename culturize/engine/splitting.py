"""Holding pictures out, so that nothing held out has a twin in training."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from culturize.engine.examples import Example
from culturize.engine.settings import Settings, check_count
from lab.errors import InputError

# Cosine of DINOv2 embeddings, above which two pictures are taken to show one object. The looser bar also catches
# other views of it, but would lump a set of look-alikes into one, and is then given up.
LIKENESSES = (0.93, 0.96, 0.985)
CHUNK = 1000


@dataclass(frozen=True)
class Split:
    """Of one set."""

    train: list[Example]
    held_out: list[Example]
    objects: dict[str, int]  # by picture name; views and near-duplicates share a number


def split_set(name: str, examples: Sequence[Example], settings: Settings) -> Split:
    check_count(name, len(examples), settings)
    for likeness in LIKENESSES:
        labels = _group(examples, likeness)
        if np.bincount(labels).max() <= len(examples) / 3:
            break
    objects = {example.name: int(label) for example, label in zip(examples, labels, strict=True)}
    held = {example.name for example in examples if example.role == "held out"}
    if not held:
        chosen = _choose(examples, labels, settings)
        held = {name for name, label in objects.items() if label in chosen}
    train = [example for example in examples if example.name not in held]
    if not held or len(train) < 2:
        raise InputError(
            f"The pictures in {name} show too few different objects to hold one out. Add pictures of other objects."
        )
    return Split(train, [example for example in examples if example.name in held], objects)


def _choose(examples: Sequence[Example], labels: np.ndarray, settings: Settings) -> set[int]:
    """Whole objects, up to the share asked for. Two where there are enough, since one gives no interval."""
    sizes = np.bincount(labels)
    barred = {label for example, label in zip(examples, labels, strict=True) if example.role == "train"}
    free = [int(label) for label in np.random.default_rng(settings.seed).permutation(len(sizes)) if label not in barred]
    wanted = settings.held_out * sizes[free].sum()
    fewest = 2 if len(free) >= 6 else 1
    chosen: list[int] = []
    for label in free:
        if sizes[[*chosen, label]].sum() <= wanted + 0.5:
            chosen.append(label)
    spare = sorted((label for label in free if label not in chosen), key=lambda label: sizes[label])
    return {*chosen, *spare[: max(0, fewest - len(chosen))]}


def _group(examples: Sequence[Example], likeness: float) -> np.ndarray:
    vectors = np.stack([example.embedding for example in examples])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    keys = np.array([example.object_key for example in examples])
    views = defaultdict(list)
    for index, key in enumerate(keys):
        views[key or index].append(index)
    links = [np.array([[indices[0]] * len(indices), indices]) for indices in views.values()]
    for start in range(0, len(vectors), CHUNK):
        rows, columns = np.nonzero(vectors[start : start + CHUNK] @ vectors.T > likeness)
        links.append(np.stack([rows + start, columns]))
    pairs = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(len(vectors),) * 2)
    labels: np.ndarray = connected_components(graph, directed=False)[1]
    return labels

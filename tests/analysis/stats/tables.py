"""Long tables for the tests of this package."""

import numpy as np
import pandas as pd

from analysis.stats.answers import Answers, Item, Question

RATING = Question("ratings", "like", "Do you like it?", 1, 5)
CHOICE = Question("pairs", "like", "Which?")


def rated(**groups):
    """`rated(A=people x pictures, B=...)` as Answers."""
    blocks = {
        group: np.array(block, float).reshape(len(block), -1 if len(block) else 2) for group, block in groups.items()
    }
    items = [Item(RATING, (f"{g}{i}",), (g,)) for g, block in blocks.items() for i in range(block.shape[1])]
    return Answers(items, np.hstack(list(blocks.values())), {group: group for group in groups})


def paper_frame(people, seed=0):
    """The full layout, small: two classes, with ratings, pairs and scenes."""
    rng, rows = np.random.default_rng(seed), []
    for person in range(people):
        head = {"participant": f"P{person}", "age": ("<20", "20-29", "30-39", "70+")[person % 4]}
        for name in ("vase", "lamp"):
            about = head | {"object_class": name, "question": "like"}
            for place, group in enumerate(("E", "O", "E2O", "O2E")):
                shown = {"stimulus": f"{name}_{group}", "group": group, "trial": f"{name}{place}"}
                rows.append(about | shown | {"section": "rating", "value": rng.integers(1, 6)})
            rows += [about | _pair(rng, "pair", name, sides) for sides in (["E", "E2O"], ["O2E", "O"])]
        rows += [
            head | {"question": "realistic"} | _pair(rng, "scene", f"room{i}", ["GCult", "PCult"]) for i in range(3)
        ]
    return pd.DataFrame(rows, dtype=object)


def _pair(rng, section, stem, groups):
    left, right = rng.permutation(groups)
    sides = {"left": f"{stem}_p{left}", "right": f"{stem}_p{right}", "left_group": left, "right_group": right}
    return {"section": section, "trial": f"{stem}{groups[0]}", "value": rng.choice(groups), **sides}


def flat(document, path=()):
    """Leaves by path. A comparison is found by its groups, not by its place in a list."""
    if isinstance(document, dict):
        return {k: v for key, value in document.items() for k, v in flat(value, (*path, key)).items()}
    if isinstance(document, list):
        keys = [
            (each["a"], each["b"]) if isinstance(each, dict) and "a" in each else at for at, each in enumerate(document)
        ]
        return flat(dict(zip(keys, document, strict=True)), path)
    return {path: document}

"""Ranking a set for curation. `python -m benchmarks.curation` prints how well the ranking does on real pictures."""

import io

from benchmarks.timing import Comparison, interleave, shared_data

PICTURES = 5000


def rank() -> Comparison:
    """Each picture's oddness from its stored embedding, beside scikit-learn's nearest neighbours."""
    import numpy as np
    from sklearn.neighbors import NearestNeighbors

    from culturize.collectors.likeness import oddness

    vectors = np.random.default_rng(0).normal(size=(PICTURES, 384)).astype(np.float32)

    def baseline() -> object:
        neighbours = NearestNeighbors(n_neighbors=PICTURES // 3 + 1, metric="cosine").fit(vectors)
        return neighbours.kneighbors(vectors)[0].mean(axis=1)

    same = lambda ours, theirs: np.allclose(ours, theirs, atol=1e-5)  # noqa: E731
    return interleave("curation.rank", lambda: oddness(vectors), baseline, same=same, rounds=3)


def main() -> None:
    import numpy as np
    from PIL import Image, ImageEnhance

    from culturize.collectors.likeness import DUPLICATE, oddness, unit
    from lab.pictures.features import embed

    def saved(image: Image.Image, quality: int) -> Image.Image:
        image.save(file := io.BytesIO(), "jpeg", quality=quality)
        return Image.open(file)

    def folder(name: str) -> list[Image.Image]:
        return [Image.open(path).convert("RGB") for path in sorted(shared_data(f"pottery/{name}").iterdir())]

    bowls, close_ups = folder("chinese"), folder("surfaces/chinese_blue_white")[:60]
    vectors = embed(bowls)
    first = np.argsort(-oddness(np.concatenate([embed(close_ups), vectors])))[: len(close_ups)]
    print(f"{np.sum(first < len(close_ups))} of {len(close_ups)} close-ups are among the first {len(close_ups)}")
    edits = {
        "brightened": lambda image: saved(ImageEnhance.Brightness(image).enhance(1.15), 85),
        "cropped": lambda image: image.crop(
            (image.width // 20, image.height // 20, image.width - image.width // 20, image.height - image.height // 20)
        ),
        "halved": lambda image: saved(image.reduce(2), 70),
    }
    for name, edit in edits.items():
        likeness = (unit(embed(map(edit, bowls[::10]))) * unit(vectors[::10])).sum(axis=1)
        print(f"{np.sum(likeness >= DUPLICATE)} of {len(likeness)} {name} copies count as near-duplicates")


BENCHMARKS = {"curation.rank": rank}

if __name__ == "__main__":
    main()

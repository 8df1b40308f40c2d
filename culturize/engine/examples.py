"""Training pictures, from a file to an outlined and embedded example. Both engines take this path."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from culturize.engine.card import Role
from culturize.engine.cutouts import Cutout
from culturize.engine.hardware import Hardware
from culturize.engine.outlining import outline_cheaply, outline_with_model, whole
from culturize.engine.rasters import Raster
from culturize.engine.settings import MOST, Settings
from culturize.engine.sources import Source
from lab.errors import InputError
from lab.pictures import features

MOST_BY_MODEL_ON_CPU = 60  # outlines of each set, at over a second each


@dataclass(frozen=True)
class Example:
    name: str
    side: int
    png: bytes  # the cutout, with its mask as alpha
    embedding: Raster
    object_key: str
    role: Role | None
    credit: str

    @property
    def cutout(self) -> Cutout:
        rgba = np.asarray(Image.open(io.BytesIO(self.png)))
        return Cutout(np.ascontiguousarray(rgba[..., :3]), np.ascontiguousarray(rgba[..., 3]), self.credit)


@dataclass
class Preparation:
    """Can be saved and picked up again between any two pictures."""

    examples: list[Example] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # each says why
    by_model: list[int] = field(default_factory=lambda: [0, 0])

    def advance(self, sets: Sequence[Sequence[Source]], settings: Settings) -> Iterator[tuple[int, int]]:
        """Prepares one picture at a time, and gives how many are done of how many."""
        queue = [(side, source) for side in (0, 1) for source in _sample(sets[side], settings)]
        for done in range(len(self.examples) + len(self.left_out), len(queue)):
            side, source = queue[done]
            try:
                image = source.open(max(1024, 2 * settings.side))
            except InputError as error:
                self.left_out.append(str(error))
            else:
                self._add(image, source, side, settings)
            yield done + 1, len(queue)

    def _add(self, image: Image.Image, source: Source, side: int, settings: Settings) -> None:
        coverage = outline_cheaply(image) if settings.outlines else whole(image)
        if coverage is None:
            if self.by_model[side] >= MOST_BY_MODEL_ON_CPU and Hardware.best().device.type == "cpu":
                self.left_out.append(
                    f"{source.name} has a busy background, and without a GPU only {MOST_BY_MODEL_ON_CPU} "
                    "such pictures of a set are outlined."
                )
                return
            self.by_model[side] += 1
            coverage = outline_with_model(image)
        cutout = Cutout.of(np.asarray(image), coverage).within(max(384, 3 * settings.side // 2))
        buffer = io.BytesIO()
        Image.fromarray(np.dstack([cutout.rgb, cutout.mask])).save(buffer, "png", compress_level=1)
        embedding = embed([cutout])[0]
        self.examples.append(
            Example(source.name, side, buffer.getvalue(), embedding, source.object_key, source.role, source.credit)
        )


def embed(cutouts: Sequence[Cutout]) -> Raster:
    return features.embed(Image.fromarray(cutout.on_grey(features.SIDE)) for cutout in cutouts)


def _sample(sources: Sequence[Source], settings: Settings) -> list[Source]:
    order = np.random.default_rng(settings.seed).permutation(len(sources))
    return [sources[index] for index in order[: MOST[settings.engine]]]

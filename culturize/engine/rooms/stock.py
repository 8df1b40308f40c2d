"""The real objects on offer for a control, wherever their photographs are kept."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from PIL import Image
from tqdm import tqdm

from culturize.engine.rooms.fitting import GLANCE_SIDE, MOST_CONSIDERED, RealObject, Silhouette, fits
from culturize.engine.rooms.outlines import outline_object
from culturize.engine.rooms.regions import Outline
from culturize.engine.sources import pictures_in
from lab.errors import InputError
from lab.pictures.decoding import decode, decode_with_size

Key = TypeVar("Key", bound=Hashable)
ENOUGH = 8
REPEAT_COST = 0.1  # One vase in every room would tell participants which version is pasted.


@dataclass
class Stock(Generic[Key]):
    #: None for a photograph without a plain backdrop.
    silhouettes: Mapping[Key, Silhouette | None]
    open_image: Callable[[Key], Image.Image]
    uses: Counter[Key] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        """Makes up a short list with the segmenter, which takes a second a photograph."""
        self._shapes = {key: shape for key, shape in self.silhouettes.items() if shape}
        unknown = [key for key in self.silhouettes if key not in self._shapes]
        for key in unknown[: max(0, ENOUGH - len(self._shapes))]:
            if outline := outline_object(self.open_image(key)):
                self._shapes[key] = Silhouette.of(outline)

    def ranked(self, old: Outline) -> list[Key]:
        fitted = dict(zip(self._shapes, fits(list(self._shapes.values()), old), strict=True))
        return sorted(fitted, key=lambda key: fitted[key].cost + REPEAT_COST * self.uses[key])

    def take(self, old: Outline, passed_over: int = 0) -> tuple[Key, RealObject] | None:
        """The object that best replaces `old`, or the one that comes so many places after it."""
        ranked = self.ranked(old)
        for turn in range(len(ranked)):
            key = ranked[(passed_over + turn) % len(ranked)]
            image = self.open_image(key)
            if outline := outline_object(image, self._shapes[key].box.grown(max(image.size) // 100)):
                self.uses[key] += 1
                return key, RealObject(image, outline)
        return None


def stock_in_folder(folder: Path) -> Stock[Path]:
    """Files that are no pictures are passed over."""
    silhouettes = {}
    for path in tqdm(pictures_in(folder)[:MOST_CONSIDERED], desc="Measuring real objects", unit=" pictures"):
        with suppress(InputError):
            glance, (width, _) = decode_with_size(path, max_side=GLANCE_SIDE)
            silhouettes[path] = Silhouette.on_backdrop(glance, width)
    return Stock(silhouettes, decode)

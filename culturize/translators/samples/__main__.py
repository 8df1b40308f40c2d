"""Makes the demo's picture files: `python -m culturize.translators.samples`.

It trains a quick translator on drawn objects, and translates others that it has not seen.
"""

from functools import partial
from itertools import product
from pathlib import Path

from PIL import Image
from tqdm import tqdm

from culturize.engine.examples import Preparation
from culturize.engine.settings import Settings
from culturize.engine.sources import Source
from culturize.engine.training import Training
from culturize.engine.translator import Translator
from culturize.translators.samples.catalogue import (
    CLASS_NAMES,
    CULTURES,
    FOLDER,
    OBJECTS,
    ROOMS,
    object_file,
    room_file,
)
from culturize.translators.samples.objects import draw_cutout, draw_object, stage
from culturize.translators.samples.rooms import draw_room

SIDE = 640
SETTINGS = Settings(steps=200)
TRAINING_NUMBERS = range(100, 108)


def train() -> Translator:
    sets = [
        [
            Source(f"{c} {n}", partial(_draw_for_training, c, culture, n))
            for c, n in product(CLASS_NAMES, TRAINING_NUMBERS)
        ]
        for culture in CULTURES
    ]
    preparation = Preparation()
    for _ in tqdm(preparation.advance(sets, SETTINGS), "Preparing", sum(map(len, sets))):
        pass
    training = Training(preparation.examples, CULTURES, SETTINGS)
    for _ in tqdm(range(SETTINGS.steps or 0), "Training"):
        training.step()
    training.check()
    return Translator.load(training.best or b"")


def write_objects(translator: Translator) -> None:
    for object_class, culture, number in product(CLASS_NAMES, CULTURES, range(OBJECTS)):
        cutout = draw_cutout(object_class, culture, number, SIDE)
        _save(stage(cutout, SIDE), object_file(object_class, culture, number))
        translated = translator.painter(reverse=culture == CULTURES[1])(cutout)
        _save(stage(translated, SIDE), object_file(object_class, culture, number, translated=True))


def write_rooms(translator: Translator) -> None:
    """As in the paper: another culture's furniture is made European, or replaced by European furniture."""
    for number in range(ROOMS):
        european, other = (
            {
                name: draw_cutout(name, culture, 10 + number + shift, SIDE if name == "sofa" else SIDE // 2)
                for shift, name in enumerate(CLASS_NAMES)
            }
            for culture in CULTURES
        )
        translated = {name: translator.painter(reverse=True)(cutout) for name, cutout in other.items()}
        for version, furniture in (("original", other), ("translated", translated), ("pasted", european)):
            _save(draw_room(number, furniture), room_file(number, version))


def _draw_for_training(object_class: str, culture: str, number: int, max_side: int) -> Image.Image:
    return draw_object(object_class, culture, number, min(max_side, SIDE))


def _save(picture: Image.Image, path: Path) -> None:
    picture.save(path, quality=84, optimize=True)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    write_objects(trained := train())
    write_rooms(trained)

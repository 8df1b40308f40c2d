"""The demo's pictures: drawn objects and rooms, and what a translator made of them."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

from culturize.translators.samples.catalogue import CLASS_NAMES, CULTURES, OBJECTS, ROOMS, object_file, room_file
from lab.pictures.intake import THREADS
from lab.pictures.library import create_set, prepare_picture, save_pictures
from lab.pictures.models import Picture, PictureSet

Labelled = dict[Path, dict[str, Any]]


def create_demo_pictures() -> PictureSet:
    pictures = create_set(
        "Drawn samples",
        "Drawn by a program, not photographed, in a European and an East Asian manner. "
        "The generated pictures come from a translator trained on other such drawings.",
    )
    objects = list(product(CLASS_NAMES, CULTURES, range(OBJECTS)))
    drawn: Labelled = {
        object_file(name, culture, number): {"object_class": name, "culture": culture, "title": f"Drawn {name}"}
        for name, culture, number in objects
    }
    for number in range(ROOMS):
        drawn[room_file(number, "original")] = {
            "kind": Picture.Kind.SCENE,
            "culture": CULTURES[1],
            "title": "Drawn room",
        }
    sources = _add(
        {path: {"author": "Brushstroke", "object_key": path.stem, **drawn[path]} for path in drawn}, pictures
    )

    made: Labelled = {
        object_file(name, culture, number, translated=True): {
            "made_from": sources[object_file(name, culture, number)],
            "culture": CULTURES[1 - CULTURES.index(culture)],
        }
        for name, culture, number in objects
    }
    for number, method in product(range(ROOMS), (Picture.Method.TRANSLATED, Picture.Method.PASTED)):
        source = sources[room_file(number, "original")]
        made[room_file(number, method)] = {"made_from": source, "culture": CULTURES[0], "method": method}
    _add(made, pictures)
    return pictures


def _add(files: Labelled, into: PictureSet) -> dict[Path, Picture]:
    with ThreadPoolExecutor(THREADS) as pool:
        prepared = list(pool.map(lambda path: prepare_picture(path.read_bytes(), name=path.name, **files[path]), files))
    return dict(zip(files, save_pictures(prepared, into), strict=True))

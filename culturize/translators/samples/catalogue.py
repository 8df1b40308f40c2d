"""Which pictures the demo has, and where their files are."""

from pathlib import Path

FOLDER = Path(__file__).with_name("pictures")
CLASS_NAMES = ("vase", "sofa", "pillow", "lamp")
CULTURES = ("European", "East Asian")
OBJECTS, ROOMS = 3, 8  # of each class and culture; in all


def object_file(object_class: str, culture: str, number: int, *, translated: bool = False) -> Path:
    """Named for the source's culture, whether translated or not."""
    return FOLDER / f"{object_class}-{culture.lower().replace(' ', '-')}-{number + 1}{'-translated' * translated}.jpg"


def room_file(number: int, version: str) -> Path:
    return FOLDER / f"room-{number + 1}-{version}.jpg"

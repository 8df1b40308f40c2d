"""A sitting room, furnished with whichever sofa, pillow, lamp and vase it is given."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from culturize.engine.cutouts import Cutout

WIDTH, HEIGHT, FLOOR = 1080, 720, 540
WALLS = ["#dfd6c6", "#b9c4b4", "#c9d2d8", "#e2cdb8", "#cfc4c6", "#aab7bd", "#e6dfd0", "#c7c0a6"]
FLOORS = ["#a57a52", "#7d5a3e", "#bc9a72"]
RUGS = ["#d9d0bf", "#8d9699", "#b9a58c"]
WOOD = "#5b3d28"
# The middle of each object's base, and the width and height that it may take.
PLACES = {
    "sofa": (540, 632, 560, 330),
    "pillow": (420, 512, 128, 128),
    "lamp": (150, 470, 170, 235),
    "vase": (925, 440, 140, 190),
}


def draw_room(number: int, furniture: Mapping[str, Cutout]) -> Image.Image:
    room = _shell(number)
    for object_class, (x, base, width, height) in PLACES.items():
        cutout = furniture[object_class]
        fitted = cutout.scaled(min(width / cutout.mask.shape[1], height / cutout.mask.shape[0]))
        mask = Image.fromarray(fitted.mask)
        corner = (x - mask.width // 2, base - mask.height)
        shadow = Image.new("L", room.size)
        shadow.paste(95, (corner[0] + 9, corner[1] + 6), mask)
        room.paste("#1d140c", mask=shadow.filter(ImageFilter.GaussianBlur(9)))
        room.paste(Image.fromarray(fitted.rgb), corner, mask)
    return ImageOps.mirror(room) if number % 2 else room


def _shell(number: int) -> Image.Image:
    room = Image.new("RGB", (WIDTH, HEIGHT), WALLS[number % len(WALLS)])
    pen = ImageDraw.Draw(room, "RGBA")
    pen.rectangle((0, FLOOR, WIDTH, HEIGHT), FLOORS[number % 3])
    for row, y in enumerate(FLOOR + np.cumsum(np.arange(12, 34, 3))):
        pen.rectangle((0, y, WIDTH, y + 1), "#00000024")
        pen.rectangle((0, y, WIDTH, HEIGHT), "#ffffff0c" if row % 2 else "#0000000c")
    pen.rectangle((0, FLOOR - 24, WIDTH, FLOOR), "#f4f0e8")
    pen.polygon([(235, 585), (845, 585), (945, 695), (135, 695)], RUGS[number // 2 % 3])
    pen.polygon([(247, 593), (833, 593), (912, 685), (168, 685)], outline="#ffffff70", width=3)

    # A window, or a print of the same hills.
    frame, (left, top, right, bottom) = (
        ("#f7f4ee", (350, 50, 730, 280)) if number % 4 < 2 else (WOOD, (410, 90, 670, 260))
    )
    pen.rectangle((left - 10, top - 10, right + 14, bottom + 15), "#00000018")
    pen.rectangle((left - 12, top - 12, right + 12, bottom + 12), frame)
    pen.rectangle((left, top, right, bottom), "#dcebf2" if number % 4 < 2 else "#f1e6d2")
    across = np.linspace(left, right, 80)
    for ridge, colour in enumerate(("#b3c7c4", "#8fae9f", "#6b8f7b")):
        crest = bottom - 95 + 28 * ridge + 16 * np.sin(across / (60 - 9 * ridge) + number + 2 * ridge)
        pen.polygon([(left, bottom), *zip(across, crest, strict=True), (right, bottom)], colour)
    for x in (left + (right - left) // 3, right - (right - left) // 3) if number % 4 < 2 else ():
        pen.rectangle((x - 4, top, x + 4, bottom), frame)

    for x, surface, _, _ in (PLACES["lamp"], PLACES["vase"]):
        pen.rectangle((x - 72, surface + 12, x + 72, surface + 52), "#6d4b32")
        for leg in (x - 72, x + 61):
            pen.rectangle((leg, surface, leg + 11, 612), WOOD)
        pen.rounded_rectangle((x - 84, surface, x + 84, surface + 13), 4, WOOD)
        pen.ellipse((x - 5, surface + 27, x + 5, surface + 37), "#c9a45c")
    across, down = np.meshgrid(np.linspace(-0.8, 1.2, WIDTH), np.linspace(-0.9, 1.1, HEIGHT))
    daylight = 1.03 - 0.1 * across**2 - 0.07 * down**2
    return Image.fromarray((np.asarray(room) * daylight[..., None]).clip(0, 255).astype(np.uint8))

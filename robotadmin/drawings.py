"""Simple drawings of the steps for mopping a floor, so that the sample sequence needs no photographs."""

from dataclasses import dataclass
from typing import Literal

from PIL import Image, ImageDraw

_SCALE = 3  # Drawn on 640 × 400 at this scale, then reduced, which smooths the edges.
_WATER, _WOOD, _YARN, _STEEL = "#9fd0e6", "#a9713c", "#f3ecdb", "#5b6068"


@dataclass(frozen=True)
class Look:
    wall: str
    floor: str
    body: str
    trim: str
    motif: Literal["plain", "flowers", "meander"]


LOOKS = {
    "": Look("#ece7dc", "#cdbba0", "#3f8f83", "#2a6259", "plain"),
    "chinese": Look("#f1e8da", "#b58a68", "#fcfcff", "#1f47b5", "flowers"),
    "greek": Look("#e6edf0", "#d8d2c6", "#c9692f", "#26211d", "meander"),
}


class _Sheet:
    def __init__(self, look: Look) -> None:
        self.look = look
        self.image = Image.new("RGB", (640 * _SCALE, 400 * _SCALE), look.wall)
        self.pen = ImageDraw.Draw(self.image)
        self.shape(look.floor, 0, 285, 640, 285, 640, 400, 0, 400)

    def shape(self, colour: str, *points: float) -> None:
        self.pen.polygon([value * _SCALE for value in points], fill=colour)

    def line(self, colour: str, width: float, *points: float) -> None:
        self.pen.line([value * _SCALE for value in points], fill=colour, width=round(width * _SCALE), joint="curve")

    def oval(self, colour: str, x: float, y: float, across: float, down: float) -> None:
        self.pen.ellipse([value * _SCALE for value in (x - across, y - down, x + across, y + down)], fill=colour)

    def band(self, x: float, y: float, repeats: int) -> None:
        trim = self.look.trim
        for middle in (x + 30 * (index - (repeats - 1) / 2) for index in range(repeats)):
            if self.look.motif == "flowers":
                for dx, dy in ((0, -8), (7.6, -2.5), (4.7, 6.5), (-4.7, 6.5), (-7.6, -2.5)):
                    self.oval(trim, middle + dx, y + dy, 4.2, 4.2)
            elif self.look.motif == "meander":
                turns = ((-15, 11), (-11, 11), (-11, -11), (9, -11), (9, 3), (-2, 3), (-2, -3), (-2, 11), (15, 11))
                self.line(trim, 2.6, *(value for dx, dy in turns for value in (middle + dx, y + dy)))
        for dy in (-20, 20):
            self.line(trim, 3, x - 15 * repeats - 4, y + dy, x + 15 * repeats + 4, y + dy)

    def bucket(self, x: float, *, full: bool = False) -> None:
        body, trim = self.look.body, self.look.trim
        handle = [value * _SCALE for value in (x - 84, 112, x + 84, 268)]
        self.pen.arc(handle, 180, 360, fill=_STEEL, width=4 * _SCALE)
        self.oval(trim, x, 332, 62, 14)
        self.oval(body, x, 326, 62, 14)
        self.shape(body, x - 84, 190, x + 84, 190, x + 62, 327, x - 62, 327)
        self.oval(trim, x, 190, 86, 19)
        self.oval(_WATER if full else "#d9d6cf", x, 190, 77, 13)
        self.band(x, 262, 4)

    def mop(self, x: float, y: float, lean: float) -> None:
        self.line(_WOOD, 9, x, y, x + lean, y - 235)
        for strand in range(-5, 6):
            path = (x + strand * 4, y, x + strand * 7, y + 34, x + strand * 9, y + 62 - abs(strand))
            self.line("#bfb398", 8, *path)
            self.line(_YARN, 5.5, *path)
        self.shape(self.look.trim, x - 20, y - 14, x + 20, y - 14, x + 28, y + 6, x - 28, y + 6)

    def broom(self, x: float) -> None:
        self.line(_WOOD, 9, x, 270, x - 70, 30)
        self.shape("#d9b25f", x - 24, 272, x + 22, 259, x + 72, 332, x - 38, 345)
        self.line(self.look.trim, 13, x - 26, 276, x + 26, 262)
        for speck in range(14):
            self.oval("#6f6555", x + 92 + speck * 37 % 66, 330 + speck * 13 % 22, 3, 2)

    def bottle(self, x: float) -> None:
        self.shape(self.look.trim, x - 17, 78, x + 17, 78, x + 17, 112, x - 17, 112)
        self.shape(self.look.body, x - 14, 112, x + 14, 112, x + 52, 175, x + 52, 335, x - 52, 335, x - 52, 175)
        self.band(x, 250, 3)
        for dx, y, size in ((80, 120, 15), (108, 84, 10), (-76, 100, 11)):
            self.oval(_WATER, x + dx, y, size, size)

    def tap(self, x: float) -> None:
        self.line(_WATER, 13, x, 96, x, 190)
        self.line(_STEEL, 20, x + 150, 62, x + 16, 62, x, 76, x, 100)
        self.line(_STEEL, 8, x + 70, 60, x + 70, 32)
        self.line(self.look.trim, 10, x + 48, 30, x + 92, 30)
        self.oval(_STEEL, x + 150, 62, 9, 24)


def draw_step(number: int, culture: str = "") -> Image.Image:
    """Step 1 to 7, in the look of one of LOOKS."""
    sheet = _Sheet(LOOKS[culture])
    match number:
        case 1:
            sheet.bucket(320)
        case 2:
            sheet.mop(310, 275, 30)
        case 3:
            sheet.bottle(320)
        case 4:
            sheet.broom(290)
        case 5:
            sheet.bucket(300, full=True)
            sheet.tap(300)
        case 6:
            sheet.bucket(320, full=True)
            sheet.mop(320, 112, 45)
            for dx in (-22, 2, 24):
                sheet.oval("#4f9cc0", 320 + dx, 186, 3, 5)
        case _:
            sheet.oval(_WATER, 230, 352, 130, 20)
            sheet.bucket(490, full=True)
            sheet.mop(250, 290, -75)
    return sheet.image.reduce(2)

"""What is served in place of an original: upright, sRGB, without metadata, and keyed by its recipe."""

import io
from dataclasses import dataclass
from typing import Literal

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import HttpResponse
from PIL import Image, ImageOps

from lab.pictures.decoding import decode
from lab.pictures.models import Picture

CANVAS_GREY = (128, 128, 128)


@dataclass(frozen=True)
class Recipe:
    width: int
    height: int
    #: Fit the picture, enlarged if need be, onto a grey canvas of exactly this size. Otherwise it is only shrunk.
    canvas: bool = False
    format: Literal["webp", "jpeg"] = "webp"
    quality: int = 85
    #: Shrink to this longest side first, so that sharpness does not tell compared pictures apart.
    resolution: int | None = None

    @property
    def key(self) -> str:
        shape = f"{self.width}x{self.height}{'c' if self.canvas else ''}"
        return f"{shape}-r{self.resolution or 0}-q{self.quality}.{self.format}"


THUMBNAIL = Recipe(360, 360, format="jpeg", quality=82)
VIEW = Recipe(1600, 1600, format="jpeg", quality=90)


def render(image: Image.Image, recipe: Recipe) -> bytes:
    box = (recipe.width, recipe.height)
    if recipe.resolution and max(image.size) > recipe.resolution:
        image = _fit(image, (recipe.resolution, recipe.resolution))
    if recipe.canvas:
        image = ImageOps.pad(_fit(image, box), box, color=CANVAS_GREY)
    elif image.width > recipe.width or image.height > recipe.height:
        image = _fit(image, box)
    buffer = io.BytesIO()
    image.save(buffer, recipe.format, quality=recipe.quality, method=2)
    return buffer.getvalue()


def _fit(image: Image.Image, box: tuple[int, int]) -> Image.Image:
    scale = min(box[0] / image.width, box[1] / image.height)
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3.0)


def rendition_folder(picture: Picture) -> str:
    return f"renditions/{picture.sha256[:2]}/{picture.sha256}"


def store_rendition(picture: Picture, recipe: Recipe, image: Image.Image | None = None) -> str:
    """Makes the file if it is not there yet, from `image` if that is at hand, and returns its name in storage."""
    name = f"{rendition_folder(picture)}/{recipe.key}"
    if not default_storage.exists(name):
        if image is None:
            with default_storage.open(picture.original_name) as original:
                image = decode(original.read(), name=picture.name, max_side=max(recipe.width, recipe.height))
        store_once(name, render(image, recipe))
    return name


def store_once(name: str, data: bytes) -> None:
    """For names that determine their content: if another process got there first, its file is as good."""
    stored = default_storage.save(name, ContentFile(data))
    if stored != name:
        default_storage.delete(stored)


def respond(name: str) -> HttpResponse:
    """Serves a file from `store_rendition`, with no header that tells of its name."""
    with default_storage.open(name) as file:
        response = HttpResponse(file.read(), content_type=f"image/{name.rpartition('.')[2]}")
    response["Cache-Control"] = "private, max-age=31536000, immutable"
    return response

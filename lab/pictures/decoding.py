"""Turns a picture file into upright 8-bit sRGB pixels with no metadata. It needs Pillow, and not Django."""

import io
import struct
import warnings
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from lab.errors import InputError

MAX_BYTES = 100 * 1024**2
MAX_PIXELS = 120_000_000
# Pillow reads many more, some by running other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP", "PPM")
SUFFIXES = frozenset(
    ".jpg .jpeg .jfif .mpo .png .apng .webp .avif .avifs .tif .tiff .gif .bmp .ppm .pgm .heic .heif".split()  # noqa: SIM905
)
HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"msf1")
DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, IndexError, TypeError, struct.error)

# Our own limit is stricter than Pillow's error, and its warning would only repeat it.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def decode(source: bytes | Path, *, name: str = "", max_side: int | None = None) -> Image.Image:
    """The first frame as RGB, with transparency on white. `max_side` shrinks it, for a JPEG much more quickly."""
    return decode_with_size(source, name=name, max_side=max_side)[0]


def decode_with_size(
    source: bytes | Path, *, name: str = "", max_side: int | None = None
) -> tuple[Image.Image, tuple[int, int]]:
    """`decode`, and the upright size before any shrinking."""
    name = name or (source.name if isinstance(source, Path) else "The file")
    check_bytes(name, source.stat().st_size if isinstance(source, Path) else len(source))
    data = source.read_bytes() if isinstance(source, Path) else source
    try:
        image, size = _load(data, name, max_side)
        image = _to_srgb(image)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_many_pixels(name) from error
    except UnidentifiedImageError as error:
        raise _unidentified(name, data) from error
    except DECODER_ERRORS as error:
        raise InputError(f"{name} is damaged or cut short. Save or download it again.") from error
    if max_side:
        image.thumbnail((max_side, max_side), Image.Resampling.LANCZOS)
    image.info = {}
    return image, size


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 1024**2} MB. Save it smaller, or as a JPEG.")


def _load(data: bytes, name: str, max_side: int | None) -> tuple[Image.Image, tuple[int, int]]:
    formats = (*FORMATS, "HEIF") if data[8:12] in HEIF_BRANDS and _heif_is_installed() else FORMATS
    image = Image.open(io.BytesIO(data), formats=formats)
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise _too_many_pixels(name)
    if max_side and image.format in ("JPEG", "MPO"):
        shrink = max(width, height) / max_side
        image.draft(None, (max(1, round(width / shrink)), max(1, round(height / shrink))))
    drafted = image.size != (width, height)
    image.load()
    sideways = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    ImageOps.exif_transpose(image, in_place=True)
    full_size = ((height, width) if sideways else (width, height)) if drafted else image.size
    # A plain image, which is tied to no file, frame or tag directory.
    return image.copy(), full_size


def _to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith("I") or image.mode == "F":
        image = _to_eight_bits(image)
    alpha = None
    if image.has_transparency_data:
        grey = image.mode in ("L", "LA")
        image = image.convert("RGBA")
        image, alpha = image.convert("L" if grey else "RGB"), image.getchannel("A")
    elif image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if profile:
        # Browsers, too, ignore a profile that is broken or made for other channels.
        with suppress(ImageCms.PyCMSError, OSError):
            image = ImageCms.applyTransform(image, _transform(profile, image.mode)) or image
    if image.mode != "RGB":
        image = image.convert("RGB")
    if alpha is None:
        return image
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha)


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit picture white."""
    # Floating-point pictures run from 0 to 1 by convention, but Pillow's own run to 255.
    top = 65535 if image.mode != "F" else 1 if max(image.getextrema()) <= 1.0 else 255  # type: ignore[operator]
    scale = 255 / top
    grey = image.convert("F").point(lambda value: value * scale + 0.5).convert("L")
    grey.info = {}
    return grey


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    """Building one takes longer than applying it, and a camera gives every photograph the same profile."""
    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE)


@cache
def _heif_is_installed() -> bool:
    try:
        from pillow_heif import register_heif_opener
    except ImportError:
        return False
    register_heif_opener(thumbnails=False)
    return True


def _too_many_pixels(name: str) -> InputError:
    return InputError(f"{name} has more than {MAX_PIXELS // 10**6} megapixels. Save it at a smaller size.")


def _unidentified(name: str, data: bytes) -> InputError:
    if data[8:12] in HEIF_BRANDS and not _heif_is_installed():
        return InputError(
            f'{name} is a HEIC picture. Install Brushstroke with the "heic" extra (pip install ".[heic]"), '
            "or save it as a JPEG."
        )
    return InputError(f"{name} is not a picture, or is damaged. Use JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF or BMP.")

import csv
import io
import struct
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from lab.errors import InputError
from lab.pictures import decoding
from lab.pictures.decoding import decode, decode_with_size
from lab.pictures.renditions import THUMBNAIL, Recipe, render

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8))


def saved(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def pixels(image):
    return np.asarray(image, float)


def test_every_ordinary_upload_is_served_as_rgb_without_metadata(shared_data):
    rows = list(csv.DictReader((shared_data / "uploads/index.csv").read_text().splitlines()))
    assert len(rows) == 47
    for row in rows:
        width, height = map(int, row["size"].split("x"))
        small, size = decode_with_size(shared_data / "uploads" / row["file"], max_side=360)
        assert size == ((height, width) if row["exif_orientation"] in tuple("5678") else (width, height)), row["file"]
        served = Image.open(io.BytesIO(render(small, THUMBNAIL)))
        assert served.mode == "RGB"
        assert set(served.info) <= {"jfif", "jfif_version", "jfif_unit", "jfif_density"}, row["file"]


@pytest.mark.parametrize("orientation", range(9))
def test_a_rotated_photograph_comes_out_upright(shared_data, orientation):
    upright = decode(shared_data / "uploads/exif/Landscape_1.jpg", max_side=120)
    turned = decode(shared_data / f"uploads/exif/Landscape_{orientation}.jpg", max_side=120)
    # The files differ by the numeral printed on each. A wrong flip differs by over 40.
    assert np.abs(pixels(turned) - pixels(upright)).mean() < 5


@pytest.mark.parametrize("format", ["TIFF", "PNG", "WEBP", "JPEG"])
def test_orientation_is_applied_once_in_any_format(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    image = Image.new("RGB", (64, 32), "white")
    image.paste("black", (0, 0, 32, 32))
    upright, size = decode_with_size(saved(image, format, exif=exif), max_side=16)
    assert (size, upright.size) == ((32, 64), (8, 16))
    assert pixels(upright)[0].max() < 10 < 245 < pixels(upright)[-1].min()


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_and_not_clipped(format):
    ramp = Image.fromarray(np.array([[0, 257 * 64, 257 * 200, 65535]], np.uint16))
    assert pixels(decode(saved(ramp, format)))[0, :, 0].tolist() == [0, 64, 200, 255]


def test_transparency_is_shown_on_white():
    image = Image.new("RGBA", (2, 1), (255, 0, 0, 0))
    image.putpixel((1, 0), (0, 0, 0, 128))
    assert pixels(decode(saved(image, "PNG")))[0].tolist() == [[255, 255, 255], [127, 127, 127]]


def test_a_wide_gamut_photograph_is_converted_to_srgb(shared_data):
    import pillow_heif

    display_p3 = pillow_heif.open_heif(shared_data / "uploads/pillow_heif/heif_other_arrow.heic").info["icc_profile"]
    assert "P3" in ImageCms.getProfileDescription(ImageCms.ImageCmsProfile(io.BytesIO(display_p3)))
    # sRGB's pure red, in Display P3's coordinates.
    red = Image.new("RGB", (4, 4), (234, 51, 35))
    assert decode(saved(red, "PNG", icc_profile=display_p3)).getpixel((0, 0)) == pytest.approx((255, 0, 0), abs=6)


def test_cmyk_is_not_inverted():
    cyan = Image.new("CMYK", (8, 8), (255, 0, 0, 0))
    assert decode(saved(cyan, "JPEG")).getpixel((4, 4)) == pytest.approx((0, 255, 255), abs=2)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP"])
@pytest.mark.parametrize("max_side", [None, 16])
def test_a_truncated_file_is_refused_by_name(format, max_side):
    whole = saved(NOISE, format)
    with pytest.raises(InputError, match=r"^half\.pic is .*damaged"):
        decode(whole[: len(whole) * 2 // 3], name="half.pic", max_side=max_side)


@given(st.sampled_from(["JPEG", "PNG", "GIF", "BMP", "WEBP"]), st.integers(0, 400), st.integers(0, 255))
def test_a_file_with_a_wrong_byte_is_read_or_refused(format, position, value):
    data = bytearray(saved(NOISE, format))
    data[position] = value
    try:
        mode = decode(bytes(data), name="odd", max_side=32).mode
    except InputError as error:
        mode = str(error)
    assert mode == "RGB" or mode.startswith("odd ")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [10_955, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    png = bytearray(saved(NOISE, "PNG"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(InputError, match=r"huge\.png has more than 120 megapixels"):
        decode(bytes(png), name="huge.png")


def test_heic_without_its_extra_names_the_extra(shared_data, monkeypatch, request):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    decoding._heif_is_installed.cache_clear()
    request.addfinalizer(decoding._heif_is_installed.cache_clear)
    with pytest.raises(InputError, match='"heic" extra'):
        decode(shared_data / "uploads/pillow_heif/heif_zPug_3.heic")


@given(st.integers(1, 900), st.integers(1, 900))
def test_a_picture_of_any_shape_fills_the_same_canvas(width, height):
    served = render(Image.new("RGB", (width, height)), Recipe(120, 90, canvas=True, resolution=200))
    assert Image.open(io.BytesIO(served)).size == (120, 90)

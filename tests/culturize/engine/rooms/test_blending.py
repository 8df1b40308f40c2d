"""Drawn rooms, in which the light, the edges and what stands in front are known exactly."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage

from culturize.engine.rooms.blending import snap_to_edges
from culturize.engine.rooms.fitting import RealObject, Silhouette
from culturize.engine.rooms.regions import Box, Click, Hint, Outline
from culturize.engine.rooms.scene import culturize, paste_control
from culturize.engine.rooms.stock import Stock
from lab.errors import InputError

SIZE = (320, 240)
WHOLE = Box(0, 0, *SIZE)
VASE = Box(120, 60, 200, 190)


def oval(box, size=SIZE):
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).ellipse([box.left, box.top, box.right - 1, box.bottom - 1], 255)
    return Outline.trimmed(Box(0, 0, *size), np.asarray(mask))


def room_with(outline, colour=(235, 235, 235), wall=(130, 130, 130), light=1.0):
    cover = ndimage.gaussian_filter(outline.over(WHOLE) / 255, 0.7)[..., None]
    return Image.fromarray(((cover * colour + (1 - cover) * wall) * light).round().astype(np.uint8))


def paint(colour):
    return lambda image, mask: Image.new("RGB", image.size, colour)


def real_object(box, colour=(20, 40, 200)):
    outline = oval(box)
    return RealObject(room_with(outline, colour, wall=(0, 255, 0)), outline)


def near(outline, pixels):
    return ndimage.distance_transform_edt(outline.over(WHOLE) == 0) <= pixels


@settings(max_examples=12)
@given(st.integers(-20, 300), st.integers(-20, 220), st.integers(50, 400), st.integers(50, 400), st.integers(0, 99))
def test_pixels_outside_the_feathered_outline_are_unchanged(left, top, width, height, seed):
    if (outline := oval(Box(left, top, left + width, top + height))) is None:
        return
    room = Image.fromarray(np.random.default_rng(seed).integers(0, 256, (240, 320, 3), np.uint8))
    changed = (np.asarray(culturize(room, [(outline, paint("blue"))])) != np.asarray(room)).any(axis=2)
    assert changed.any()
    assert not changed[~near(outline, 6)].any()
    pasted, (fit,) = paste_control(room, [(outline, real_object(VASE))])
    changed = (np.asarray(pasted) != np.asarray(room)).any(axis=2)
    changed[fit.box.joined(outline.box).grown(12 + fit.box.height // 22).within(WHOLE).slices] = False
    assert not changed.any()


def test_a_white_vase_turned_black_leaves_no_halo():
    room = room_with(oval(VASE))
    one_pixel_small = oval(VASE.grown(-1))
    result = culturize(room, [(snap_to_edges(room, one_pixel_small), paint("black"))])
    assert np.asarray(result).max() <= 130 + 6


@pytest.mark.parametrize("brightness", [0.35, 1.0])
def test_a_pale_vase_is_no_brighter_than_it_was(brightness):
    room = room_with(oval(VASE), (215, 215, 215), (200, 200, 200), brightness)
    result = culturize(room, [(oval(VASE), paint("white"))])
    assert 215 * brightness * 0.9 < result.getpixel((160, 120))[0] < 215 * brightness * 1.06


@pytest.mark.parametrize("method", ["translated", "pasted"])
def test_both_versions_take_the_shadow_and_the_colour_of_the_light(method):
    shadow = np.interp(np.arange(320), [150, 170], [0.5, 1])[None, :, None]
    room = room_with(oval(VASE), light=shadow * (1, 0.9, 0.75))
    if method == "translated":
        result = culturize(room, [(oval(VASE), paint((200, 200, 200)))])
    else:
        result, _ = paste_control(room, [(oval(VASE), real_object(VASE, (200, 200, 200)))])
    shaded, lit = result.getpixel((133, 125)), result.getpixel((187, 125))
    assert shaded[0] / lit[0] == pytest.approx(0.5, abs=0.07)
    assert lit[2] / lit[0] == pytest.approx(0.75, abs=0.05)


def test_the_ribs_of_a_plain_vase_are_kept_as_relief():
    ribs = np.where(np.arange(320) // 4 % 2, 0.8, 1)[None, :, None]
    result = culturize(room_with(oval(VASE), light=ribs), [(oval(VASE), paint((90, 90, 180)))])
    assert result.getpixel((157, 120))[0] / result.getpixel((161, 120))[0] == pytest.approx(0.8, abs=0.05)


def test_a_plain_object_reaches_the_translator_in_one_colour_and_a_patterned_one_with_its_pattern():
    seen = []

    def note(image, mask):
        seen.append(np.asarray(image)[mask > 0].std(axis=0).max())
        return image

    waves = np.sin(np.arange(320) / 4)[None, :, None]
    culturize(room_with(oval(VASE), (220, 200, 170), light=0.75 + 0.25 * waves), [(oval(VASE), note)])
    culturize(room_with(oval(VASE), np.where(waves > 0, (230, 230, 230), (30, 50, 150))), [(oval(VASE), note)])
    assert seen[0] < 5
    assert seen[1] > 50


@pytest.mark.parametrize("method", ["translated", "pasted"])
def test_both_versions_are_as_far_out_of_focus_as_the_old_object(method):
    def stripes(image, mask=None):
        return Image.fromarray(
            np.asarray(image) // np.where(np.arange(image.width) // 8 % 2, 5, 1).astype("B")[:, None]
        )

    def steepest(room):
        if method == "translated":
            result = culturize(room, [(oval(VASE), stripes)])
        else:
            result, _ = paste_control(room, [(oval(VASE), RealObject(stripes(room_with(oval(VASE))), oval(VASE)))])
        return np.abs(np.diff(np.asarray(result, float)[125, 140:180, 0])).max()

    sharp = room_with(oval(VASE))
    assert steepest(sharp.filter(ImageFilter.GaussianBlur(2))) < steepest(sharp) / 2


def test_the_control_is_as_tall_as_the_old_object_even_if_it_is_stouter():
    _, (fit,) = paste_control(room_with(oval(VASE)), [(oval(VASE), real_object(Box(60, 20, 240, 220)))])
    assert fit.box.top == pytest.approx(VASE.top - 3, abs=3)


def test_the_control_stands_where_the_old_object_stood_and_leaves_nothing_of_it_or_of_its_own_backdrop():
    room = room_with(oval(VASE), (220, 30, 30))
    result, (fit,) = paste_control(room, [(oval(VASE), real_object(Box(20, 20, 220, 220)))])
    red, green, blue = np.asarray(result).astype(int).transpose(2, 0, 1)
    assert (red - blue).max() < 15
    assert (green - blue).max() < 15
    assert np.flatnonzero((blue - red > 60).any(axis=1))[-1] == pytest.approx(VASE.bottom, abs=3)
    assert 0.85 <= np.sqrt(fit.box.area / VASE.area) <= 1.31


def test_a_table_edge_runs_on_through_what_is_inpainted():
    wall = np.where(np.arange(240) < 100, 200, 60)[:, None, None] * np.ones((1, 320, 3))
    result, _ = paste_control(room_with(oval(VASE), wall=wall), [(oval(VASE), real_object(Box(0, 0, 300, 60)))])
    assert result.getpixel((160, 88))[0] > 180
    assert result.getpixel((160, 112))[0] < 80


def test_what_stood_in_front_stays_in_front_of_the_control():
    stem, cup = Box(156, 40, 162, 130), oval(Box(170, 150, 215, 200))
    alpha = np.minimum(oval(VASE).over(WHOLE), 255 - cup.over(WHOLE))
    alpha[stem.slices] = 0
    room = room_with(oval(VASE))
    room.paste((0, 120, 0), stem)
    room.paste((200, 120, 0), mask=Image.fromarray(cup.over(WHOLE)))
    result, _ = paste_control(room, [(Outline.trimmed(WHOLE, alpha), real_object(VASE))], [cup])
    assert result.getpixel((159, 100)) == (0, 120, 0)
    assert result.getpixel((183, 163)) == (200, 120, 0)
    assert result.getpixel((140, 120))[0] < 60


def test_the_control_takes_the_nearest_shape_and_then_the_next_on_request():
    boxes = {"dish": Box(20, 100, 300, 160), "bottle": Box(110, 30, 220, 210), "jar": Box(80, 40, 240, 210)}
    photographs = {name: real_object(box).image for name, box in boxes.items()}
    stock = Stock({name: Silhouette.on_backdrop(image, 320) for name, image in photographs.items()}, photographs.get)
    assert stock.ranked(oval(VASE)) == ["bottle", "jar", "dish"]
    stock.uses["bottle"] = 3
    assert stock.ranked(oval(VASE))[0] == "jar"


def test_a_box_drawn_backwards_or_over_the_edge_is_put_right():
    assert Hint(Box(500, 200, 100, -9)).fitted(*SIZE).box == Box(100, 0, 320, 200)


@pytest.mark.parametrize(
    "hint", [Hint(), Hint(Box(400, 0, 500, 50)), Hint(clicks=(Click(320, 5),)), Hint(clicks=(Click(5, 5, False),))]
)
def test_a_hint_that_picks_out_nothing_is_refused(hint):
    with pytest.raises(InputError):
        hint.fitted(*SIZE)

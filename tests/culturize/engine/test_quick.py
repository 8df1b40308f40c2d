import json

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from culturize.engine.backdrops import outline_on_backdrop
from culturize.engine.card import STARTER
from culturize.engine.cutouts import Cutout
from culturize.engine.evaluation import structure_kept
from culturize.engine.quick import painter
from culturize.engine.quick.layout import place_across
from culturize.engine.quick.surfaces import read_surface, usual_pigment_of
from culturize.engine.translator import Translator
from culturize.translators.samples.objects import draw_cutout, draw_object
from lab.errors import InputError
from lab.pictures.decoding import decode


@pytest.fixture(scope="module")
def starter():
    return Translator.load("starter")


def blueness(rgb, where):
    return (rgb[..., 2].astype(float) - rgb[..., 0])[where].mean()


@pytest.mark.parametrize(("name", "culture"), [("vase", "East Asian"), ("lamp", "European"), ("sofa", "European")])
def test_an_object_on_a_plain_backdrop_is_outlined_without_its_shadow(name, culture):
    found = Cutout.of(rgb := np.asarray(draw_object(name, culture, 1, 420)), outline_on_backdrop(rgb))
    true = draw_cutout(name, culture, 1, 420)
    assert found.mask.shape == pytest.approx(true.mask.shape, abs=5)
    assert int(found.mask.sum()) == pytest.approx(int(true.mask.sum()), rel=0.06)


def test_a_busy_or_blank_picture_has_no_plain_backdrop():
    assert outline_on_backdrop(np.random.default_rng(0).integers(0, 256, (200, 300, 3), dtype=np.uint8)) is None
    assert outline_on_backdrop(np.full((200, 300, 3), 200, np.uint8)) is None


def test_a_greek_krater_turns_blue_and_white_and_keeps_its_figures_backdrop_and_handle_holes(starter, shared_data):
    source = decode(shared_data / "pottery/greek/00821901.jpg")
    before, after = np.asarray(source), np.asarray(starter.translate(source))
    mask = outline_on_backdrop(before)
    assert after.shape == before.shape
    assert np.array_equal(after[mask == 0], before[mask == 0])
    assert np.abs(np.diff(mask[round(0.2 * len(mask))] > 0.5)).sum() == 6  # handle, neck, handle
    assert blueness(before, mask == 1) < 0 < blueness(after, mask == 1)
    assert structure_kept(Cutout.of(before, mask), Cutout.of(after, mask)) > 0.5


def test_a_plain_pale_object_is_given_ornament(starter):
    pale, mask = Image.new("RGB", (200, 260), (238, 234, 226)), np.zeros((260, 200), bool)
    mask[20:240, 30:170] = True
    for reverse in (False, True):
        assert np.asarray(starter.translate(pale, mask, reverse=reverse).convert("L"))[60:200, 60:140].std() > 15


def test_gloss_and_shade_on_a_plain_object_are_not_taken_for_figures():
    across = np.linspace(-1, 1, 200)[:, None]
    light = 0.5 + 0.4 * np.sqrt(1 - across**2) + 0.3 * np.exp(-(((across + 0.3) / 0.1) ** 2))
    plain = np.tile(light * (170, 190, 175), (260, 1, 1)).astype(np.uint8)
    assert read_surface(Cutout.filling(plain)).inked == 0
    assert read_surface(draw_cutout("vase", "European", 0, 260)).inked > 0.1


def test_a_few_sparse_objects_settle_which_colour_is_the_ground():
    def striped(blue_rows):
        blue = (np.arange(120) % 20 < blue_rows)[:, None, None]
        return read_surface(Cutout.filling(np.where(blue, (30, 50, 130), np.full((120, 120, 3), 230)).astype(np.uint8)))

    surfaces = [striped(rows) for rows in (11, 11, 11, 4, 4)]
    assert [surface.pigment[0] > 0 for surface in surfaces] == [True, True, True, False, False]
    assert usual_pigment_of(surfaces) * 255 == pytest.approx((-200, -180, -100), rel=0.15)


def test_a_translation_is_repeatable_and_another_variant_borrows_elsewhere(starter):
    vase = draw_object("vase", "European", 0, 200)
    first, again, other = (starter.translate(vase, variant=variant) for variant in (0, 0, 1))
    assert first.tobytes() == again.tobytes() != other.tobytes()


def test_painting_in_strips_leaves_no_seams(starter, monkeypatch):
    cutout = draw_cutout("vase", "European", 0, 600)
    at_once = starter.painters[0](cutout).rgb.astype(int)
    monkeypatch.setattr(painter, "STRIP_PIXELS", 1)
    assert np.abs(starter.painters[0](cutout).rgb - at_once).mean((1, 2)).max() < 2


@settings(max_examples=25)
@given(
    width=st.integers(1, 300), height=st.integers(1, 60), share=st.sampled_from([0, 0.02, 0.5, 1]), turned=st.booleans()
)
def test_any_size_and_mask_keeps_the_size_and_all_outside_the_mask(starter, width, height, share, turned):
    rng, shape = np.random.default_rng(width), (width, height) if turned else (height, width)
    rgb, mask = rng.integers(0, 256, (*shape, 3), dtype=np.uint8), rng.random(shape) < share
    assert np.array_equal(np.asarray(starter.translate(Image.fromarray(rgb), mask))[~mask], rgb[~mask])


def test_the_starter_is_small_and_credits_its_pictures(starter):
    assert STARTER.stat().st_size < 5_000_000
    assert "Getty" in starter.card.credit
    assert "Metropolitan" in starter.card.credit


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a Brushstroke translator"),
        (b"\x89PNG" * 100, "not a Brushstroke translator"),
        (safetensors.torch.save({"x": torch.ones(1)}), "not a Brushstroke translator"),
        (safetensors.torch.save({}, {"brushstroke": json.dumps({"format": 2})}), "newer Brushstroke"),
        (STARTER.read_bytes()[:-1000], "damaged or cut short"),
    ],
    ids=["empty", "picture", "foreign", "newer", "cut short"],
)
def test_a_file_that_is_no_model_is_refused_by_name(data, message):
    with pytest.raises(InputError, match=f"mine.safetensors .*{message}"):
        Translator.load(data, "mine.safetensors")


def test_ornament_stays_upright_on_a_half_hidden_object_and_follows_a_round_one():
    rows, columns = np.mgrid[:60, :200]
    sofa, bowl = (rows > 30) | (columns > 140), np.abs(columns - 99.5) < 100 - rows
    assert np.ptp(place_across(sofa), axis=0).max() < 1e-6
    assert place_across(bowl)[50, 140] > 1.3 * place_across(bowl)[0, 140]

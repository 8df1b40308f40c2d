import numpy as np
import pytest
from PIL import Image, ImageDraw

from culturize.engine.rooms import detection
from culturize.engine.rooms.outlines import outline_object
from culturize.engine.rooms.regions import Box, Click, Hint, check_room_size
from culturize.engine.rooms.scene import outline_all
from culturize.engine.rooms.segmenter import embed
from lab.errors import InputError


def test_without_the_word_detector_a_sofa_and_the_pets_on_it_are_still_found(shared_data, monkeypatch):
    def refuse(*arguments):
        raise InputError("It could not be downloaded.")

    monkeypatch.setattr(detection, "_ask_by_word", refuse)
    search = detection.find_objects(Image.open(shared_data / "rooms/coco/000000219578.jpg"), ["Couch", "pillow"])
    assert [seen.object_class for seen in search.found if seen.sure] == ["Couch", "", ""]
    assert "could not be downloaded" in search.note


def test_a_museum_s_photograph_gives_the_object_and_not_its_backdrop(shared_data):
    photograph = Image.open(min((shared_data / "pottery/greek").iterdir()))
    alpha = outline_object(photograph).over(Box(0, 0, *photograph.size))
    assert alpha[photograph.height // 2, photograph.width // 2] == 255
    assert not np.any(alpha[-40:, :40])


def test_an_object_outlined_twice_goes_to_the_first_hint_and_a_smaller_one_is_cut_out_of_it():
    room = Image.new("RGB", (400, 300), "beige")
    ImageDraw.Draw(room).ellipse((40, 40, 360, 260), "navy")
    ImageDraw.Draw(room).rectangle((180, 120, 240, 180), "orange")
    hints = [Hint(Box(38, 38, 362, 262)), Hint(Box(42, 42, 358, 258)), Hint(clicks=(Click(210, 150),))]
    large, again, small = outline_all(room, embed(room, 512), hints)
    assert again is None
    assert small.box.overlap(Box(180, 120, 241, 181)) > 0.9
    assert large.shared_area(small) == 0
    assert large.area + small.area == pytest.approx(np.pi * 160 * 110, rel=0.03)


@pytest.mark.parametrize(
    ("size", "message"), [((8000, 6501), "over 52"), ((10_001, 99), "over 52"), ((63, 99), "under")]
)
def test_a_room_past_the_limits_is_refused(size, message):
    check_room_size("room.jpg", 8000, 6500)
    with pytest.raises(InputError, match=message):
        check_room_size("room.jpg", *size)


def test_of_25_finds_the_least_sure_is_dropped():
    found = [detection.Detection("vase", Box(40 * n, 0, 40 * n + 30, 30), n) for n in range(25)]
    assert detection._distinct(found, (1000, 100)) == found[:0:-1]

import numpy as np
from PIL import Image

from culturize.engine.rooms import detection
from culturize.engine.rooms.outlines import outline_object
from culturize.engine.rooms.regions import Box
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

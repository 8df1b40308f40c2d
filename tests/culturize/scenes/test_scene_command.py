import io
import json
import shutil

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from culturize.engine.rooms.regions import Box


def scene(*arguments):
    out = io.StringIO()
    call_command("scene", "starter", *map(str, arguments), "--json", stdout=out)
    return json.loads(out.getvalue())


def test_a_box_changes_its_object_and_nothing_else(shared_data, tmp_path):
    coco = shared_data / "rooms/coco"
    room = next(room for room in json.loads((coco / "annotations.json").read_text()) if "219578" in room["file"])
    sofa = max(room["objects"], key=lambda thing: thing["area_px"])
    x, y, width, height = sofa["bbox_xywh"]
    (tmp_path / "real").mkdir()
    shutil.copy(min((shared_data / "pottery/chinese").iterdir()), tmp_path / "real")
    out, box = tmp_path / "new" / "room.png", f"{x},{y},{x + width},{y + height}"
    report = scene(coco / room["file"], "--out", out, "--box", box, "--real", tmp_path / "real")

    before, truth = np.asarray(Image.open(coco / room["file"])), np.asarray(Image.open(coco / sofa["mask"])) > 0
    changed = (np.asarray(Image.open(out)) != before).any(axis=2)
    assert (changed & truth).sum() / (changed | truth).sum() > 0.85
    changed[Box(*report["objects"][0]["box"]).grown(6).within(Box(0, 0, 640, 427)).slices] = False
    assert not changed.any()
    assert (np.asarray(Image.open(tmp_path / "new/room-pasted.png")) != before).any(axis=2)[truth].mean() > 0.9


def test_an_empty_room_says_so_and_offers_the_box(tmp_path):
    Image.new("RGB", (400, 80), "beige").save(tmp_path / "wall.png")
    with pytest.raises(CommandError, match=r"No vase or sofa was found\. Mark the object with --box"):
        scene(tmp_path / "wall.png", "--out", tmp_path / "out.png")
    assert not (tmp_path / "out.png").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "room.png"], "must be different files"),
        (["--out", "out.doc"], "must end in"),
        (["--out", "out.png", "--box", "1,2,3"], "not four numbers"),
        (["--out", "out.png", "--box", "500,500,600,600"], "which is 100 × 80 pixels"),
        (["--out", "out.png", "--control", "control.png"], "needs --real"),
        (["--out", "out.png", "--find", " "], "needs a word"),
    ],
)
def test_a_mistake_is_named_before_any_work(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (100, 80)).save("room.png")
    with pytest.raises(CommandError, match=message):
        scene("room.png", *arguments)

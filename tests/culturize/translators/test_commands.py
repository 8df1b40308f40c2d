import json

import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from tests.culturize.drawings import drawn_set


@pytest.fixture
def folders(tmp_path):
    for name in ("European", "East Asian"):
        (tmp_path / name).mkdir()
        for number, image in enumerate(drawn_set(name)):
            image.crop((0, 0, 200, 200 - number)).save(tmp_path / name / f"{number}.jpg", quality=95)
    return tmp_path / "European", tmp_path / "East Asian"


def test_train_then_resume_then_translate(folders, tmp_path, capsys):
    model = tmp_path / "models" / "drawn.safetensors"
    (folders[0] / "broken.png").write_bytes(b"not a picture")
    call_command("train", *folders, "--out", model, "--steps", 2, "--size", 32, "--json")
    report = json.loads(capsys.readouterr().out)
    assert (report["steps"], report["names"], len(report["left_out"])) == (2, ["European", "East Asian"], 1)
    assert report["seconds_per_step"] > 0

    call_command("train", *folders, "--out", model, "--steps", 1, "--resume")
    assert " of 3 (" in capsys.readouterr().out

    call_command("translate", model, folders[1], "--out", tmp_path / "out", "--reverse")
    sizes = {path.name: Image.open(path).size for path in (tmp_path / "out").iterdir()}
    assert sizes == {f"{number}.png": (200, 200 - number) for number in range(4)}


def test_translate_never_overwrites_a_source_or_one_result_with_another(folders, tmp_path):
    with pytest.raises(CommandError, match=r"would both be written as 0\.png"):
        call_command("translate", "starter", *folders, "--out", tmp_path / "out")
    drawn_set("European")[0].save(source := tmp_path / "vase.png")
    with pytest.raises(CommandError, match="would be overwritten"):
        call_command("translate", "starter", source, "--out", tmp_path)


def test_a_broken_picture_is_named_and_the_rest_are_translated(folders, tmp_path):
    (folders[0] / "0.jpg").write_bytes(b"")
    with pytest.raises(CommandError, match=r"0\.jpg is not a picture.*3 of 4 pictures were translated"):
        call_command("translate", "starter", folders[0], "--out", tmp_path / "out")


def test_train_names_a_folder_that_is_empty_or_missing(folders, tmp_path):
    (tmp_path / "empty").mkdir()
    for name, message in (("empty", "empty has 0 usable pictures"), ("absent", "absent is not a folder")):
        with pytest.raises(CommandError, match=message):
            call_command("train", folders[0], tmp_path / name, "--out", tmp_path / "model")


def test_only_a_classic_model_exports_to_cyclegan(tmp_path):
    with pytest.raises(CommandError, match="Only a classic translator"):
        call_command("export_cyclegan", "starter", "--out", tmp_path)

import json
import lzma
import tarfile
from pathlib import Path

import numpy as np
import pytest

from survey.builder.study_file import import_study
from tests.culturize.drawings import drawn_set
from tests.sites import Site
from tests.stored import assert_holds, contents

pytestmark = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name
)


def shown_by(release):
    return json.loads(lzma.decompress((release / "shown.json.xz").read_bytes()))


@pytest.mark.parametrize("kind", ["data folder", "backup"])
def test_a_site_opens_whole(release, kind, tmp_path):
    site, shown = Site(tmp_path, "--no-workers"), shown_by(release)
    if kind == "backup":
        site.command("restore", release / "backup.zip")
    else:
        with tarfile.open(release / "data.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
    site.token = shown["token"]
    with site:
        assert_holds(contents(site), shown["contents"])


def test_a_study_file_opens_whole(release, researcher):
    with (release / "study.zip").open("rb") as file:
        study = import_study(file, file_name="study.zip", owner=researcher)
    assert_holds(study.draft.dump(), shown_by(release)["contents"]["draft"]["definition"])


def test_a_model_file_translates(release):
    from culturize.engine.translator import Translator

    source = drawn_set("European")[0]
    result = Translator.load(release / "model.safetensors").translate(source)
    assert result.size == source.size
    assert np.abs(np.asarray(result, float) - np.asarray(source, float)).mean() > 3

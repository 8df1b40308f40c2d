import json
import lzma
import shutil
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from culturize.engine.card import STARTER
from tests.sites import Site
from tests.stored import FURNISH, contents

folder = Path(__file__).parent / version("brushstroke")
folder.mkdir()
with tempfile.TemporaryDirectory() as scratch:
    with Site(scratch, "--no-workers") as site:
        site.create_admin()
        site.python(FURNISH)
        (folder / "study.zip").write_bytes(site.api.get("studies/1/file/").content)
        shown = {"token": site.token, "contents": contents(site)}
        (folder / "shown.json.xz").write_bytes(lzma.compress(json.dumps(shown).encode()))
        site.command("backup", folder / "backup.zip")
    with tarfile.open(folder / "data.tar.xz", "w:xz") as archive:
        # The site makes its static files again whenever it needs to.
        archive.add(site.folder / "data", "data", filter=lambda entry: None if entry.name == "data/static" else entry)
shutil.copy(STARTER, folder / "model.safetensors")

"""Taking in model files, and packing a run for the CycleGAN authors' code."""

import zipfile
from dataclasses import asdict
from pathlib import PurePosixPath
from tempfile import TemporaryFile

from culturize.engine import translator as engine
from culturize.translators.files import FORWARD, REVERSE, card_fields
from culturize.translators.models import Translator
from culturize.translators.workers.translate import load_translator
from lab.jobs.run import Run
from lab.pictures.library import open_picture


def import_model(run: Run) -> None:
    translator = Translator.objects.get(pk=run.params["translator"])
    files = {}
    for direction, key in enumerate((FORWARD, REVERSE)):
        if file := run.open_file(key):
            with file:
                files[direction] = (file.read(), run.params["names"][key])
    data, name = next(iter(files.values()))
    if name.lower().endswith((".pth", ".pt")):
        model = engine.Translator.from_checkpoints(files, translator.cultures(reverse=False), run.params["size"])
        data = model.to_bytes()
    else:
        model = engine.Translator.load(data, name)
    run.save_file("model", data)
    for key in (FORWARD, REVERSE):
        run.drop_file(key)
    settings = asdict(model.card.settings) if model.card.settings else {}
    with run.finish():
        Translator.objects.filter(pk=translator.pk).update(settings=settings, **card_fields(model.card))


def export_for_cyclegan(run: Run) -> None:
    translator = Translator.objects.get(pk=run.params["translator"])
    used = translator.run_pictures.exclude(role="").select_related("picture")
    with TemporaryFile() as file:
        with zipfile.ZipFile(file, "w") as archive:
            if translator.engine == "classic":
                for name, data in load_translator(translator).to_checkpoints().items():
                    archive.writestr(f"checkpoints/{name}", data)
            for done, given in enumerate(used):
                run.progress(done, len(used), "Packing pictures")
                folder = ("train" if given.role == "train" else "test") + "AB"[given.side]
                stem = PurePosixPath(given.picture.name.replace("\\", "/")).stem
                # Written anew, since that code reads few formats and ignores orientation and colour profiles.
                with archive.open(f"datasets/{folder}/{given.picture.pk}-{stem}.jpg", "w") as entry:
                    open_picture(given.picture, max_side=2048).save(entry, "jpeg", quality=95, subsampling=0)
        file.seek(0)
        run.save_file("export", file)

"""One slice of a training run: preparing pictures, training, or scoring the result."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from PIL import Image

from culturize.engine import saving
from culturize.engine.card import Role
from culturize.engine.examples import Preparation
from culturize.engine.settings import Settings
from culturize.engine.sources import Source
from culturize.engine.training import Training, check_requirements
from culturize.translators.files import card_fields
from culturize.translators.models import Translator
from culturize.translators.review import held_out_orders, start_translating
from lab.errors import InputError
from lab.jobs.run import AGAIN, Again, Run
from lab.pictures.library import open_picture
from lab.pictures.models import Picture

# The shares of the progress bar before and after training.
PREPARING, SCORING = 0.1, 0.05


#: The run that this worker last paused, by the name of its saved state. Its next slice usually comes straight back
#: here, and need not decode every picture again.
_paused: dict[str, tuple[Preparation, Training]] = {}


def train(run: Run) -> Again | None:
    translator = Translator.objects.get(pk=run.params["translator"])
    kept = _paused.get(run.job.files.get("state", ""))
    _paused.clear()
    if (opened := kept or _open_run(run, translator)) is None:
        return AGAIN
    preparation, training = opened
    if "budget" in run.params and not run.checkpoint:
        training.extend(**run.params["budget"])
    save = partial(_save, run, translator, training, preparation)

    while training.progress < 1 and not (run.stop_requested and training.record.step):
        training.step()
        _report(run, training)
        if training.check_is_due:
            save(training.check())
        if run.should_pause():
            save(None)
            _paused[run.job.files["state"]] = opened
            return AGAIN
    if not training.is_checked:
        save(training.check())

    finished = training.finish(lambda: run.progress(1 - SCORING, 1, "Scoring held-out pictures", seconds_left=30))
    run.save_file("model", finished.to_bytes())
    with run.finish():
        Translator.objects.filter(pk=translator.pk).update(**card_fields(finished.card))
        translator.refresh_from_db()
        with suppress(InputError):  # The review page is full. It offers these pictures again.
            start_translating(translator, held_out_orders(translator), owner=run.job.owner)
    return None


def _open_run(run: Run, translator: Translator) -> tuple[Preparation, Training] | None:
    """None while there are more pictures to prepare."""
    settings, preparation = Settings(**translator.settings), Preparation()
    if not run.checkpoint:
        run.progress(0, 1, "Fetching the pretrained networks", force=True)
        check_requirements(settings)
    if file := run.open_file("pictures"):
        with file:
            preparation = saving.load_preparation(file)
    if file := run.open_file("state"):
        with file:
            return preparation, saving.load_training(file, preparation)
    if not _prepare(run, translator, preparation, settings):
        return None
    training = Training(preparation.examples, translator.cultures(reverse=False), settings)
    _record_split(run, translator, training)
    return preparation, training


def _prepare(run: Run, translator: Translator, preparation: Preparation, settings: Settings) -> bool:
    """Whether all pictures are ready."""
    sets: list[list[Source]] = [[], []]
    for given in translator.run_pictures.select_related("picture"):
        picture = given.picture
        credit = ", ".join(filter(None, [picture.title, picture.author, picture.licence]))
        role: Role | None = "held out" if given.role == "held out" else None
        sets[given.side].append(Source(_name(picture), partial(_open, picture), picture.object_key, role, credit))
    paused = False
    for done, total in preparation.advance(sets, settings):
        run.progress(PREPARING * done / total, 1, f"Preparing pictures: {done} of {total}")
        if paused := run.should_pause():
            break
    _stage(run, "pictures", partial(saving.save_preparation, preparation))
    run.save({"prepared": len(preparation.examples)})
    return not paused


def _name(picture: Picture) -> str:
    return f"{picture.name} ({picture.sha256[:12]})"


def _open(picture: Picture, max_side: int) -> Image.Image:
    return open_picture(picture, max_side=max_side)


def _record_split(run: Run, translator: Translator, training: Training) -> None:
    roles = training.roles(0) | training.roles(1)
    given = list(translator.run_pictures.select_related("picture"))
    for row in given:
        row.role = roles.get(_name(row.picture), "")
    with run.commit():
        translator.run_pictures.bulk_update(given, ["role"], batch_size=500)


def _report(run: Run, training: Training) -> None:
    run.progress(
        PREPARING + (1 - PREPARING - SCORING) * training.progress,
        1,
        f"Training on {training.hardware}: step {training.record.step:,}",
        seconds_left=training.seconds_left,
        detail={"losses": training.record.losses},
    )


def _save(
    run: Run, translator: Translator, training: Training, preparation: Preparation, grid: Image.Image | None
) -> None:
    record = training.record
    fields: dict[str, object] = {
        "record": asdict(record) | {"left_out": preparation.left_out[:50]},
        "settings": asdict(training.settings),
    }
    if grid:
        grid.save(buffer := io.BytesIO(), "jpeg", quality=90, subsampling=0)
        run.save_file(f"grid-{record.step}.jpg", buffer.getvalue())
    if training.best and record.best_step == record.step:
        run.save_file("model", training.best)
        fields |= {"does_forward": True, "does_reverse": True, "evaluation": []}
    _stage(run, "state", partial(saving.save_training, training))
    with run.commit({"step": record.step}):
        Translator.objects.filter(pk=translator.pk).update(**fields)


def _stage(run: Run, name: str, write: Callable[[IO[bytes]], None]) -> None:
    with TemporaryFile() as file:
        write(file)
        file.seek(0)
        run.save_file(name, file)

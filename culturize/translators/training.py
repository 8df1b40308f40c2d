"""Starting and steering training runs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction

from culturize.engine.settings import Settings, check_count
from culturize.translators.files import default_name, tidy_translator_labels
from culturize.translators.jobs import TRAIN
from culturize.translators.models import RunPicture, Translator
from lab.errors import InputError
from lab.jobs.actions import resume_job, start_job, stop_job
from lab.jobs.models import Job
from lab.members.models import Member
from lab.pictures.models import Picture, PictureSet

AUTHORS_FOLDER = re.compile(r"(?:^|/)(train|test)([AB])/")


def start_training(
    *,
    owner: Member,
    set_a: PictureSet,
    set_b: PictureSet,
    settings: Settings,
    name: str = "",
    culture_a: str = "",
    culture_b: str = "",
    object_class: str = "",
) -> Translator:
    """Labels that are left empty come from the pictures. One set may be both, if it has trainA and trainB folders."""
    sides = _sides(set_a, set_b)
    set_names = (set_a.name, set_b.name) if set_a != set_b else (f"{set_a.name[:90]} A", f"{set_a.name[:90]} B")
    for set_name, pictures in zip(set_names, sides, strict=True):
        check_count(set_name, len(pictures), settings)
    found = [_commonest(picture.culture for picture in pictures) for pictures in sides]
    if found[0] == found[1]:
        found = ["", ""]
    labels = tidy_translator_labels(
        culture_a or found[0] or set_names[0][:100],
        culture_b or found[1] or set_names[1][:100],
        object_class or _commonest(picture.object_class for pictures in sides for picture in pictures),
    )
    with transaction.atomic():
        translator = Translator.objects.create(
            name=name or default_name(labels), engine=settings.engine, owner=owner, settings=asdict(settings), **labels
        )
        RunPicture.objects.bulk_create(
            RunPicture(translator=translator, picture=picture, side=side, role=_given_role(picture))
            for side in (0, 1)
            for picture in sides[side]
        )
        _queue(translator, owner, files={})
    return translator


def train_further(translator: Translator, *, owner: Member, minutes: float | None, steps: int | None) -> None:
    """From the last step, with the same pictures. The best checkpoint is replaced only by a better one."""
    Settings(**translator.settings | {"minutes": minutes, "steps": steps})
    with transaction.atomic():
        translator = Translator.objects.select_for_update().get(pk=translator.pk)
        if (finished := translator.job) is None or not translator.can_train_further:
            raise InputError("Only a run that has finished on this site can be trained further.")
        _queue(translator, owner, files=finished.files, budget={"minutes": minutes, "steps": steps})
        Job.objects.filter(pk=finished.pk).update(files={})


def stop_and_keep(translator: Translator) -> None:
    """Ends the run with its best checkpoint so far. That also rescues one that failed or was cancelled."""
    if (job := translator.job) is None or job.kind != TRAIN.name or job.state == Job.State.DONE:
        raise InputError(f"{translator} is not being trained.")
    with transaction.atomic():
        if not job.is_active:
            resume_job(job)
        stop_job(job)


def _queue(translator: Translator, owner: Member, *, files: dict[str, str], **params: Any) -> None:
    translator.job = start_job(
        TRAIN,
        owner=owner,
        title=f"Train {translator}",
        params={"translator": translator.pk, **params},
        link=translator.get_absolute_url(),
        files=files,
    )
    translator.save(update_fields=["job"])


def _sides(set_a: PictureSet, set_b: PictureSet) -> Sequence[list[Picture]]:
    """Generated pictures are left out, so that a translator never learns from another's work."""
    first, second = (list(chosen.pictures.filter(made_from=None)) for chosen in (set_a, set_b))
    if set_a != set_b:
        shared = set(first) & set(second)
        return [[picture for picture in pictures if picture not in shared] for pictures in (first, second)]
    folders = [(picture, match[2]) for picture in first if (match := AUTHORS_FOLDER.search(picture.name))]
    if not folders:
        raise InputError("Choose two different sets, or twice one that was uploaded with trainA and trainB folders.")
    return [[picture for picture, found in folders if found == letter] for letter in "AB"]


def _given_role(picture: Picture) -> str:
    return "held out" if (match := AUTHORS_FOLDER.search(picture.name)) and match[1] == "test" else ""


def _commonest(labels: Iterable[str]) -> str:
    counted = Counter(filter(None, labels)).most_common(1)
    return counted[0][0] if counted else ""

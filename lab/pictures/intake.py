"""Adds many files to a set. One that is refused is named, and the rest go in."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from django.db import transaction

from lab.errors import InputError
from lab.pictures.labels import fill_blank_labels
from lab.pictures.library import prepare_picture, save_pictures
from lab.pictures.models import Picture, PictureSet
from lab.pictures.sources import Incoming

BATCH = 48
# Pillow decodes outside the GIL. Each thread may hold a picture of the largest size.
THREADS = min(os.cpu_count() or 1, 4)


@dataclass(frozen=True)
class Refusal:
    file: str
    reason: str


@dataclass
class Report:
    added: list[str] = field(default_factory=list)
    #: Files whose content the set had already.
    duplicates: list[str] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.added) + len(self.duplicates) + len(self.refused)


def prepare_batches(files: Sequence[Incoming]) -> Iterator[list[Picture | Refusal]]:
    """The slow half of adding: checks and stores files, and writes nothing to the database."""
    with ThreadPoolExecutor(THREADS) as pool:
        for start in range(0, len(files), BATCH):
            yield list(pool.map(_prepare, files[start : start + BATCH]))


def save_batch(
    batch: Sequence[Picture | Refusal], *, into: PictureSet, labels: Mapping[str, str], report: Report
) -> None:
    """The quick half. `labels` go to every picture that has no such label yet."""
    prepared = [item for item in batch if isinstance(item, Picture)]
    report.refused += [item for item in batch if isinstance(item, Refusal)]
    with transaction.atomic():
        hashes = [picture.sha256 for picture in prepared]
        present = set(into.pictures.filter(sha256__in=hashes).values_list("sha256", flat=True))
        save_pictures(prepared, into)
        fill_blank_labels(Picture.objects.filter(sha256__in=hashes), labels)
    for picture in prepared:
        (report.duplicates if picture.sha256 in present else report.added).append(picture.name)
        present.add(picture.sha256)


def add_files(
    files: Sequence[Incoming],
    *,
    into: PictureSet,
    labels: Mapping[str, str],
    on_progress: Callable[[int], object] = lambda count: None,
) -> Report:
    report = Report()
    for batch in prepare_batches(files):
        save_batch(batch, into=into, labels=labels, report=report)
        on_progress(len(batch))
    return report


def _prepare(file: Incoming) -> Picture | Refusal:
    try:
        return prepare_picture(file.read(), name=file.name)
    except InputError as error:
        return Refusal(file.name, str(error))

"""Starting and deleting a batch of rooms, and keeping its set of results true."""

from collections.abc import Sequence
from functools import partial

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from culturize.scenes.jobs import BATCH
from culturize.scenes.models import Batch, Room, Rule
from lab.errors import InputError
from lab.jobs.actions import delete_job, start_job
from lab.jobs.models import Job
from lab.members import audit
from lab.members.models import Member
from lab.pictures.decoding import MAX_BYTES
from lab.pictures.intake import Refusal, prepare_batches
from lab.pictures.labels import tidy_labels
from lab.pictures.library import create_set, save_pictures
from lab.pictures.models import Picture
from lab.pictures.sources import Incoming, files_in_zip, is_clutter, is_zip

MOST_ROOMS = 500
MOST_RULES = 8


def receive_rooms(uploads: Sequence["UploadedFile[bytes]"]) -> tuple[list[Picture], list[str]]:
    """Puts files and ZIPs into the library. Returns their pictures, and why any was refused."""
    files: list[Incoming] = []
    for upload in uploads:
        name = upload.name or "A file"
        if is_zip(name):
            files += files_in_zip(name, upload)
        elif not is_clutter(name):
            files.append(Incoming(name, partial(upload.read, MAX_BYTES + 1)))
    _check_count(len(files))
    outcomes = [outcome for batch in prepare_batches(files) for outcome in batch]
    refused = [outcome.reason for outcome in outcomes if isinstance(outcome, Refusal)]
    return save_pictures([outcome for outcome in outcomes if isinstance(outcome, Picture)]), refused


@transaction.atomic
def start_batch(*, owner: Member, pictures: Sequence[Picture], rules: Sequence[Rule], name: str = "") -> Batch:
    """Finds, outlines and draws every room, as one job. `rules` are not saved yet."""
    pictures = list({picture.pk: picture for picture in pictures}.values())
    if not pictures:
        raise InputError("Choose at least one photograph of a room.")
    _check_count(len(pictures))
    check_rules(rules)
    results = create_set(name or f"Rooms made {rules[0].culture}", "Each room, translated and with objects pasted in.")
    batch = Batch.objects.create(name=results.name, results=results)
    for rule in rules:
        rule.batch = batch
    Rule.objects.bulk_create(rules)
    Room.objects.bulk_create(Room(batch=batch, picture=picture) for picture in pictures)
    Picture.objects.filter(pk__in=[picture.pk for picture in pictures], object_class="").update(kind=Picture.Kind.SCENE)
    link = batch.get_absolute_url()
    batch.job = start_job(BATCH, owner=owner, title=f"Culturize {batch}", params={"batch": batch.pk}, link=link)
    batch.save()
    return batch


def _check_count(count: int) -> None:
    if count > MOST_ROOMS:
        raise InputError(f"That is {count:,} rooms, and a batch takes {MOST_ROOMS}. Split them.")


def check_rules(rules: Sequence[Rule]) -> None:
    if not 0 < len(rules) <= MOST_RULES:
        raise InputError(f"Choose a translator for at least one kind of object, and for at most {MOST_RULES}.")
    seen = set()
    for rule in rules:
        rule.object_class = tidy_labels({"object_class": rule.object_class})["object_class"]
        if not rule.object_class:
            raise InputError(f"Name the object that {rule.translator} is for.")
        if rule.object_class.casefold() in seen:
            raise InputError(f"“{rule.object_class}” has two translators. Keep one.")
        if not (rule.translator.does_reverse if rule.reverse else rule.translator.does_forward):
            raise InputError(f"{rule.translator} has no model that leads to {rule.culture}.")
        seen.add(rule.object_class.casefold())


@transaction.atomic
def leave_out(room: Room, left_out: bool) -> None:
    """Takes both versions out of the results, or puts them back."""
    Room.objects.filter(pk=room.pk).update(left_out=left_out)
    room.refresh_from_db()
    file_results(room)


def file_results(room: Room, replaced: Sequence[int] = ()) -> None:
    """Replaced versions stay in the library, since a draft study may name them."""
    results = room.batch.results.pictures
    results.remove(*replaced, *room.versions)
    if not room.left_out:
        results.add(*room.versions)


def embedding_name(sha256: str) -> str:
    """In storage. The number is the file's format."""
    return f"rooms/embeddings-1/{sha256}.safetensors"


@transaction.atomic
def delete_batch(batch: Batch, *, by: Member) -> None:
    """With its outlines. The rooms and the set of results stay in the library."""
    for job in Job.objects.filter(kind__startswith="scenes.", params__batch=batch.pk):
        delete_job(job)
    elsewhere = Room.objects.exclude(batch=batch).values("picture")
    for sha256 in batch.rooms.exclude(picture__in=elsewhere).values_list("picture__sha256", flat=True):
        transaction.on_commit(partial(default_storage.delete, embedding_name(sha256)))
    audit.record(by, "deleted the batch of rooms", batch)
    batch.delete()

"""Translators' model files: opening, importing, exporting and deleting them."""

import secrets
from collections.abc import Mapping
from typing import IO

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import ProtectedError

from culturize.engine.card import STARTER, Card, read_card
from culturize.engine.settings import Settings
from culturize.translators.jobs import EXPORT, IMPORT
from culturize.translators.models import Translator
from culturize.translators.review import discard
from lab.errors import InputError
from lab.jobs.actions import delete_job, start_job
from lab.jobs.models import Job
from lab.members import audit
from lab.members.models import Member
from lab.pictures.labels import tidy_labels

MAX_MODEL_BYTES = 500 * 1024**2
FORWARD, REVERSE = "a_to_b", "b_to_a"


def open_model(translator: Translator) -> IO[bytes]:
    if translator.origin == Translator.Origin.STARTER:
        return STARTER.open("rb")
    # Read afresh: while it trains, each better checkpoint replaces the file.
    job = Job.objects.filter(pk=translator.job_id or 0).first()
    if job is None or "model" not in job.files:
        raise InputError(f"{translator} has no model yet. Wait for its first checkpoint.")
    return job.open_file("model")


def card_fields(card: Card) -> dict[str, object]:
    """What a row repeats from its model file."""
    return {
        "engine": card.engine,
        "does_forward": 0 in card.directions,
        "does_reverse": 1 in card.directions,
        "evaluation": card.evaluation,
        "credit": card.credit,
    }


def install_starter() -> None:
    with STARTER.open("rb") as file:
        card = read_card(file, STARTER.name)
    labels = {"culture_a": card.names[0], "culture_b": card.names[1], "object_class": "vase"}
    fields = {"name": "Starter: Greek and Chinese pottery", **labels, **card_fields(card), "evaluation": []}
    Translator.objects.update_or_create(origin=Translator.Origin.STARTER, defaults=fields)


def import_translator(
    *,
    owner: Member,
    a_to_b: "UploadedFile[bytes] | None",
    b_to_a: "UploadedFile[bytes] | None" = None,
    name: str = "",
    culture_a: str = "",
    culture_b: str = "",
    object_class: str = "",
    size: int | None = None,
) -> Translator:
    """From one model file of ours, or from either or both of the CycleGAN authors' generators."""
    uploads = {key: upload for key, upload in ((FORWARD, a_to_b), (REVERSE, b_to_a)) if upload}
    if not uploads:
        raise InputError("Choose a file to import.")
    names = {key: upload.name or "The file" for key, upload in uploads.items()}
    cultures = culture_a, culture_b
    for key, upload in uploads.items():
        if (upload.size or 0) > MAX_MODEL_BYTES:
            raise InputError(f"{names[key]} is larger than {MAX_MODEL_BYTES // 1024**2} MB, so it is no generator.")
        if not names[key].lower().endswith((".pth", ".pt")):
            card = read_card(upload, names[key])
            if len(uploads) > 1:
                raise InputError(f"{names[key]} holds both directions. Import it by itself.")
            cultures = cultures[0] or card.names[0][:100], cultures[1] or card.names[1][:100]
    fields = tidy_translator_labels(*cultures, object_class)
    size = Settings(engine="classic", size=size).side
    stored = {key: default_storage.save(f"uploads/{secrets.token_hex(16)}", file) for key, file in uploads.items()}
    with transaction.atomic():
        translator = Translator.objects.create(
            name=name or default_name(fields), origin=Translator.Origin.IMPORTED, owner=owner, **fields
        )
        params = {"translator": translator.pk, "names": names, "size": size}
        link = translator.get_absolute_url()
        translator.job = start_job(
            IMPORT, owner=owner, title=f"Import {translator}", params=params, link=link, files=stored
        )
        translator.save()
    return translator


def tidy_translator_labels(culture_a: str, culture_b: str, object_class: str) -> dict[str, str]:
    first, second = (tidy_labels({"culture": culture})["culture"] for culture in (culture_a, culture_b))
    if not first or not second or first.casefold() == second.casefold():
        raise InputError("Name two different cultures, so that translated pictures can be labelled.")
    return {"culture_a": first, "culture_b": second, **tidy_labels({"object_class": object_class})}


def default_name(labels: Mapping[str, str]) -> str:
    things = f" {labels['object_class']}" if labels["object_class"] else ""
    return f"{labels['culture_a']} ↔ {labels['culture_b']}{things}"[:200]


def start_export(translator: Translator, *, owner: Member) -> Job:
    """Packs what the CycleGAN authors' code reads: the run's four folders, and a classic translator's generators."""
    if not translator.is_ready or not (translator.engine == "classic" or translator.run_pictures.exists()):
        raise InputError(f"{translator} has neither classic generators nor training pictures to export.")
    with transaction.atomic():
        for earlier in translator.jobs().filter(kind=EXPORT.name):
            delete_job(earlier)
        params, link = {"translator": translator.pk}, translator.get_absolute_url()
        return start_job(EXPORT, owner=owner, title=f"Export {translator}", params=params, link=link)


def delete_translator(translator: Translator, *, by: Member) -> None:
    """With its run and unreviewed pictures. Pictures that it made stay in the library."""
    if translator.origin == Translator.Origin.STARTER:
        raise InputError("The starter comes with Brushstroke, and cannot be deleted.")
    with transaction.atomic():
        jobs = list(translator.jobs())
        discard(translator.candidates.all())
        audit.record(by, "deleted the translator", translator)
        try:
            translator.delete()
        except ProtectedError as error:
            raise InputError(f"{translator} cannot be deleted, because a room or a robot uses it.") from error
        for job in jobs:
            delete_job(job)

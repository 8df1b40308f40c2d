"""A study as one file with its pictures, for replication: a ZIP of study.json and pictures/. It holds no answers."""

import hashlib
import io
import json
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Annotated, Any, Final, Literal

from django.core.files.storage import default_storage
from django.db import transaction
from django.http import FileResponse
from django.utils.text import slugify
from PIL import Image
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from lab.errors import InputError
from lab.members import audit
from lab.members.models import Member
from lab.pictures.intake import Refusal, prepare_batches
from lab.pictures.library import create_set, read_original, save_pictures
from lab.pictures.models import Picture
from lab.pictures.renditions import Recipe, store_rendition
from lab.pictures.sources import Incoming, files_in_zip
from survey.definition import Definition, Recruitment, explain
from survey.definition.base import MAX_TEXT
from survey.definition.sections import MAX_STIMULI
from survey.models import Study, Version
from survey.studies import MAX_NAME, create_study

FORMAT: Final = 1
KIND: Final = "brushstroke-study"
MANIFEST = "study.json"
MAX_MANIFEST_BYTES = 20 * 1024**2
LABELS = (
    "name", "kind", "object_class", "culture", "object_key", "method", "title", "author", "licence", "licence_url",
    "source_url", "further_credits",
)  # fmt: skip
# Twice the largest size at which participants see a picture.
CLEANED = Recipe(2400, 2400, format="jpeg", quality=95)
# What Pillow reports of a file that holds pixels and colour, and nothing about people or places.
HARMLESS = {
    "jfif", "jfif_version", "jfif_unit", "jfif_density", "dpi", "progressive", "progression", "adobe",
    "adobe_transform", "icc_profile", "gamma", "srgb", "chromaticity", "transparency", "interlace", "aspect", "loop",
    "background", "timestamp", "duration",
}  # fmt: skip
SUFFIXES = {"JPEG": "jpg", "PNG": "png", "WEBP": "webp"}

Hash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


def _storable(labels: dict[str, str]) -> dict[str, str]:
    for field, value in labels.items():
        if field not in LABELS:
            raise ValueError(f"“{field}” is not a label of a picture")
        limit = getattr(Picture._meta.get_field(field), "max_length", None) or MAX_TEXT
        if "\0" in value or len(value) > limit:
            raise ValueError(f"“{field}” must be plain text of at most {limit:,} characters")
        if field.endswith("_url") and value and not value.lower().startswith(("http://", "https://")):
            raise ValueError(f"“{field}” must be a web address")
    if labels.get("kind", "object") not in Picture.Kind or labels.get("method", "") not in Picture.Method:
        raise ValueError("The picture's kind or method is unknown")
    return labels


class Entry(BaseModel):
    model_config = ConfigDict(defer_build=True)

    picture: Hash  # As the definition names it.
    file: str
    sha256: Hash  # Of the file, which differs from the original if that had metadata.
    made_from: Hash | None = None
    labels: Annotated[dict[str, str], AfterValidator(_storable)] = {}


class Manifest(BaseModel):
    model_config = ConfigDict(defer_build=True)

    kind: Literal["brushstroke-study"]
    format: Literal[1]
    name: str = Field(min_length=1, max_length=MAX_NAME)
    definition: dict[str, Any]
    pictures: list[Entry] = Field(max_length=MAX_STIMULI)


def export_study(study: Study, version: Version | None = None, *, by: Member) -> IO[bytes]:
    """The draft, or a version, as an open temporary file. Codes that grant payment or credit are left out."""
    definition = version.definition if version else study.draft
    definition = definition.changed(recruitment=Recruitment(kiosk=definition.recruitment.kiosk))
    hashes = {stimulus.picture for stimulus in definition.stimuli if stimulus.picture}
    pictures = Picture.objects.select_related("made_from").in_bulk(hashes, field_name="sha256")
    if lost := [s.name or s.key for s in definition.stimuli if s.picture and s.picture not in pictures]:
        raise InputError(f"The picture “{lost[0]}” is no longer in the library. Take it out of the study.")
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w") as archive:
        entries = [_write_picture(archive, picture, hashes) for picture in pictures.values()]
        manifest = Manifest(kind=KIND, format=FORMAT, name=study.name, definition=definition.dump(), pictures=entries)
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1), zipfile.ZIP_DEFLATED)
    audit.record(by, "exported the study file", f"{study.name}, {str(version or 'draft').lower()}")
    file.seek(0)
    return file


def download_study(study: Study, version: Version | None = None, *, by: Member) -> FileResponse:
    name = f"{slugify(study.name, allow_unicode=True)[:80] or 'study'}-{slugify(str(version or 'draft'))}.study.zip"
    return FileResponse(export_study(study, version, by=by), as_attachment=True, filename=name)


def import_study(file: IO[bytes], *, file_name: str, owner: Member, name: str = "") -> Study:
    """A new draft. Its pictures form a new set, and those that the library has already keep their labels."""
    members = {incoming.name: incoming for incoming in files_in_zip(file_name, file)}
    if members.keys() == {file_name}:
        members[file_name].read()  # Raises the reason why it is no usable ZIP.
    # A file that was unpacked and packed again has its contents in a folder.
    found = sorted((path for path in members if PurePosixPath(path).name == MANIFEST), key=len)
    if not found:
        raise InputError(f"{file_name} is not a study file: it has no {MANIFEST}. Export the study again.")
    manifest = _read_manifest(members[found[0]].read(), file_name)
    definition = Definition.parse(manifest.definition)
    listed = {entry.picture: entry for entry in manifest.pictures}
    if lacking := [s.name or s.key for s in definition.stimuli if s.picture and s.picture not in listed]:
        raise InputError(f"{file_name} lacks the picture “{lacking[0]}”. Export the study again.")
    entries = [listed[key] for key in dict.fromkeys(s.picture for s in definition.stimuli) if key]
    held = Picture.objects.in_bulk(listed, field_name="sha256")
    new = [entry for entry in entries if entry.picture not in held]
    prepared = list(_prepare(new, members, found[0].removesuffix(MANIFEST)))
    with transaction.atomic():
        known = Picture.objects.in_bulk([picture.sha256 for picture in prepared], field_name="sha256")
        held |= {entry.picture: saved for entry, saved in zip(new, save_pictures(prepared), strict=True)}
        _link_sources([entry for entry in new if entry.sha256 not in known], held)
        stimuli = [s.model_dump() | {"picture": s.picture and held[s.picture].sha256} for s in definition.stimuli]
        study = create_study(owner=owner, name=name or manifest.name, definition=definition.changed(stimuli=stimuli))
        if any(entry.sha256 not in known for entry in new):
            picture_set = create_set(study.name, f"The pictures of a study file, imported by {owner}.")
            picture_set.pictures.add(*(held[entry.picture] for entry in entries))
        audit.record(owner, "imported the study file", study.name)
    return study


def _write_picture(archive: zipfile.ZipFile, picture: Picture, hashes: set[str]) -> Entry:
    data = read_original(picture)
    if not (suffix := _suffix_if_clean(data)):
        # An original can tell where and by whom it was taken, and a study file is made to be passed on.
        with default_storage.open(store_rendition(picture, CLEANED)) as cleaned:
            data, suffix = cleaned.read(), "jpg"
    path = f"pictures/{picture.sha256}.{suffix}"
    archive.writestr(path, data)
    source = picture.made_from.sha256 if picture.made_from else None
    return Entry.model_construct(
        picture=picture.sha256,
        file=path,
        sha256=hashlib.sha256(data).hexdigest(),
        made_from=source if source in hashes else None,
        labels={field: getattr(picture, field) for field in LABELS},
    )


def _suffix_if_clean(data: bytes) -> str | None:
    try:
        with Image.open(io.BytesIO(data), formats=list(SUFFIXES)) as image:
            tagged = image.getexif()  # For a PNG this also reads the chunks after the pixels.
            return None if tagged or image.info.keys() - HARMLESS else SUFFIXES.get(image.format or "")
    except OSError:
        return None


def _read_manifest(data: bytes, file_name: str) -> Manifest:
    if len(data) > MAX_MANIFEST_BYTES:
        raise InputError(f"The {MANIFEST} in {file_name} is larger than {MAX_MANIFEST_BYTES // 1024**2} MB.")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The {MANIFEST} in {file_name} is not valid JSON: {error}.") from None
    if not isinstance(content, dict) or content.get("kind") != KIND:
        raise InputError(f"{file_name} is not a Brushstroke study file.")
    if isinstance(content.get("format"), int) and content["format"] > FORMAT:
        raise InputError(f"{file_name} is in format {content['format']}, from a newer Brushstroke. Upgrade to open it.")
    try:
        return Manifest.model_validate(content)
    except ValidationError as error:
        raise InputError(f"The {MANIFEST} in {file_name} is not valid. {explain(error)}") from None


def _prepare(entries: list[Entry], members: dict[str, Incoming], folder: str) -> Iterator[Picture]:
    def checked(entry: Entry) -> Incoming:
        name = entry.labels.get("name") or entry.file
        if folder + entry.file not in members:
            raise InputError(f"The study file lacks the picture “{name}”. Export the study again.")

        def read() -> bytes:
            data = members[folder + entry.file].read()
            if hashlib.sha256(data).hexdigest() != entry.sha256:
                raise InputError(f"The picture “{name}” is not the one that was exported. Export the study again.")
            return data

        return Incoming(name, read)

    pictures = (picture for batch in prepare_batches([checked(entry) for entry in entries]) for picture in batch)
    for entry, picture in zip(entries, pictures, strict=True):
        if isinstance(picture, Refusal):
            raise InputError(picture.reason)
        for field, value in entry.labels.items():
            setattr(picture, field, value)
        yield picture


def _link_sources(entries: list[Entry], held: dict[str, Picture]) -> None:
    sources: dict[int, int] = {}
    for entry in entries:
        if entry.made_from in held:
            picture, ancestor = held[entry.picture].pk, held[entry.made_from].pk
            while ancestor != picture and ancestor in sources:
                ancestor = sources[ancestor]
            if ancestor == picture:
                raise InputError("In the study file, a picture is said to be made from itself.")
            sources[picture] = held[entry.made_from].pk
    rows = [Picture(pk=pk, made_from_id=source) for pk, source in sources.items()]
    Picture.objects.bulk_update(rows, ["made_from"], batch_size=300)

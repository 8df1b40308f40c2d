import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image

from lab.members.models import AuditEntry
from lab.pictures.library import add_picture, delete_pictures, open_picture
from lab.pictures.models import Picture, PictureSet
from survey.models import Study
from survey.studies import create_study, publish, save_draft
from tests.survey.studies import define, rating


@pytest.fixture
def export(researcher_client):
    return lambda study, query="": researcher_client.get(f"/api/v1/studies/{study.pk}/file/{query}").getvalue()


@pytest.fixture
def upload(researcher_client):
    def upload(data):
        return researcher_client.post("/api/v1/studies/from-file/", {"file": SimpleUploadedFile("mine.zip", data)})

    return upload


@pytest.fixture
def start_afresh(researcher, django_capture_on_commit_callbacks):
    def start_afresh():
        Study.objects.all().delete()
        PictureSet.objects.all().delete()
        with django_capture_on_commit_callbacks(execute=True):
            delete_pictures(Picture.objects.all(), by=researcher)

    return start_afresh


def unpack(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def library_of(definition):
    pictures = Picture.objects.filter(sha256__in=[stimulus.picture for stimulus in definition.stimuli])
    return sorted(pictures.values_list("sha256", "name", "culture", "object_class", "author", "method"))


def test_another_lab_gets_the_same_study_with_its_pictures_and_credits(study, export, upload, start_afresh, researcher):
    definition, pictures, data = study.draft, library_of(study.draft), export(study)
    assert AuditEntry.objects.first().action == "exported the study file"
    start_afresh()
    imported = Study.objects.get(pk=upload(data).json()["id"])
    assert (imported.name, imported.draft, library_of(definition)) == ("Vases", definition, pictures)
    assert PictureSet.objects.get().pictures.count() == len(pictures)
    held = publish(imported, by=researcher).pictures()
    assert all(held[s.key].made_from == held[s.source] for s in definition.stimuli if s.source)
    assert open_picture(held["vase_E2O_1"]).size == (64, 48)


def test_importing_at_home_adds_nothing_to_the_library_even_if_repacked_in_a_folder(study, export, upload):
    repacked = {f"Vases/{name}": content for name, content in unpack(export(study)).items()}
    assert upload(pack(repacked | {"__MACOSX/._study.json": b""})).status_code == 201
    assert (Picture.objects.count(), PictureSet.objects.count(), Study.objects.count()) == (12, 1, 2)


def test_a_file_holds_no_place_of_capture_and_no_payment_code(researcher, export, upload, start_afresh):
    exif, photo = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Artist], exif[ExifTags.Base.Orientation] = "At my home", 6
    Image.new("RGB", (60, 40), "teal").save(photo, "jpeg", exif=exif)
    stimuli = [{"key": "photo", "picture": add_picture(photo.getvalue(), name="photo.jpg").sha256}]
    paid = {"platform": "prolific", "completion_code": "PAYME"}
    data = export(
        create_study(
            owner=researcher, name="P", definition=define(rating(["photo"]), stimuli=stimuli, recruitment=paid)
        )
    )
    assert not any(b"At my home" in content or b"PAYME" in content for content in unpack(data).values())
    start_afresh()
    imported = Study.objects.get(pk=upload(data).json()["id"])
    assert open_picture(publish(imported, by=researcher).pictures()["photo"]).size == (40, 60)


def test_a_version_exports_as_it_was_frozen(study, researcher, export):
    version = publish(study, by=researcher)
    save_draft(study, study.draft.changed(planned_n=7))
    manifest = json.loads(unpack(export(study, f"?version={version.number}"))["study.json"])
    assert (manifest["format"], manifest["definition"]["planned_n"]) == (1, 392)


def test_bad_files_are_refused_with_the_cause_and_leave_nothing(study, export, upload, start_afresh):
    data = export(study)
    files = unpack(data)
    manifest = json.loads(files["study.json"])
    first, *rest = manifest["pictures"]
    start_afresh()

    def saying(**changes):
        return pack(files | {"study.json": json.dumps(manifest | changes)})

    for bad, cause in [
        (b"name,age", "is not a ZIP"),
        (data[: len(data) // 2], "cut short"),
        (pack({"photo.png": b""}), "has no study.json"),
        (pack({"study.json": b"{"}), "not valid JSON"),
        (pack({"study.json": b"[]"}), "not a Brushstroke study file"),
        (saying(format=2), "from a newer Brushstroke"),
        (saying(definition={"sections": [{"type": "video"}]}), "definition is not valid"),
        (saying(pictures=rest), "lacks the picture"),
        (saying(pictures=[first | {"labels": {"source_url": "javascript:x"}}, *rest]), "must be a web address"),
        (saying(pictures=[first | {"made_from": first["picture"]}, *rest]), "made from itself"),
        (pack({name: content for name, content in files.items() if name != first["file"]}), "lacks the picture"),
        (pack(files | {first["file"]: files[rest[0]["file"]]}), "not the one that was exported"),
    ]:
        refusal = upload(bad)
        assert (refusal.status_code, cause in refusal.json()["error"]["message"]) == (400, True), refusal.text
    assert (Study.objects.count(), Picture.objects.count(), PictureSet.objects.count()) == (0, 0, 0)


def test_the_page_shows_why_a_file_was_refused(researcher_client):
    page = researcher_client.post("/studies/new/file/", {"file": SimpleUploadedFile("notes.zip", b"notes")}).text
    assert "notes.zip is not a ZIP" in page

import io
import json
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from lab.errors import InputError
from lab.jobs.models import Job
from lab.pictures import library, sources
from lab.pictures.models import Picture, PictureSet


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def add_pictures(transactional_db):
    def run(*arguments):
        out = io.StringIO()
        call_command("add_pictures", *map(str, arguments), "--json", stdout=out, stderr=io.StringIO())
        return json.loads(out.getvalue())

    return run


def test_bad_files_are_refused_by_name_while_the_rest_go_in(add_pictures, tmp_path, picture_bytes):
    first = picture_bytes()
    (tmp_path / "inner").mkdir()
    files = {"a.png": first, "inner/a.png": picture_bytes(), "copy.png": first, "cut.png": first[:60], "empty.jpg": b""}
    files |= {
        ".DS_Store": b"x",
        "more.zip": zipped({"z/b.png": picture_bytes(), "__MACOSX/._b.png": b"", "n.txt": "n"}),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    with (tmp_path / "large.tif").open("wb") as large:
        large.truncate(100 * 1024**2 + 1)

    report = add_pictures("Vases", tmp_path, "--class", "vase")

    assert report["added"] == ["a.png", "inner/a.png", "z/b.png"]
    assert report["duplicates"] == ["copy.png"]
    reasons = {refusal["file"]: refusal["reason"] for refusal in report["refused"]}
    assert list(reasons) == ["cut.png", "empty.jpg", "large.tif", "n.txt"]
    assert reasons["large.tif"].startswith("large.tif is larger than 100 MB")
    assert [p.object_class for p in PictureSet.objects.get().pictures.all()] == ["vase"] * 3
    assert library.read_original(Picture.objects.get(name="a.png")) == first
    assert add_pictures("vases", tmp_path)["added"] == []


def test_the_command_fails_when_nothing_goes_in(add_pictures, tmp_path):
    (tmp_path / "bad.zip").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(CommandError, match=r"Nothing was added\. bad\.zip is not a ZIP"):
        add_pictures("Vases", tmp_path / "bad.zip")
    with pytest.raises(CommandError, match="no file or folder"):
        add_pictures("Vases", tmp_path / "absent")


def test_a_zip_unpacks_only_so_far(monkeypatch, picture_bytes):
    monkeypatch.setattr(sources, "ZIP_ALLOWANCE", 1000)
    picture = picture_bytes()
    archive = zipped({"zeros.png": bytes(5_000_000), "good.png": picture, "inner.zip": b"PK"})
    zeros, good, inner = sources.files_in_zip("tight.zip", io.BytesIO(archive))
    with pytest.raises(InputError, match=r"zeros\.png would unpack tight\.zip to over 100 times"):
        zeros.read()
    with pytest.raises(InputError, match="ZIP inside"):
        inner.read()
    assert good.read() == picture


def test_an_uploaded_zip_is_unpacked_in_slices(admin_client, run_jobs, picture_bytes, settings):
    settings.JOB_SLICE_SECONDS = 0
    vases = PictureSet.objects.create(name="Vases")
    archive = zipped({f"{number}.png": picture_bytes() for number in range(60)} | {"notes.txt": "hello"})
    files = [SimpleUploadedFile("all.zip", archive), SimpleUploadedFile("one.png", picture_bytes())]

    reply = admin_client.post(f"/api/v1/picture-sets/{vases.pk}/upload/", {"files": files, "culture": "Greek"}).json()
    stored_zip = Job.objects.get().files["zip"]
    run_jobs()

    job = Job.objects.get(pk=reply["jobs"][0]["id"])
    assert reply["added"] == ["one.png"]
    assert (job.state, job.attempt) == ("done", 3)
    assert job.result["added"] == [f"{number}.png" for number in range(60)]
    assert [refusal["file"] for refusal in job.result["refused"]] == ["notes.txt"]
    assert vases.pictures.filter(culture="Greek").count() == 61
    assert not default_storage.exists(stored_zip)


def test_a_source_is_deleted_only_with_what_was_made_from_it(make_picture, admin, django_capture_on_commit_callbacks):
    source = make_picture(author="A museum", object_class="vase")
    made = make_picture(made_from=source, culture="Chinese")
    assert (made.author, made.object_class, made.method) == ("A museum", "vase", "translated")

    with pytest.raises(InputError, match="other pictures were made from it"):
        library.delete_pictures(Picture.objects.filter(pk=source.pk), by=admin)
    with django_capture_on_commit_callbacks(execute=True):
        assert library.delete_pictures(Picture.objects.all(), by=admin) == 2

    assert not Picture.objects.exists()
    assert not default_storage.exists(source.original_name)

import io
import zipfile

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from culturize.scenes.batches import embedding_name, start_batch
from culturize.scenes.models import Batch, Piece, Room, Rule
from culturize.translators.models import Translator
from lab.errors import InputError
from lab.jobs.models import Job
from lab.pictures.library import add_picture, open_picture
from lab.pictures.models import Picture
from survey.paper import paper_study

JSON = {"content_type": "application/json"}
# In the kitchen, at half its size.
VASE, CUP, KETTLE = (160, 440), (130, 490), (250, 485)


@pytest.fixture
def starter(db):
    return Translator.objects.get(origin="starter")


@pytest.fixture
def searched_room(admin, starter, make_picture):
    rules = [Rule(object_class="vase", translator=starter)]
    start_batch(owner=admin, pictures=[make_picture(size=(200, 100))], rules=rules)
    Room.objects.update(searched=True, drawn_revision=1)
    return Room.objects.get()


def changed(room, version):
    return (np.asarray(open_picture(version)) != np.asarray(open_picture(room.picture))).any(axis=2).T


def test_a_room_is_found_drawn_corrected_and_paired(
    shared_data, starter, admin_client, run_jobs, django_capture_on_commit_callbacks
):
    for path in sorted((shared_data / "pottery/chinese").iterdir())[:2]:
        add_picture(path.read_bytes(), name=path.name, object_class="vase", culture="chinese", author="A museum")
    kitchen = Image.open(shared_data / "rooms/interiors/pexels-7303782.jpg").reduce(2)
    picture = add_picture(kitchen, name="kitchen.png", author="A photographer")
    wish = {"pictures": [picture.pk], "rules": [{"object_class": "vase", "translator": starter.pk}]}
    assert admin_client.post("/api/v1/room-batches/", wish, **JSON).status_code == 201
    run_jobs()

    room = Room.objects.get()
    assert room.batch.job.state == "done", room.batch.job.error
    assert list(room.pieces.filter(state="kept").values_list("object_class", flat=True)) == ["vase"]
    for version in (room.translated, room.pasted):
        assert [changed(room, version)[point] for point in (VASE, KETTLE)] == [True, False]
        assert (version.author, version.culture, version.made_from) == ("A photographer", "Chinese", picture)
    assert "A museum" in room.pasted.further_credits
    assert "Ornament after" in room.translated.further_credits
    study = paper_study([room.batch.results], own_cultures=["Chinese"]).definition
    assert {(stimulus.group, stimulus.picture) for stimulus in study.stimuli} == {
        ("GCult", room.translated.sha256),
        ("PCult", room.pasted.sha256),
    }

    api = f"/api/v1/rooms/{room.pk}/"
    cup = admin_client.post(f"{api}objects/", {"object_class": "", "clicks": [[*CUP, 1]]}, **JSON).json()
    assert (cup["tracing"], cup["path"]) == (True, "")
    assert admin_client.get(api).json()["is_stale"]
    admin_client.post(f"{api}draw/")
    run_jobs()
    room = Room.objects.get()
    assert admin_client.get(f"/api/v1/room-objects/{cup['id']}/").json()["path"].startswith("M")
    for version in (room.translated, room.pasted):
        assert [changed(room, version)[point] for point in (VASE, CUP)] == [True, False]
    assert not room.is_stale
    assert set(room.batch.results.pictures.all()) == {room.translated, room.pasted}
    download = admin_client.get(f"/rooms/{room.pk}/translated.png")
    assert Image.open(io.BytesIO(download.getvalue())).size == kitchen.size

    for left_out, count in ((True, 0), (False, 2)):
        assert admin_client.patch(api, {"left_out": left_out}, **JSON).json()["left_out"] == left_out
        assert room.batch.results.pictures.count() == count
    assert default_storage.exists(embedding_name(picture.sha256))
    with django_capture_on_commit_callbacks(execute=True):
        results = room.batch.results
        admin_client.delete(f"/api/v1/room-batches/{room.batch_id}/")
    assert results.pictures.count() == 2
    assert not default_storage.exists(embedding_name(picture.sha256))


def test_a_folder_with_a_zip_and_a_stray_file_becomes_one_job(starter, admin_client, picture_bytes, run_jobs):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("flat/b.png", picture_bytes((40, 30)))
    files = {"a.png": picture_bytes((40, 30)), "more.zip": archive.getvalue(), "notes.txt": b"x", ".DS_Store": b"x"}
    form = {"files": [SimpleUploadedFile(*file) for file in files.items()]}
    page = admin_client.post("/rooms/new/", form | {"object_0": "vase", "direction_0": f"{starter.pk}:1"}, follow=True)
    assert "notes.txt is not a picture" in page.text
    assert ".DS_Store" not in page.text
    assert [str(room) for room in Room.objects.all()] == ["a.png", "flat/b.png"]
    assert (Job.objects.count(), Batch.objects.get().name) == (1, "Rooms made Greek")
    run_jobs()
    assert admin_client.get(page.request["PATH_INFO"]).text.count("too small to find anything in") == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "Choose a translator"),
        ([""], "Name the object"),
        (["vase", " Vase"], "has two translators"),
        (["vase"], "Choose at least one photograph"),
    ],
)
def test_the_form_names_what_is_missing(starter, admin_client, rows, message):
    form = {f"object_{row}": word for row, word in enumerate(rows)}
    form |= {f"direction_{row}": f"{starter.pk}:0" for row in range(len(rows))}
    assert message in admin_client.post("/rooms/new/", form).text
    assert not Batch.objects.exists()


def test_a_room_with_nothing_found_offers_the_click(searched_room, admin_client):
    assert "No vase was found for sure. Click on an object" in admin_client.get(searched_room.get_absolute_url()).text


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"clicks": [[200, 5, 1]]},
        {"clicks": [[5, 5, 1]] * 41},
        {"box": [1, 2, 3]},
        {"box": [5, 5, 6, 6]},
        {"box": [0, 0, 50, 50], "object_class": "x"},
    ],
)
def test_a_bad_hint_is_refused_and_changes_nothing(searched_room, admin_client, body):
    assert admin_client.post(f"/api/v1/rooms/{searched_room.pk}/objects/", body, **JSON).status_code == 400
    assert not Piece.objects.exists()
    assert not Room.objects.get().is_stale


def test_a_room_takes_100_outlines(searched_room, admin_client):
    Piece.objects.bulk_create(Piece(room=searched_room) for _ in range(99))
    address, click = f"/api/v1/rooms/{searched_room.pk}/objects/", {"clicks": [[5, 5, 1]]}
    assert [admin_client.post(address, click, **JSON).status_code for _ in range(2)] == [201, 400]


@pytest.mark.parametrize(("rooms", "kinds", "message"), [(501, 1, "a batch takes 500"), (1, 9, "at most 8")])
def test_a_batch_past_its_limits_is_refused(admin, starter, rooms, kinds, message):
    rules = [Rule(object_class=f"thing {number}", translator=starter) for number in range(kinds)]
    with pytest.raises(InputError, match=message):
        start_batch(owner=admin, pictures=[Picture(pk=number) for number in range(rooms)], rules=rules)


def test_a_second_click_replaces_the_first_one_s_job(searched_room, admin_client):
    piece = admin_client.post(f"/api/v1/rooms/{searched_room.pk}/objects/", {"clicks": [[5, 5, 1]]}, **JSON).json()
    admin_client.patch(f"/api/v1/room-objects/{piece['id']}/", {"clicks": [[5, 5, 1], [9, 9, 0]]}, **JSON)
    assert list(Job.objects.filter(queue="interactive")) == [Piece.objects.get().job]


def test_a_researcher_can_look_and_not_change(searched_room, researcher_client):
    for address in ("/rooms/", searched_room.get_absolute_url(), searched_room.batch.get_absolute_url()):
        assert researcher_client.get(address).status_code == 200
    for address in ("/rooms/new/", f"/rooms/{searched_room.pk}/decide/", f"/api/v1/rooms/{searched_room.pk}/draw/"):
        assert researcher_client.post(address).status_code == 403

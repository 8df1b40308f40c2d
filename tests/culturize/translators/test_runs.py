import io
import zipfile

import pytest
import torch
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.plain_cyclegan import generator
from culturize.engine.card import STARTER
from culturize.engine.settings import Settings
from culturize.translators.demo import create_demo_pictures
from culturize.translators.files import import_translator
from culturize.translators.models import Candidate, Translator
from culturize.translators.review import orders_for, start_translating
from culturize.translators.training import start_training
from culturize.translators.workers.translate import translate_picture
from lab.errors import InputError
from lab.jobs.models import Job
from lab.pictures.library import create_set
from lab.pictures.models import PictureSet

API = "/api/v1/translators/"


def post(client, path, **fields):
    return client.post(path, fields, content_type="application/json")


def download(client, path):
    return b"".join(client.get(path).streaming_content)


def test_a_run_goes_in_slices_stops_trains_further_exports_and_is_deleted(admin_client, sets, run_jobs, settings):
    settings.JOB_SLICE_SECONDS = 0  # one picture or one step a slice
    created = post(admin_client, API, set_a=sets[0].pk, set_b=sets[1].pk, steps=500, size=32)
    url = f"{API}{created.json()['id']}/"
    run_jobs(slices=3)
    assert admin_client.get(url).json()["job"]["state"] == "queued"
    while admin_client.get(url).json()["record"].get("step", 0) < 2:
        run_jobs(slices=1)
    post(admin_client, f"{url}stop/")
    run_jobs()
    stopped = admin_client.get(url).json()
    assert (stopped["job"]["state"], stopped["record"]["step"], stopped["culture_b"]) == ("done", 2, "East Asian")
    assert [scores["structure"] > 0.5 for scores in stopped["evaluation"]] == [True, True]
    held_out = [row for row in admin_client.get(f"{url}pictures/").json()["results"] if row["role"] == "held out"]
    assert {(c.source_id, c.reverse) for c in Candidate.objects.all()} == {(r["picture"], r["side"]) for r in held_out}

    assert post(admin_client, f"{url}train-further/", steps=1).status_code == 200
    assert post(admin_client, f"{url}train-further/", steps=1).status_code == 400
    run_jobs()
    assert [check["step"] for check in admin_client.get(url).json()["record"]["checks"]] == [2, 3]

    post(admin_client, f"{url}export/")
    run_jobs()
    folders = [
        name.split("/")[1] for name in zipfile.ZipFile(io.BytesIO(download(admin_client, f"{url}export/"))).namelist()
    ]
    assert sorted(folders) == ["testA", "testB", *["trainA"] * 3, *["trainB"] * 3]

    stored = [name for job in Job.objects.all() for name in job.files.values()]
    assert all(map(default_storage.exists, stored))
    assert admin_client.delete(url).status_code == 204
    assert not Job.objects.exists()


def test_too_few_pictures_are_refused_at_once_with_the_remedy(admin_client, sets, make_picture):
    make_picture(into=(small := create_set("Small")))
    page = admin_client.post(
        "/translators/new/", {"set_a": sets[0].pk, "set_b": small.pk, "engine": "quick", "held_out": 10, "seed": 0}
    )
    assert "Small has 1 usable picture, and training needs at least 4. Add more" in page.text
    assert not Job.objects.exists()


def test_one_set_with_the_authors_folders_gives_both_sides_and_their_split(admin, make_picture):
    dataset = create_set("horse2zebra")
    for folder in ["trainA"] * 3 + ["testA"] + ["trainB"] * 4:
        make_picture(into=dataset, name=f"horse2zebra/{folder}/1.jpg")
    translator = start_training(owner=admin, set_a=dataset, set_b=dataset, settings=Settings("classic"))
    assert (
        list(translator.run_pictures.values_list("side", "role")) == [(0, "")] * 3 + [(0, "held out")] + [(1, "")] * 4
    )


def test_only_accepted_pictures_enter_the_library_labelled_linked_and_credited(admin_client, starter, sets, run_jobs):
    sources = list(sets[0].pictures.all()[:2])
    post(admin_client, f"{API}{starter.pk}/translate/", pictures=[picture.pk for picture in sources])
    run_jobs()
    assert "accepted" in post(admin_client, f"{API}{starter.pk}/stimulus-set/").json()["error"]["message"]
    first, second = admin_client.get(f"/api/v1/candidates/?translator={starter.pk}").json()["results"]
    admin_client.patch(f"/api/v1/candidates/{first['id']}/", {"verdict": "accepted"}, content_type="application/json")
    post(admin_client, f"{API}{starter.pk}/stimulus-set/", name="Stimuli")
    run_jobs()

    source, made = PictureSet.objects.get(name="Stimuli").pictures.all()
    assert (source, source.culture, made.made_from, made.culture) == (sources[0], "Greek", source, "Chinese")
    assert (made.method, made.author, made.width) == ("translated", "European painter", source.width)
    assert made.further_credits == f"Ornament after {first['credit']}"
    assert [candidate.pk for candidate in Candidate.objects.all()] == [second["id"]]


def test_one_picture_can_be_translated_without_review(starter, sets):
    source = sets[1].pictures.first()
    assert Translator.objects.leading_to("greek").get() == starter
    made = translate_picture(starter, source, reverse=starter.reverse_for("greek"))
    assert (made.made_from, made.culture) == (source, "Greek")


def test_an_imported_generator_works_one_way_and_exports_again(admin_client, sets, run_jobs):
    torch.save(state := generator(filters=4).state_dict(), file := io.BytesIO())
    upload = SimpleUploadedFile("latest_net_G_A.pth", file.getvalue())
    sent = {"a_to_b": upload, "culture_a": "Horse", "culture_b": "Zebra", "size": 32}
    url = f"{API}{admin_client.post(f'{API}import/', sent).json()['id']}/"
    run_jobs()
    pictures = [sets[0].pictures.first().pk]
    refused = post(admin_client, f"{url}translate/", pictures=pictures, reverse=True)
    assert "no model for Zebra → Horse" in refused.json()["error"]["message"]
    post(admin_client, f"{url}translate/", pictures=pictures)
    post(admin_client, f"{url}export/")
    run_jobs()
    assert Candidate.objects.count() == 1
    archive = zipfile.ZipFile(io.BytesIO(download(admin_client, f"{url}export/")))
    torch.testing.assert_close(torch.load(io.BytesIO(archive.read("checkpoints/latest_net_G_A.pth"))), dict(state))


def test_a_downloaded_model_file_imports_with_its_cultures(admin_client, starter, run_jobs):
    data = download(admin_client, f"/translators/{starter.pk}/model/")
    admin_client.post("/translators/import/", {"a_to_b": SimpleUploadedFile("mine.safetensors", data)})
    run_jobs()
    imported = Translator.objects.ready().get(origin="imported")
    assert imported.cultures(reverse=False) == ("Greek", "Chinese")
    assert download(admin_client, f"{API}{imported.pk}/model/") == STARTER.read_bytes()
    assert "Scores on held-out pictures" in admin_client.get(imported.get_absolute_url()).text


def test_a_file_past_the_limit_is_refused_unread(admin):
    upload = SimpleUploadedFile("huge.pth", b"")
    upload.size = 500 * 1024**2 + 1
    with pytest.raises(InputError, match=r"huge\.pth is larger than 500 MB"):
        import_translator(owner=admin, a_to_b=upload)


def test_the_review_page_takes_two_thousand_pictures(admin, starter):
    start_translating(starter, orders_for(range(2000), reverse=False), owner=admin)
    with pytest.raises(InputError, match="At most 2,000 pictures can wait"):
        start_translating(starter, orders_for(range(2001), reverse=False), owner=admin)


def test_a_wrong_file_is_refused_on_the_form(admin_client):
    page = admin_client.post("/translators/import/", {"a_to_b": SimpleUploadedFile("vase.jpg", b"\xff\xd8" * 50)})
    assert "vase.jpg is not a Brushstroke translator" in page.text


@pytest.mark.parametrize(
    "path", ["/translators/new/", "/translators/{}/steer/", "/translators/{}/review/act/", API, API + "{}/translate/"]
)
def test_researchers_can_look_but_not_generate(researcher_client, starter, path):
    assert researcher_client.get(f"/translators/{starter.pk}/review/").status_code == 200
    assert researcher_client.post(path.format(starter.pk)).status_code == 403


def test_the_demo_has_every_group_of_every_class_and_eight_pairs_of_rooms(db):
    pictures = list(create_demo_pictures().pictures.all())
    cells = [(p.object_class, p.culture, p.method) for p in pictures if p.kind == "object"]
    assert (len(set(cells)), len(cells)) == (16, 48)
    assert all(p.made_from.culture != p.culture and p.title.startswith("Drawn") for p in pictures if p.method)
    assert len({(p.made_from, p.method) for p in pictures if p.kind == "scene" and p.method}) == 16

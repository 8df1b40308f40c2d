import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from playwright.sync_api import expect

from culturize.collectors import curation
from culturize.collectors.curation import start_ranking
from culturize.collectors.likeness import duplicate_groups, oddness
from culturize.collectors.models import Ranking
from lab.errors import InputError
from lab.pictures.embeddings import NETWORK_KEY
from lab.pictures.library import add_picture, create_set
from lab.pictures.models import Embedding, Picture


def cluster(rng, size):
    return (rng.normal(size=384) + 0.6 * rng.normal(size=(size, 384))).astype(np.float32)


@given(st.integers(0, 999), st.integers(1, 25))
def test_a_crowd_of_alike_outliers_still_comes_first(seed, outliers):
    rng = np.random.default_rng(seed)
    vectors = np.concatenate([cluster(rng, outliers), cluster(rng, 100)])
    assert set(np.argsort(-oddness(vectors))[:outliers]) == set(range(outliers))


def test_likeness_is_not_chained_into_one_group():
    angles = np.radians([0, 12, 24, 36])
    assert duplicate_groups(np.stack([np.cos(angles), np.sin(angles)], axis=1)) == [[0, 1], [2, 3]]


def test_real_close_ups_come_first_and_a_smaller_copy_is_grouped(shared_data, admin, admin_client, run_jobs):
    bowls = create_set("Bowls")
    files = sorted((shared_data / "pottery/chinese").iterdir())[:100:10]
    close_ups = sorted((shared_data / "pottery/surfaces/chinese_blue_white").iterdir())[:2]
    pictures = [add_picture(path.read_bytes(), name=path.name, into=bowls) for path in files + close_ups]
    smaller = io.BytesIO()
    Image.open(files[3]).reduce(2).save(smaller, "jpeg", quality=80)
    copy = add_picture(smaller.getvalue(), name="copy.jpg", into=bowls)
    api = f"/api/v1/curation/{bowls.pk}/"
    assert admin_client.get(f"{api}like/{copy.pk}/").status_code == 400
    assert admin_client.post(f"{api}rank/").json()["id"] == admin_client.post(f"{api}rank/").json()["id"]
    run_jobs()
    overview = admin_client.get(api).json()
    assert {picture["name"] for picture in overview["pictures"][:2]} == {path.name for path in close_ups}
    assert overview["duplicates"] == [[pictures[3].pk, copy.pk]]
    assert admin_client.get(f"{api}like/{copy.pk}/").json()["pictures"][:2] == [copy.pk, pictures[3].pk]


def test_removals_are_undone_last_first_and_touch_no_other_set(make_picture, admin_client, researcher_client):
    here, there = create_set("Here"), create_set("There")
    first, second, _ = (make_picture(into=here) for _ in range(3))
    there.pictures.add(first, stranger := make_picture())

    def post(client, action, *pictures):
        body = {"pictures": [picture.pk for picture in pictures]}
        return client.post(f"/api/v1/curation/{here.pk}/{action}/", body, content_type="application/json")

    assert post(researcher_client, "remove", first).status_code == 403
    assert post(admin_client, "remove", first, stranger).json() == {"pictures": [first.pk]}
    post(admin_client, "remove", second)
    assert (here.pictures.count(), there.pictures.count()) == (1, 2)
    assert [post(admin_client, "undo").json()["pictures"] for _ in range(2)] == [[second.pk], [first.pk]]
    assert here.pictures.count() == 3
    assert post(admin_client, "undo").status_code == 400


def test_a_set_past_the_limit_is_not_ranked(admin, make_picture, monkeypatch):
    monkeypatch.setattr("culturize.collectors.curation.MOST_RANKED", 1)
    two = create_set("Two")
    two.pictures.add(make_picture(), make_picture())
    with pytest.raises(InputError, match="Split it"):
        start_ranking(two, owner=admin)


def test_an_empty_set_can_be_ranked(admin, run_jobs):
    job = curation.start_ranking(create_set("Empty"), owner=admin)
    run_jobs()
    job.refresh_from_db()
    assert job.state == "done"


@pytest.mark.django_db(transaction=True)
def test_five_thousand_pictures_are_weeded_by_keyboard(live_server, page, sign_in, admin, picture_bytes):
    pictures = Picture.objects.bulk_create(
        Picture(sha256=f"{number:064}", name=f"<b>{number}</b>", width=900, height=600) for number in range(5000)
    )
    ids = [picture.pk for picture in pictures]
    many = create_set("Many")
    many.pictures.add(*ids)
    Ranking.objects.create(picture_set=many, oddest_first=ids, duplicates=[[ids[4000], ids[4500], ids[4600]]])
    Embedding.objects.bulk_create(
        Embedding(picture_id=pk, network=NETWORK_KEY, vector=np.array([1, slope], "<f4").tobytes())
        for pk, slope in ((ids[0], 0), (ids[70], 2), (ids[80], 1))
    )
    thumbnail = picture_bytes()
    page.route("**/pictures/images/**", lambda route: route.fulfill(body=thumbnail))
    sign_in(page, live_server.url)
    page.goto(f"{live_server.url}/collect/curate/{many.pk}/")
    tally, current = page.locator("#tally"), page.locator(".tile.current")
    expect(tally).to_have_text("5,000 pictures")

    page.keyboard.press("End")
    expect(current).to_contain_text("<b>4999</b>")
    expect(current).to_be_in_viewport()
    assert page.locator(".tile").count() < 120
    for key in ("Home", "Shift+ArrowRight", "Shift+ArrowRight", "x"):
        page.keyboard.press(key)
    expect(tally).to_have_text("4,997 pictures · Removed 3 pictures")
    page.get_by_role("button", name="Near-duplicates (1)").click()
    with page.expect_response(
        lambda response: response.request.post_data == f'{{"pictures":[{ids[4500]},{ids[4600]}]}}'
    ):
        page.get_by_role("button", name="Keep the largest of each").click()
    assert many.pictures.count() == 4995

    page.reload()
    expect(tally).to_have_text("4,995 pictures")
    page.keyboard.press("u")
    page.keyboard.press("Control+z")
    expect(tally).to_have_text("5,000 pictures · Put back 3 pictures")
    page.keyboard.press("m")
    expect(page.locator(".tile")).to_have_count(3)
    page.keyboard.press("ArrowRight")
    expect(current).to_contain_text("<b>80</b>")

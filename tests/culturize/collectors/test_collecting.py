import itertools

import pytest
from PIL import Image

from culturize.collectors.collecting import harvests_of, start_collection
from culturize.collectors.licences import open_licence
from culturize.collectors.models import Collection
from culturize.collectors.sources import SOURCES, cleveland, met
from culturize.collectors.sources.source import NO_PICTURE, NOT_OPEN
from lab.jobs.actions import cancel_job, resume_job
from lab.jobs.models import Job
from lab.jobs.run import Run
from lab.jobs.slices import claim, run_slice
from lab.pictures.library import add_picture
from tests.open_collections import HTML, noise

WISH = {"object_class": "vase", "culture": "Greek", "contact": "lab@example.org"}


def finish(collection, slices=1000):
    """Runs the collection's own job, and leaves the ranking that follows it in the queue."""
    for _ in range(slices):
        if job := claim(Collection.objects.get(pk=collection.pk).job_id):
            run_slice(Run(job))
        else:
            break
    return Collection.objects.get(pk=collection.pk)


@pytest.fixture
def collect(admin):
    def run(*sources, count=1000, slices=1000):
        return finish(start_collection(owner=admin, count=count, sources=sources or SOURCES, **WISH), slices)

    return run


def test_each_picture_keeps_its_author_licence_and_source(collections, collect):
    collections.sizes.update(cleveland=1, met=1, commons=1, openverse=1)
    collection = collect()
    pictures = collection.picture_set.pictures.order_by("object_key")
    assert list(pictures.values_list("title", "author", "licence", "source_url")) == [
        ("Jar 0", "Painter of Jars (Greek); Cleveland Museum of Art", "CC0", "https://cleveland.example/art/0"),
        ("Pot 0", "Ana & Bo", "CC BY-SA 4.0", "https://commons.example/0"),
        ("Amphora 0", "The Metropolitan Museum of Art", "CC0", "https://met.example/0"),
        ("Urn 0", "Chen", "CC BY 2.0", "https://photos.example/0"),
    ]
    assert set(pictures.values_list("object_class", "culture")) == {("vase", "Greek")}
    made = add_picture(Image.new("RGB", (9, 9)), name="made.png", made_from=pictures[3])
    assert (made.author, made.licence_url) == ("Chen", "https://creativecommons.org/licenses/by/2.0/")
    assert Job.objects.filter(kind="collectors.rank", state="queued").count() == 1


def test_only_commons_is_told_the_contact(collections, collect):
    collections.sizes.update(cleveland=1, met=1, commons=1, openverse=1)
    collect()
    told = {request["path"] for request in collections.requests if "lab@example.org" in request["agent"]}
    assert told == {"/commons/w/api.php", "/images/commons/0/Greek"}


def test_it_downloads_no_more_than_was_asked_for(collections, collect):
    collections.sizes.update(cleveland=50, met=50, commons=50, openverse=50)
    assert collect(count=9).picture_set.pictures.count() == len(collections.asked("/images")) == 9


def test_it_pages_to_the_end_of_each_source_and_no_further(collections, collect, monkeypatch):
    monkeypatch.setattr(cleveland, "PAGE_SIZE", 2)
    monkeypatch.setattr(met, "PAGE_SIZE", 2)
    collections.sizes.update(cleveland=5, met=4, commons=53, openverse=1000)
    collections.odd["commons"] = {number: {"LicenseShortName": "GFDL"} for number in range(1, 52)}
    collections.odd["openverse"] = {number: {"license": "by-nd"} for number in range(1, 239)}
    harvests = harvests_of(collect())
    assert [(harvest.added, harvest.state) for harvest in harvests] == [(n, "exhausted") for n in (5, 4, 2, 2)]
    searches = ("/cleveland", "/met/v1.1/search", "/commons", "/openverse")
    assert [len(collections.asked(path)) for path in searches] == [3, 2, 2, 12]
    assert collections.asked("/met")[0]["query"]["hasImages"] == "true"


def test_an_empty_search_ends_well(collect):
    collection = collect()
    assert (collection.job.state, collection.added) == ("done", 0)
    assert {harvest.state for harvest in harvests_of(collection)} == {"exhausted"}


@pytest.mark.parametrize(
    ("source", "oddity", "reason"),
    [
        ("cleveland", {"share_license_status": "Copyrighted", "images": None}, NOT_OPEN),
        ("cleveland", {"images": {}}, NO_PICTURE),
        ("cleveland", {"creators": ["a bare name"]}, "its record could not be read"),
        ("met", {"isPublicDomain": False}, NOT_OPEN),
        ("met", {"primaryImageSmall": "", "primaryImage": ""}, NO_PICTURE),
        ("met", {"message": "Not a valid object"}, "the server answered 404"),
        ("met", {"title": "Terracotta fragments of a kylix"}, "its title calls it a fragment"),
        ("commons", {"LicenseShortName": None, "Artist": None}, NOT_OPEN),
        ("commons", {"NonFree": "true"}, NOT_OPEN),
        ("commons", {"Restrictions": "trademarked|personality"}, NOT_OPEN),
        ("openverse", {"license": "by-nc-nd"}, NOT_OPEN),
        ("openverse", {"url": None}, NO_PICTURE),
        ("openverse", {"mature": True}, "it is marked as mature"),
        ("openverse", {"foreign_landing_url": "https://photos.example/0"}, "it is already in the set"),
    ],
)
def test_an_odd_record_is_skipped_with_its_reason(collections, collect, source, oddity, reason):
    collections.sizes[source] = 3
    collections.odd[source][1] = oddity
    (harvest,) = harvests_of(collect(source))
    assert (harvest.added, harvest.skipped) == (2, {reason: 1})


def test_a_record_cannot_put_a_script_or_a_control_character_in_the_credits(collections, collect):
    collections.sizes["openverse"] = 1
    collections.odd["openverse"][0] = {"foreign_landing_url": "javascript:1", "title": "a\0b\n" * 900, "creator": None}
    picture = collect("openverse").picture_set.pictures.get()
    assert (picture.source_url, picture.title, picture.author) == ("", ("ab " * 900)[:500], "")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((200, HTML, b"<html>Are you a robot?</html>"), "its file is not a readable picture"),
        ((404, HTML, b"<html>Not found</html>"), "the server answered 404"),
        ((200, {}, noise("tiny", (40, 40))), "it is under 128 pixels across"),
        ((200, {}, noise("cleveland/1/Greek")), "it is already in the set"),
    ],
)
def test_a_bad_download_costs_only_itself(collections, collect, reply, reason):
    collections.sizes["cleveland"] = 2
    collections.upsets["/images"].append(reply)
    (harvest,) = harvests_of(collect("cleveland"))
    assert (harvest.added, harvest.skipped) == (1, {reason: 1})


@pytest.mark.parametrize(
    ("source", "path", "reply"),
    [
        ("met", "/met/v1/objects", (403, HTML, b"<html>Incapsula</html>")),
        ("commons", "/commons", (200, {"MediaWiki-API-Error": "maxlag"}, {"error": {"code": "maxlag"}})),
        ("commons", "/images", (429, {"Retry-After": "0"}, b"")),
        ("openverse", "/openverse", (429, {}, {"detail": "Request was throttled."})),
        ("cleveland", "/cleveland", (502, HTML, b"Bad gateway")),
        ("cleveland", "/cleveland", (200, HTML, b"<html>Maintenance</html>")),
    ],
)
def test_a_passing_refusal_loses_nothing(collections, collect, source, path, reply):
    collections.sizes[source] = 2
    collections.upsets[path] += [reply, reply]
    (harvest,) = harvests_of(collect(source))
    assert (harvest.added, harvest.skipped, harvest.problem) == (2, {}, "")


def test_it_keeps_each_pace_and_waits_as_long_as_it_is_told(collections, collect, monkeypatch):
    monkeypatch.setattr(SOURCES["met"], "api_gap", 0.2)
    collections.sizes.update(met=3, commons=1)
    collections.upsets["/commons"].append((429, {"Retry-After": "1"}, b""))
    collect("met", "commons")
    for path, least in (("/met", 0.2), ("/commons", 1)):
        times = [request["at"] for request in collections.asked(path)]
        assert min(later - earlier for earlier, later in itertools.pairwise(times)) >= least


@pytest.mark.parametrize(
    ("source", "reply", "problem"),
    [
        ("met", (410, {}, {"message": "Gone"}), "the server answered 410"),
        ("met", (503, HTML, b""), "the server answered 503"),
        ("met", (200, {}, {"surprise": 1}), "its answer is not laid out as it documents"),
        ("commons", (200, {}, {"error": {"code": "bad", "info": "Search is off."}}), "it answered “Search is off.”"),
        ("commons", (429, {"Retry-After": "3600"}, b""), "it asks us to come back in 60 minutes"),
        ("openverse", (429, {"X-RateLimit-Available-anon_sustained": "0"}, b""), "today's 200 requests are used up"),
    ],
)
def test_a_failing_source_is_reported_and_can_be_asked_again(
    collections, collect, admin_client, source, reply, problem
):
    collections.sizes.update({"cleveland": 2, source: 1})
    collections.upsets[f"/{source}"] += [reply] * 9
    collection = collect("cleveland", source)
    assert [(each.added, each.problem) for each in harvests_of(collection)] == [(2, ""), (0, problem)]
    assert "Ask the failed sources again" in admin_client.get(collection.get_absolute_url()).text
    collections.upsets.clear()
    admin_client.post(f"/collect/{collection.pk}/retry/")
    assert finish(collection).added == len(collections.asked("/images")) == 3


def test_with_no_source_in_reach_the_job_fails_and_can_be_resumed(collections, collect):
    collections.sizes["met"] = 1
    collections.upsets["/"] += [(500, {}, b"")] * 16
    collection = collect()
    assert collection.job.error.startswith("No collection could be searched")
    resume_job(collection.job)
    assert finish(collection).added == 1


def test_an_interrupted_collection_repeats_no_request(collections, collect, monkeypatch):
    collections.sizes.update(cleveland=4, met=4)
    monkeypatch.setattr(Run, "should_pause", lambda run: len(collections.asked("/images")) >= 2)
    collection = collect("cleveland", "met", slices=1)
    cancel_job(collection.job)
    assert 2 <= collection.added < 8
    monkeypatch.setattr(Run, "should_pause", lambda run: False)
    resume_job(collection.job)
    assert finish(collection).picture_set.pictures.count() == 8
    assert len(collections.requests) == 2 + 4 + 8  # Searches, the Met's records, and downloads.


@pytest.mark.parametrize(
    "label", ["CC BY-ND 4.0", "CC BY-NC 2.0", "CC BY-NC-SA 3.0", "by 2.0 nd", "GFDL", "Fair use", "sampling+ 1.0", ""]
)
def test_a_licence_that_forbids_changes_or_is_unknown_is_refused(label):
    assert open_licence(label) is None


def test_a_ported_licence_links_to_its_own_text():
    assert open_licence("CC BY-SA 3.0 de").url == "https://creativecommons.org/licenses/by-sa/3.0/de/"


def test_the_api_starts_a_collection_and_reports_on_it(collections, admin_client, researcher_client):
    def post(client, **changes):
        return client.post("/api/v1/collections/", WISH | {"count": 2} | changes, content_type="application/json")

    collections.sizes["met"] = 5
    assert post(researcher_client).status_code == 403
    assert "leave out Wikimedia Commons" in post(admin_client, contact="").json()["error"]["message"]
    assert post(admin_client, contact="a@b.org\r\nCookie: x").status_code == 400
    assert post(admin_client, count=10_001).status_code == 400
    pk = post(admin_client, sources=["met"]).json()["id"]
    finish(Collection.objects.get())
    report = researcher_client.get(f"/api/v1/collections/{pk}/").json()
    assert (report["added"], report["job"]["state"], report["sources"][0]["added"]) == (2, "done", 2)

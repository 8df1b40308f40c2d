"""Jobs on real workers, brokers and storage, with faults."""

import io
import os
import zipfile

import pytest

from tests.services import Redis, skip_unless_in_ci
from tests.sites import Site, wait_for

NAMES = [f"{number}.png" for number in range(288)]


@pytest.fixture
def start_unpacking(picture_bytes):
    """Starts a job of six slices. Work done twice would show in its result as duplicates."""

    def start(site):
        site.create_admin()
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name in NAMES:
                archive.writestr(name, picture_bytes((8, 8)))
        api = site.api
        into = api.post("picture-sets/", json={"name": "Zipped"}).json()["id"]
        job = api.post(f"picture-sets/{into}/upload/", files={"files": ("all.zip", buffer)}).json()["jobs"][0]
        return lambda: api.get(f"jobs/{job['id']}/").json()

    return start


def assert_done_once(site, job):
    wait_for(lambda: job()["state"] not in ("queued", "running"), 240, "the job to end")
    assert job()["result"] == {"added": NAMES, "duplicates": [], "refused": []}, site.log
    pictures = site.api.get("pictures/").json()
    assert pictures["count"] == len(NAMES)
    assert site.api.get(f"pictures/{pictures['results'][0]['id']}/image/").content[:2] == b"\xff\xd8"


@pytest.fixture(params=["sqlite", "postgres, rabbitmq and s3"])
def services(request):
    if request.param == "sqlite":
        return {}
    broker = os.environ.get("TEST_RABBITMQ_URL") or skip_unless_in_ci("TEST_RABBITMQ_URL is not set.")
    database, bucket = request.getfixturevalue("postgres").new_database(), request.getfixturevalue("s3").new_bucket()
    return {"CELERY_BROKER_URL": broker, **database, **bucket}


def test_killing_a_worker_repeats_and_loses_nothing(tmp_path, services, start_unpacking):
    with Site(tmp_path, BRUSHSTROKE_SLICE_SECONDS="0", **services) as site:
        job, worker = start_unpacking(site), site.child("default")
        wait_for(lambda: job()["fraction"] > 0 and job()["state"] == "running")
        worker.kill()
        assert job()["fraction"] < 1
        assert_done_once(site, job)
        assert "The default worker ended" in site.log
        assert (tmp_path / "data/files").exists() == (not services)


def test_a_job_outlasts_a_broker_that_restarts_and_forgets(tmp_path, start_unpacking):
    with Redis() as redis, Site(tmp_path, BRUSHSTROKE_SLICE_SECONDS="0", **redis.environment) as site:
        job = start_unpacking(site)
        wait_for(lambda: job()["fraction"] > 0)
        redis.stop()
        wait_for(lambda: job()["state"] == "queued")
        redis.start()
        assert_done_once(site, job)


def test_a_job_goes_on_after_the_site_is_stopped_and_started(tmp_path, start_unpacking):
    with Site(tmp_path, BRUSHSTROKE_SLICE_SECONDS="0") as site:
        job = start_unpacking(site)
        wait_for(lambda: job()["fraction"] > 0)
    with site:
        assert_done_once(site, job)

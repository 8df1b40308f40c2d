"""Participants' answers under the faults of a real server."""

import json
import os
import select
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import httpx
import pytest
from playwright.sync_api import expect

from tests.crowd import PUBLISH, READ_BACK, Person, answering, begin_upload
from tests.services import Postgres, skip_unless_in_ci
from tests.sites import Site, wait_for


@contextmanager
def under_load(site):
    """Afterwards every acknowledged answer must be there exactly once."""
    with answering(site) as crowd:
        yield crowd.wait_for_more
    stored, records = json.loads(site.python(READ_BACK))
    assert sorted(stored) == sorted(crowd.acknowledged)
    assert records == len(crowd.people)
    assert any(person.retries for person in crowd.people)
    assert not any(person.token in site.log for person in crowd.people)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_twenty_kills_of_the_web_process_lose_and_repeat_nothing(tmp_path, request, database):
    services = request.getfixturevalue("postgres").new_database() if database == "postgres" else {}
    with Site(tmp_path, "--no-workers", **services) as site, under_load(site) as more_answers:
        for _ in range(20):
            web = site.child("brushstroke.web")
            os.killpg(web.pid, signal.SIGKILL)
            wait_for(lambda web=web: not web.is_running())
            more_answers()
    assert site.log.count("The web server ended") == 20


def test_a_crash_of_the_database_loses_and_repeats_nothing(tmp_path):
    with (
        Postgres() as server,
        Site(tmp_path, "--no-workers", **server.new_database()) as site,
        under_load(site) as more,
    ):
        for _ in range(2):
            server.stop()
            server.start()
            more()


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", disk], capture_output=True).returncode:
        skip_unless_in_ci("Making a small disk needs the right to mount.")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_on_a_full_disk_a_participant_is_told_and_never_falsely_thanked(tmp_path, small_disk, page):
    with Site(tmp_path, "--no-workers", BRUSHSTROKE_DATA=str(small_disk / "data")) as site:
        slug, _ = site.python(PUBLISH.format(screens=1)).split()
        page.goto(f"{site.url}/s/{slug}")
        for box in page.locator("[name=adult]").all():
            box.check()
        page.click("#welcome .primary")
        # Long enough to need new pages of the database.
        page.locator("form[data-position] textarea").fill(text := "陶" * 1900)

        with suppress(OSError), (small_disk / "ballast").open("wb", buffering=0) as ballast:
            for _ in range(64):
                ballast.write(bytes(1024**2))
        with page.expect_response(lambda response: response.status == 503):
            page.click("form[data-position] button.primary")
        expect(page.get_by_text("not saved yet").first).to_be_visible()
        expect(page.locator("[data-outcome=complete]")).to_have_count(0)

        (small_disk / "ballast").unlink()
        expect(page.locator("[data-outcome=complete]")).to_be_visible()
        stored, records = json.loads(site.python(READ_BACK))
        assert ([answer for _, answer in stored], records) == ([text], 1)


def test_more_slow_uploads_than_there_are_threads_leave_room_for_participants(tmp_path):
    with Site(tmp_path, "--no-workers", BRUSHSTROKE_WEB_THREADS="8") as site, ExitStack() as stack:
        site.create_admin()
        slug, version = site.python(PUBLISH.format(screens=1)).split()
        path = f"/api/v1/picture-sets/{site.api.post('picture-sets/', json={'name': 'Slow'}).json()['id']}/upload/"
        senders = [stack.enter_context(begin_upload(site, path)) for _ in range(12)]
        wait_for(lambda: len(select.select(senders, [], [], 0)[0]) == 8, what="all but four to be turned away")
        assert all(b" 503 " in sender.recv(100) for sender in select.select(senders, [], [], 0)[0])

        person = Person(site.port, slug, int(version))
        person.start()
        person.answer(["Saved"])
        assert (person.finished, person.retries) == (True, 0)

        stack.close()
        with httpx.Client(headers=site.api.headers) as client:
            files = {"files": ("noise.png", os.urandom(100_000))}
            wait_for(lambda: client.post(site.url + path, files=files).status_code == 200, what="a place to be free")

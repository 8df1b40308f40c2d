"""Participants' answers under the faults of a real server."""

import json
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect

from tests.crowd import Person
from tests.services import Postgres, skip_unless_in_ci
from tests.sites import Site, wait_for

SCREENS = 12
PUBLISH = """
from lab.members.models import Member
from tests.survey.studies import asking, published
study = published(Member.objects.create(username="owner"), *(asking("free_text", f"q{{n}}") for n in range({screens})))
print(study.slug, study.current.pk)
"""
READ_BACK = """
import json
from survey.models import Answer, Record
rows = Answer.objects.order_by("position").values_list("participation__token", "given")
print(json.dumps([[(token, *given.values()) for token, given in rows], Record.objects.count()]))
"""


@contextmanager
def under_load(site):
    """Eight people at a time answer throughout. Afterwards every acknowledged answer must be there exactly once."""
    slug, version = site.python(PUBLISH.format(screens=SCREENS)).split()
    acknowledged, people, stop = [], [], threading.Event()

    def take_part():
        while not stop.is_set() and len(people) < 2000:
            people.append(person := Person(site.port, slug, int(version)))
            person.start()
            for screen in range(SCREENS):
                person.answer([text := f"{person.token[:6]} on screen {screen}"])
                acknowledged.append([person.token, text])
                time.sleep(0.005)
            assert person.finished

    def more_answers():
        goal = len(acknowledged) + 25
        wait_for(lambda: len(acknowledged) > goal, what="answers to be saved again")

    with ThreadPoolExecutor(8) as pool:
        running = [pool.submit(take_part) for _ in range(8)]
        try:
            more_answers()
            yield more_answers
        finally:
            stop.set()
    for each in running:
        each.result()
    stored, records = json.loads(site.python(READ_BACK))
    assert sorted(stored) == sorted(acknowledged)
    assert records == len(people)
    assert any(person.retries for person in people)
    assert not any(person.token in site.log for person in people)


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

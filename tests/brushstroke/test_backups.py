import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests.crowd import READ_BACK, answering
from tests.sites import Site
from tests.stored import FURNISH, assert_holds, contents


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A furnished site's backup, made while people were answering, and what the site showed."""
    with Site(tmp_path_factory.mktemp("original"), "--no-workers") as site:
        site.create_admin()
        site.python(FURNISH)
        with answering(site) as crowd:
            before = list(crowd.acknowledged)
            site.command("backup", "site.zip")
        return site, site.folder / "site.zip", contents(site), before


def test_a_running_site_moves_to_postgresql_and_s3_and_back_unchanged(original, tmp_path, postgres, s3):
    site, backup, shown, acknowledged = original
    for name, services in {"there": postgres.new_database() | s3.new_bucket(), "back": {}}.items():
        moved = Site(tmp_path / name, "--no-workers", **services)
        moved.command("restore", backup)
        moved.token = site.token
        with moved:
            assert_holds(found := contents(moved), shown)
            assert found == shown
            stored, _ = json.loads(moved.python(READ_BACK))
            assert all(answer in stored for answer in acknowledged)
            # Ids go on from where they were.
            moved.api.post("picture-sets/", json={"name": name})
            moved.command("backup", backup := tmp_path / f"{name}.zip")
        assert (moved.folder / "data/files").exists() == (not services)
        assert (moved.folder / "data/secret_key").read_text() == (site.folder / "data/secret_key").read_text()


def test_nothing_is_overwritten_and_a_bad_file_is_named(original, tmp_path):
    site, backup, *_ = original
    empty = Site(tmp_path)

    def refusal(where, *arguments):
        done = where.command(*arguments, check=False)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        return done.stderr

    assert "exists already" in refusal(site, "backup", backup)
    assert "has data already" in refusal(site, "restore", backup)
    assert "There is no site in" in refusal(empty, "backup", "nothing.zip")
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-200])
    assert "damaged" in refusal(empty, "restore", "cut.zip")
    with zipfile.ZipFile(tmp_path / "future.zip", "w") as archive:
        archive.writestr("backup.json", '{"format": 2}')
    assert "newer Brushstroke" in refusal(empty, "restore", "future.zip")


def test_serve_copies_the_database_before_it_migrates(tmp_path):
    site = Site(tmp_path, "--no-workers")
    site.command("sign_in_link", "nobody", check=False)
    site.create_admin()
    site.command("migrate", "guide", "zero")
    with site:
        site.api.get("pictures/")
    [copy] = (tmp_path / "data/before-upgrade").iterdir()
    for path, journeys in ((copy, 0), (tmp_path / "data/brushstroke.sqlite3", 1)):
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("SELECT username FROM members_member").fetchall() == [("admin",)]
            tables = database.execute("SELECT count(*) FROM sqlite_master WHERE name = 'guide_journey'")
            assert tables.fetchone() == (journeys,)

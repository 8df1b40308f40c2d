import io
import itertools
import os
import shutil
from pathlib import Path

import pytest
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from PIL import Image

from tests.services import S3, Postgres, skip_unless_in_ci
from tests.sites import PASSWORD, ROOT, Site

# Playwright's sync API keeps an event loop on the main thread, which Django would take for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db", "live_server"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        skip_unless_in_ci("The reference data is not at ../shared/data.")
    return folder


@pytest.fixture(scope="session")
def rscript():
    return shutil.which("Rscript") or skip_unless_in_ci("R is not installed.")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with S3() as server:
        yield server


@pytest.fixture
def make_member(db):
    from lab.members.models import Member

    def make(username, **fields):
        member = Member(username=username, **fields)
        member.set_password(PASSWORD)
        member.save()
        return member

    return make


@pytest.fixture
def admin(make_member):
    return make_member("admin", is_admin=True)


@pytest.fixture
def researcher(make_member):
    return make_member("researcher")


@pytest.fixture
def client_for():
    def make(member):
        client = Client()
        client.force_login(member, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return make


@pytest.fixture
def admin_client(admin, client_for):
    return client_for(admin)


@pytest.fixture
def researcher_client(researcher, client_for):
    return client_for(researcher)


@pytest.fixture
def picture_bytes():
    """Each call gives a PNG of another colour."""
    numbers = itertools.count(1)

    def make(size=(64, 48)):
        number = next(numbers)
        buffer = io.BytesIO()
        Image.new("RGB", size, (number * 53 % 256, number * 97 % 256, number // 256)).save(buffer, "png")
        return buffer.getvalue()

    return make


@pytest.fixture
def make_picture(db, picture_bytes):
    """`make_picture(into=a_set, object_class="vase", culture="Greek", made_from=other)`."""
    from lab.pictures.library import add_picture

    numbers = itertools.count(1)

    def make(*, size=(64, 48), name=None, **labels):
        return add_picture(picture_bytes(size), name=name or f"picture-{next(numbers)}.png", **labels)

    return make


@pytest.fixture
def run_jobs(db):
    """Runs queued jobs to their end in this process, or only so many slices."""
    from lab.jobs.models import Job
    from lab.jobs.run import Run
    from lab.jobs.slices import claim, run_slice

    def run(slices=1000):
        for _ in range(slices):
            if not (job := Job.objects.filter(state="queued").order_by("pk").first()):
                break
            run_slice(Run(claim(job.pk)))

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # The headless shell is the same engine without the desktop around it, and starts much sooner.
        on_path = map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))
        path = next(filter(None, on_path), playwright.chromium.executable_path)
        if not Path(path).exists():
            skip_unless_in_ci("No Chromium is on PATH, and Playwright has none (`playwright install chromium`).")
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens a page in a fresh profile. A script error or a breach of the security policy fails the test."""
    contexts, problems = [], []

    def open_page(width=1280, height=900, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        contexts[-1].set_default_timeout(60_000)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda note: "Content Security Policy" in note.text and problems.append(note.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(new_page):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return new_page()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A real `serve` with its workers, shared by the whole run, so give what you make there a name of its own.

    Pages that need no worker are quicker to set up with `live_server`, which shares the test's database.
    """
    with Site(tmp_path_factory.mktemp("site")) as running:
        running.create_admin()
        yield running


@pytest.fixture
def sign_in():
    """`sign_in(page, site.url)`, or `sign_in(page, live_server.url, researcher.username)`."""

    def submit(page, url, username="admin"):
        page.goto(f"{url}/members/sign-in/")
        page.locator("[name=username]").fill(username)
        page.locator("[name=password]").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{url}/")

    return submit

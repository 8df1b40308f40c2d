"""Times every page, endpoint and download on a small site and on one ten times as large.

`python -m benchmarks.pages [N]` lists the N slowest. It runs in one process, so a time is the server's own, database
included. It has no peer.
"""

import os
import sys
import tempfile
import time
from hashlib import sha256
from importlib import import_module

SIZES = {"small": 1, "large": 10}
PICTURES, STUDIES, ITEMS, PEOPLE, LOG_LINES = 5000, 20, 50, 400, 5000  # On the small site.


def grow(owner, scale: int) -> None:
    """The first set, study, robot and translator are the large ones. Added pictures are rows with no files."""
    from lab.jobs.models import Job
    from lab.members.models import AuditEntry
    from lab.pictures.models import Picture, PictureSet
    from robotadmin.models import Event
    from survey.models import Origin, Study
    from survey.responses import store_respondents
    from survey.simulation import simulate
    from survey.studies import create_study, publish, save_draft
    from tests.survey.studies import asking, choice

    rows = [
        Picture(sha256=sha256(b"%d" % n).hexdigest(), name=f"{n}.jpg", width=800, height=600, culture=f"c{n % 20}")
        for n in range(Picture.objects.count(), PICTURES * scale)
    ]
    PictureSet.objects.get(pk=1).pictures.add(*Picture.objects.bulk_create(rows))
    for model in (Event, AuditEntry, Job):
        fields = model.objects.values().last() | {"id": None}
        model.objects.bulk_create(model(**fields) for _ in range(model.objects.count(), LOG_LINES * scale))

    study = Study.objects.get(pk=1)
    paper = study.versions.first().definition
    for number in range(Study.objects.count(), STUDIES * scale):
        publish(create_study(owner=owner, name=f"Study {number}", definition=paper), by=owner)
    items = [choice(f"q{n}", "a", "b", "c") if n % 2 else asking("number", f"q{n}") for n in range(ITEMS * scale)]
    save_draft(study, paper.changed(sections=[*paper.sections, *items]))
    version = publish(study, by=owner)
    store_respondents(version, simulate(version.layout, 400) * (PEOPLE * scale // 400), origin=Origin.SIMULATED)


def measure(client, address: str) -> tuple[float, float, int]:
    """Milliseconds for the first request and for a second, and the second's queries."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from tests.crawl import body_of

    times = []
    for _ in range(2):
        with CaptureQueriesContext(connection) as queries:
            started = time.perf_counter()
            body_of(client.get(address))
            times.append(1000 * (time.perf_counter() - started))
    return times[0], times[1], len(queries)


def main(shown: int) -> None:
    import_module("brushstroke.wsgi")
    from django.test import Client

    from brushstroke.assets import collect_assets
    from lab.database import prepare_database
    from lab.members.models import Member
    from tests.crawl import crawl
    from tests.furniture import furnish

    prepare_database()
    collect_assets()
    owner, client = Member.objects.create(username="admin", is_admin=True), Client(headers={"Host": "localhost"})
    client.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")
    addresses = [address for address, reply, *_ in crawl(client, *furnish(owner, "Vase")) if reply.status_code == 200]
    found = {}
    for size, scale in SIZES.items():
        print(f"The {size} site", file=sys.stderr)
        grow(owner, scale)
        found[size] = {address: measure(client, address) for address in addresses}
    for size, times in found.items():
        ordered = sorted(first for first, *_ in times.values())
        quick = sum(ms < 100 for ms in ordered)
        print(f"{size}: median {ordered[len(ordered) // 2]:.0f} ms; {quick} of {len(ordered)} under 100 ms")
    print("| Address | Small, ms | Large, ms | Large again, ms | Queries |\n|---|---|---|---|---|")
    for address in sorted(addresses, key=lambda each: -found["large"][each][0])[:shown]:
        small, large = found["small"][address], found["large"][address]
        print(f"| `{address[:70]}` | {small[0]:.0f} | {large[0]:.0f} | {large[1]:.0f} | {small[2]}, {large[2]} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="brushstroke.settings", BRUSHSTROKE_DATA=folder, DATABASE_URL="")
        main(int(sys.argv[1]) if sys.argv[1:] else 15)

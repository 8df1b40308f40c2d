"""What each release stored, which every later one must open. `python -m tests.stored` adds this release's."""

import csv
import hashlib
import io
import json

import pytest

FURNISH = """
from django.conf import settings
from lab.members.models import Member
from survey.exchange.models import Import
from survey.models import Study
from tests.furniture import furnish
from tests.survey.studies import Visitor
settings.ALLOWED_HOSTS.append("testserver")
furnish(Member.objects.get(username="admin"), "Väse 陶")
study = Study.objects.get(pk=1)
Visitor(study).start().finish()
Visitor(study).start().answer()
Import.objects.update(updated_at="2999-01-01T00:00Z")  # A preview is forgotten after a day.
"""
LISTS = (
    "pictures", "studies", "imports", "controllers", "score-tables", "distance-measurements", "classifier-reports",
    "translators", "candidates", "collections", "rooms", "robots", "robot-people", "robot-sequences", "robot-log",
)  # fmt: skip


def contents(site):
    """What a furnished site shows its admin."""
    with site.api as api:
        found = {name: api.get(f"{name}/").json()["results"] for name in LISTS}
        found["studies"] = api.get("studies/1/").json()
        found["draft"] = api.get("studies/1/draft/").json()
        found["report"] = api.get("classifier-reports/1/").json()
        found["results"] = api.get("studies/1/results/", params={"origin": "simulated"}).json()
        for origin in ("real", "simulated"):
            text = api.get("studies/1/exports/wide.csv", params={"origin": origin}).content.decode("utf-8-sig")
            found[origin] = list(csv.DictReader(io.StringIO(text, newline="")))
        images = (api.get(f"pictures/{picture['id']}/image/").content for picture in found["pictures"])
        found["images"] = [hashlib.sha256(image).hexdigest() for image in images]
    return json.loads(json.dumps(found).replace(site.url, ""))


def assert_holds(now, then, place=""):
    """A later release may show more, but nothing less or different."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{place}/{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for number, value in enumerate(then):
            assert_holds(now[number], value, f"{place}/{number}")
    else:
        assert now == (pytest.approx(then, rel=1e-3, abs=1e-6) if isinstance(then, float) else then), (place, now, then)

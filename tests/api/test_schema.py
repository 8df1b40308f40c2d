"""Schemathesis over every operation of the API. `API_EXAMPLES=200 pytest tests/api/test_schema.py` searches deeper."""

import io
import os
import socket

import pytest
import schemathesis
from django.core.files.storage import default_storage
from django.core.wsgi import get_wsgi_application
from django.db import connection, transaction
from django.test import Client
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from brushstroke.demo import fill_demo
from culturize.scenes.models import Room
from lab.members.models import Member
from lab.members.tokens import create_token
from tests.survey.exchange.files import as_csv, paper_form
from tests.survey.studies import Visitor

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = int(os.environ.get("API_EXAMPLES", "3"))  # Of valid requests, and again of invalid ones.
SCORES = as_csv(
    [["country", "idv"], *zip(["Italy", "Peru", "Japan", "Ghana", "Spain"], [76, 16, 46, 15, 51], strict=True)]
)
DISTANCES = as_csv(
    [["country", "cm"], *zip(["Italy", "Peru", "Japan", "Ghana", "Spain"], [93, 80, 99, 95, 90], strict=True)]
)


class Furnished:
    """The demo and a row of every other kind, with a request that each operation accepts."""

    def __init__(self, run_jobs, png):
        owner = fill_demo()
        self.headers = {"Authorization": f"Bearer {create_token(owner, 'tests')}"}
        self.client = Client(headers=self.headers)
        self.ids = {kind: self.first(kind)["id"] for kind in ("pictures", "picture-sets", "studies", "translators")}
        picture, pictures, study, translator = self.ids.values()
        Visitor(owner.studies.get()).start().finish()
        self.send(f"translators/{translator}/translate", {"pictures": [picture]})
        run_jobs()  # The jobs that are started below are never run.

        rule = {"object_class": "vase", "translator": translator}
        version = self.first("controllers")["versions"][0]
        rules = self.get(f"controller-versions/{version}")["rules"]
        self.bodies = {
            "classifier-tables": {"file": SCORES},
            "collections": {"object_class": "vase", "culture": "Greek", "count": 5, "contact": "lab@example.org"},
            "distance-measurements": {"file": DISTANCES, "column": "cm"},
            "imports": {"file": as_csv(paper_form(3, ratings=2, pairs=2, scenes=0))},
            "room-batches": {"pictures": [picture], "rules": [rule]},
            "score-tables": {"file": SCORES},
            "studies/{id}/results/links": {"label": "Reviewers", "origin": "simulated"},
        }
        for path, body in self.bodies.items():
            self.ids[path] = self.send(path.format(id=study), body)["id"]
        Room.objects.update(searched=True)
        room = self.first("rooms")["id"]
        piece = {"object_class": "vase", "box": [5, 5, 60, 60]}
        step = self.first("robot-sequences")["steps"][0]
        person = self.first(f"studies/{study}/responses")["id"]
        draft = self.get(f"studies/{study}/draft")
        self.ids |= {
            "curation": pictures,
            "controller-versions": version,
            "robot-steps": step["id"],
            "robot-variants": step["variants"][0]["id"],
            "room-objects": self.send(f"rooms/{room}/objects", piece)["id"],
        }
        link = self.ids["studies/{id}/results/links"]
        self.parameters = {"picture": picture, "person": person, "link": link, "name": "wide.csv", "form": "json"}
        self.bodies |= {
            "controller-versions/{id}/evaluate": {"scores": {"individualism": 50}},
            "controllers": {"name": "Mine", "rules": rules},
            "curation/{id}/remove": {"pictures": [picture]},
            "picture-sets": {"name": "More"},
            "picture-sets/{id}": {"name": "Renamed"},
            "picture-sets/{id}/add": {"pictures": [picture]},
            "picture-sets/{id}/remove": {"pictures": [picture]},
            "picture-sets/{id}/upload": {"files": [png]},
            "picture-sets/{id}/manifest": {
                "table": as_csv([["file", "class"], [self.first("pictures")["name"], "jug"]])
            },
            "robot-people": {"name": "Sample person C"},
            "robot-sequences": {"name": "Dusting"},
            "robot-sequences/{id}/steps": {"caption": "Dust the shelf."},
            "robots/{id}/state": {"person": None},
            "/robot/serving": {"person": None},
            "/robot/events": {"kind": "showed", "revision": "1"},
            "studies/{id}/shares": {"member": Member.objects.create(username="colleague").username, "role": "view"},
            "classifier-reports": {
                "study": study,
                "origin": "simulated",
                **self.first("classifier-reports")["question"],
            },
            "translators/import": {"a_to_b": b"".join(self.client.get(f"/api/v1/translators/{translator}/model/"))},
            "robot-steps/{id}/variants": {"culture": "Dutch", "picture": picture},
            "robots": {"name": "Another"},
            "rooms/{id}/objects": piece,
            "studies": {"name": "Again", "definition": draft["definition"]},
            "studies/from-file": {"file": b"".join(self.client.get(f"/api/v1/studies/{study}/file/"))},
            "studies/{id}/draft": draft,
            "studies/{id}/edits": {"op": "set", "path": ["planned_n"], "value": 200},
            "studies/{id}/exclusions": {"participations": [person], "excluded": True},
            "studies/{id}/simulations": {"people": 2},
            "translators/{id}/translate": {"pictures": [picture]},
        }
        robot = self.first("robots")["id"]
        self.robot_headers = {"Authorization": f"Bearer {self.send(f'robots/{robot}/key', {})['key']}"}

    def get(self, path):
        return self.client.get(f"/api/v1/{path}/").json()

    def first(self, path):
        return self.get(path)["results"][0]

    def send(self, path, body):
        if any(isinstance(value, bytes) for value in body.values()):
            form = {name: io.BytesIO(value) if isinstance(value, bytes) else value for name, value in body.items()}
            response = self.client.post(f"/api/v1/{path}/", form)
        else:
            response = self.client.post(f"/api/v1/{path}/", body, "application/json")
        assert response.status_code < 300, (path, response.content)
        return response.json()

    def accepted(self, operation):
        """The parts of a request about rows that exist."""
        path = operation.path.removeprefix("/api/v1/").rstrip("/")
        kind = path.partition("/")[0]
        names = [parameter.name for parameter in operation.path_parameters]
        if "id" in names and kind not in self.ids:
            self.ids[kind] = self.first(kind)["id"]
        request = {"path_parameters": {name: self.parameters.get(name) or self.ids[kind] for name in names}}
        if types := [body.media_type for body in operation.body]:
            request |= {"body": self.bodies.get(path, {}), "media_type": types[0]}
        return request


@pytest.fixture
def furnished(db, run_jobs, picture_bytes, monkeypatch):
    """Requests stay in this process, and each is rolled back, so no file may be deleted and no connection closed."""
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("A request opened a connection."))
    monkeypatch.setattr(default_storage, "delete", lambda name: None)
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)
    return Furnished(run_jobs, picture_bytes())


def call(case, site):
    headers = site.robot_headers if case.path.startswith("/robot/") else site.headers
    with transaction.atomic():
        response = case.call(headers=headers)
        transaction.set_rollback(True)
    case.validate_response(response, checks=CHECKS)
    return response.status_code


def explore(operation, mode, site):
    accepted = site.accepted(operation)

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(operation.as_strategy(generation_mode=mode), st.integers(0, 3), st.randoms(use_true_random=False))
    def check(case, strangeness, random):
        # Made-up ids find nothing, so most cases take real ones, and some put one value into an accepted body.
        if strangeness < 3:
            case.path_parameters = accepted["path_parameters"]
        if strangeness < 2 and isinstance(case.body, dict) and case.body and accepted.get("body"):
            case.body = accepted["body"] | dict([random.choice(list(case.body.items()))])
        call(case, site)

    check()


def test_no_request_gets_a_500_or_a_reply_that_departs_from_the_schema(furnished, subtests):
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application(), headers=furnished.headers)
    operations = [found.ok() for found in schema.get_all_operations()]
    refused = []
    for operation in operations:
        with subtests.test(operation=operation.label):
            if call(operation.Case(**furnished.accepted(operation)), furnished) >= 300:
                refused.append(operation.label)
            explore(operation, GenerationMode.POSITIVE, furnished)
            if operation.body or operation.query:
                explore(operation, GenerationMode.NEGATIVE, furnished)
    # Or the checks would have seen little but refusals. Some rightly refuse the demo, such as deleting what it uses.
    assert len(operations) > 140
    assert len(refused) < 0.15 * len(operations), refused

"""Participants who speak to a real server as the questionnaire's script does: they send again until it is saved."""

import json
import secrets
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException

from tests.sites import wait_for

PATIENCE = 180  # seconds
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
rows = Answer.objects.filter(participation__version__study__owner__username="owner")
rows = rows.order_by("position").values_list("participation__token", "given")
print(json.dumps([[(token, *given.values()) for token, given in rows], Record.objects.count()]))
"""


class Person:
    def __init__(self, port, slug, version):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=60)
        self.slug, self.version, self.token = slug, version, secrets.token_hex(16)
        self.retries, self.report = 0, {}

    def post(self, path, **body):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            try:
                self.connection.request("POST", f"/s/{path}/", json.dumps({"token": self.token, **body}))
                response = self.connection.getresponse()
                text = response.read()
                if response.status == 200:
                    self.report = json.loads(text)
                    return self.report
                assert response.status >= 500, text
            except (OSError, HTTPException):
                self.connection.close()
            self.retries += 1
            time.sleep(0.1)
        raise TimeoutError(f"Nothing was saved for {PATIENCE} s.")

    def start(self):
        report = self.post(f"{self.slug}/start", consent=True, adult=True, version=self.version, language="en")
        self.script = report["script"]

    def answer(self, answers):
        self.post("save", screens=[{"position": self.report["position"], "answers": answers, "ms": 3000}])

    @property
    def form(self):
        return self.script["forms"][self.script["steps"][self.report["position"]]["form"]]

    @property
    def finished(self):
        return "ending" in self.report


@dataclass
class Crowd:
    people: list = field(default_factory=list)
    acknowledged: list = field(default_factory=list)

    def wait_for_more(self):
        goal = len(self.acknowledged) + 25
        wait_for(lambda: len(self.acknowledged) > goal, what="answers to be saved again")


@contextmanager
def answering(site):
    """Publishes a study, which eight people at a time answer throughout."""
    slug, version = site.python(PUBLISH.format(screens=SCREENS)).split()
    crowd, stop = Crowd(), threading.Event()

    def take_part():
        while not stop.is_set() and len(crowd.people) < 2000:
            crowd.people.append(person := Person(site.port, slug, int(version)))
            person.start()
            for screen in range(SCREENS):
                person.answer([text := f"{person.token[:6]} on screen {screen}"])
                crowd.acknowledged.append([person.token, text])
                time.sleep(0.02)
            assert person.finished

    with ThreadPoolExecutor(8) as pool:
        running = [pool.submit(take_part) for _ in range(8)]
        try:
            crowd.wait_for_more()
            yield crowd
        finally:
            stop.set()
    for each in running:
        each.result()


def begin_upload(site, path):
    """A connection on which the first bytes of a large file have been sent."""
    sender = socket.create_connection(("127.0.0.1", site.port))
    sender.sendall(
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {site.token}\r\n"
        "Content-Type: multipart/form-data; boundary=x\r\nContent-Length: 20000000\r\n\r\n"
        '--x\r\nContent-Disposition: form-data; name="files"; filename="slow.png"\r\n\r\n'.encode()
    )
    return sender

"""Participants who speak to a real server as the questionnaire's script does: they send again until it is saved."""

import json
import secrets
import time
from http.client import HTTPConnection, HTTPException

PATIENCE = 180  # seconds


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

"""A real `brushstroke serve` in a folder of its own, for tests and benchmarks."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil

ROOT = Path(__file__).resolve().parent.parent
PASSWORD = "a long test password"
OF_THE_TEST_RUN = ("DATABASE_URL", "CELERY_BROKER_URL", "DJANGO_ALLOW_ASYNC_UNSAFE")
BRUSHSTROKE = [sys.executable, "-P", "-m", "brushstroke"]


def wait_for(condition, seconds=120, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}."
        time.sleep(0.1)
    return value


def _raise_for_error(response):
    assert not response.is_error, f"{response.status_code} from {response.url}: {response.read()[:500]}"


class Site:
    """`with Site(folder) as site:` serves at `site.url`. Keywords are environment variables."""

    def __init__(self, folder, *arguments, command="serve", **environment):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log_path = self.folder / "serve.log"
        self.arguments = [command, *arguments]
        inherited = {name: value for name, value in os.environ.items() if name not in OF_THE_TEST_RUN}
        self.environment = {
            **inherited,
            "BRUSHSTROKE_DATA": str(self.folder / "data"),
            "BROWSER": "true",
            **environment,
        }
        self.port = 0

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()

    def start(self):
        """Keeps its port when started again."""
        with self.log_path.open("w") as log:
            command = [*BRUSHSTROKE, *self.arguments, "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        try:
            self.url = wait_for(self._announced_url, what="the site to start")
        except BaseException:
            self.process.kill()
            raise
        self.port = self.port or int(self.url.rpartition(":")[2])
        return self

    def _announced_url(self):
        assert self.process.poll() is None, self.log
        found = re.search(r"ready at (https?://[^/\s]+)", self.log)
        return found and found[1]

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(60)

    @property
    def log(self):
        return self.log_path.read_text()

    @property
    def link(self):
        """The one-time link that it printed."""
        return re.search(r"http://\S+/members/link/\S+", self.log)[0]

    def child(self, word):
        """The supervised process with this word in its command: "brushstroke.web", or a queue's name."""

        def find():
            children = psutil.Process(self.process.pid).children()
            return next((c for c in children if c.status() != "zombie" and word in c.cmdline()), None)

        return wait_for(find, what=f"the {word} process")

    def command(self, *arguments, check=True):
        """Runs a `brushstroke` command on this site's data."""
        done = subprocess.run(
            [*BRUSHSTROKE, *map(str, arguments)], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr
        return done

    def python(self, code):
        """Runs code in a Django shell on this site's data, and returns what it printed."""
        return self.command("shell", "--no-imports", "-c", code).stdout.strip()

    @property
    def api(self):
        """A client for /api/v1 as the admin. An error status raises."""
        headers, hooks = {"Authorization": f"Bearer {self.token}"}, {"response": [_raise_for_error]}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, event_hooks=hooks, timeout=120)

    def create_admin(self):
        """Makes the admin whom `sign_in` signs in, and returns an API token of theirs."""
        self.token = self.python(
            "from lab.members.models import Member; from lab.members.tokens import create_token\n"
            f"member = Member(username='admin', is_admin=True); member.set_password({PASSWORD!r}); member.save()\n"
            "print(create_token(member, 'tests'))"
        )
        return self.token

import os
import sys
import threading
import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from lab.commands import LabCommand
from lab.errors import InputError
from lab.members.links import make_link
from lab.members.models import Link, Member
from survey.models import Study


class Command(LabCommand):
    help = "Run the site with a sample study, in a data folder of its own."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument("--no-browser", action="store_true", help="print the link without opening it")

    def run(self, **options: Any) -> None:
        from brushstroke.demo import fill_demo
        from brushstroke.supervisor import Supervisor

        if not settings.IS_DEMO:
            raise InputError("Start the demo as `brushstroke demo`, which keeps it apart from your own site.")
        supervisor = Supervisor("127.0.0.1", options["port"], with_workers=True)
        guest = fill_demo()
        supervisor.run(on_ready=lambda: self.greet(supervisor.url, guest, open_browser=not options["no_browser"]))

    def greet(self, url: str, guest: Member, *, open_browser: bool) -> None:
        entrance = url + make_link(Link.Purpose.SIGN_IN, member=guest)
        lines = [f"The demo is ready at {url}/", f"Sign in with this link, which works once: {entrance}"]
        if study := Study.objects.filter(owner=guest).order_by("pk").first():
            lines.append(f"Take the questionnaire yourself: {url}{reverse('survey:study', args=[study.slug])}")
        lines.append(f"Its data is in {settings.DATA_DIR}. Press Ctrl-C to stop.")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
        if open_browser and _has_desktop():
            threading.Thread(target=webbrowser.open, args=[entrance], daemon=True).start()


def _has_desktop() -> bool:
    """Without one, Python would start a text browser in the terminal that shows the links."""
    return sys.platform != "linux" or any(name in os.environ for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))

from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings

from lab.commands import LabCommand
from lab.members.links import first_admin_link


class Command(LabCommand):
    help = "Run the site and its workers."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens the site to your network")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument("--no-workers", action="store_true", help="leave jobs to `brushstroke worker` elsewhere")

    def run(self, **options: Any) -> None:
        from brushstroke.supervisor import Supervisor

        supervisor = Supervisor(options["host"], options["port"], with_workers=not options["no_workers"])
        supervisor.run(on_ready=partial(self.greet, supervisor.url))

    def greet(self, url: str) -> None:
        lines = [f"Brushstroke is ready at {url}/", f"Its data is in {settings.DATA_DIR}. Press Ctrl-C to stop."]
        if path := first_admin_link():
            lines.append(f"Create the first admin with this link, which works once: {url}{path}")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()

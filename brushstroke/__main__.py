"""The `brushstroke` command."""

import io
import os
import sys

from brushstroke.folders import enter_demo_environment


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Reports have arrows and Greek, which many locales lack.
    os.environ["DJANGO_SETTINGS_MODULE"] = "brushstroke.settings"
    if sys.argv[1:2] == ["demo"]:
        # Settings are read once, so the demo's own folder has to be chosen before Django starts.
        enter_demo_environment()

    from brushstroke.command_line import CommandLine

    CommandLine(["brushstroke", *sys.argv[1:]]).execute()


if __name__ == "__main__":
    main()

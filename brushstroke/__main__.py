"""The `brushstroke` command."""

import os
import sys

from brushstroke.folders import enter_demo_environment


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "brushstroke.settings"
    if sys.argv[1:2] == ["demo"]:
        # Settings are read once, so the demo's own folder has to be chosen before Django starts.
        enter_demo_environment()

    from brushstroke.command_line import CommandLine

    CommandLine(["brushstroke", *sys.argv[1:]]).execute()


if __name__ == "__main__":
    main()

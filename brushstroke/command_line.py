"""Django's command runner, with Brushstroke's own commands in its help."""

import sys
from importlib.metadata import version

from django.core.management import ManagementUtility, get_commands, load_command_class

PUBLIC_COMMANDS = (
    "serve", "demo", "worker", "add_pictures", "train", "translate", "scene", "analyze", "import_responses", "fuzzy",
    "classify", "backup", "restore", "export_cyclegan", "sign_in_link",
)  # fmt: skip


class CommandLine(ManagementUtility):
    def execute(self) -> None:
        if self.argv[1:] in (["--version"], ["version"]):
            sys.stdout.write(version("brushstroke") + "\n")
        else:
            super().execute()

    def main_help_text(self, commands_only: bool = False) -> str:
        if commands_only:
            return super().main_help_text(commands_only)
        apps = get_commands()
        lines = [f"  {name:<18}{load_command_class(apps[name], name).help}" for name in PUBLIC_COMMANDS]
        closing = "`brushstroke COMMAND --help` explains one. `brushstroke help --commands` lists Django's as well."
        return "\n".join(["usage: brushstroke COMMAND [OPTIONS]", "", *lines, "", closing])

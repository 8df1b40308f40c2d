"""What every `brushstroke` command has in common."""

import json
import os
import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandError, CommandParser

from lab.errors import InputError

DJANGO_OPTIONS = {"version", "verbosity", "settings", "pythonpath", "no_color", "force_color", "skip_checks"}


class Failure(InputError):
    """Ends a command with an error, although it has a report that `--json` still prints."""

    def __init__(self, message: str, *, report: Any) -> None:
        super().__init__(message)
        self.report = report


class LabCommand(BaseCommand):
    """Subclasses define `add_arguments`, `run` and, for a readable result, `describe`.

    `run` returns the JSON document, or None. Progress goes to `self.stderr` (or through tqdm).
    """

    requires_system_checks = ()
    #: Whether to make and migrate the site's database first.
    needs_database = False
    #: Whether the command takes `--json`.
    has_json = False

    def run(self, **options: Any) -> Any:
        raise NotImplementedError

    def describe(self, report: Any) -> str:
        """The report for a person to read."""
        return ""

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        if self.has_json:
            parser.add_argument("--json", action="store_true", help="print the result as one JSON document")
        for action in parser._actions:
            if action.dest in DJANGO_OPTIONS:
                action.help = SUPPRESS
        if parser.called_from_command_line:
            parser.error = lambda message: _refuse_usage(parser, message)  # type: ignore[method-assign]
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)

    def handle(self, *args: Any, **options: Any) -> None:
        self.stderr.style_func = None
        as_json = options.get("json", False)
        with _one_line_errors(), redirect_stdout(sys.stderr) if as_json else nullcontext():
            if self.needs_database:
                from lab.database import prepare_database

                prepare_database()
            try:
                report = self.run(**options)
            except Failure as failure:
                if as_json:
                    self.stdout.write(json.dumps(failure.report))
                raise
        if as_json:
            self.stdout.write(json.dumps(report, allow_nan=False))
        elif text := self.describe(report):
            self.stdout.write(text)


def _refuse_usage(parser: ArgumentParser, message: str) -> NoReturn:
    parser.exit(2, f"{parser.prog}: {message} (see --help)\n")


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise CommandError(" ".join(str(error).split())) from error
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CommandError(f"{error.filename}: {error.strerror}." if error.filename else str(error)) from error

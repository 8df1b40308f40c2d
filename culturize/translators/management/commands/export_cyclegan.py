from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from lab.commands import LabCommand


class Command(LabCommand):
    help = "Write a classic translator's generators for the CycleGAN authors' code"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model", metavar="MODEL", type=Path)
        parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="gets latest_net_G_A.pth and G_B")

    def run(self, **options: Any) -> list[Path]:
        from culturize.engine.translator import Translator

        files = {
            options["out"] / name: data for name, data in Translator.load(options["model"]).to_checkpoints().items()
        }
        options["out"].mkdir(parents=True, exist_ok=True)
        for path, data in files.items():
            path.write_bytes(data)
        return list(files)

    def describe(self, report: list[Path]) -> str:
        return "\n".join(map(str, report))

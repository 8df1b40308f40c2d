from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tqdm import tqdm

from culturize.engine.sources import pictures_in
from lab.commands import LabCommand
from lab.errors import InputError
from lab.pictures.decoding import decode


class Command(LabCommand):
    help = "Translate pictures with a trained translator"
    has_json = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("model", metavar="MODEL", help="a file from `train`, a CycleGAN .pth generator, or the word starter")
        add("paths", metavar="PATH", nargs="+", type=Path, help="pictures, or folders of them")
        add("--out", metavar="DIR", type=Path, required=True, help="gets <stem>.png for each, at the source's size")
        add("--reverse", action="store_true", help="from B to A")
        add("--variant", metavar="N", type=int, default=0, help="for quick: another number borrows other ornament")

    def run(self, **options: Any) -> dict[str, Any]:
        targets = _plan(options["paths"], options["out"])
        from culturize.engine.translator import Translator

        translator = Translator.load(options["model"])
        translator.painter(options["reverse"])
        options["out"].mkdir(parents=True, exist_ok=True)
        written, refused = [], []
        for target, source in tqdm(targets.items(), desc="Translating", unit=" pictures", disable=len(targets) < 2):
            try:
                image = decode(source)
            except InputError as error:
                refused.append(str(error))
                continue
            result = translator.translate(image, reverse=options["reverse"], variant=options["variant"])
            result.save(target, compress_level=1)
            written.append({"source": str(source), "file": str(target), "ornament_after": result.info["credit"]})
        if refused:
            others = f" {len(refused) - 1} more could not be read." if refused[1:] else ""
            raise InputError(f"{refused[0]}{others} {len(written)} of {len(targets)} pictures were translated.")
        return {"written": written}

    def describe(self, report: dict[str, Any]) -> str:
        return "\n".join(picture["file"] for picture in report["written"])


def _plan(paths: list[Path], out: Path) -> dict[Path, Path]:
    """Each file to write, and its source. Nothing is written if a result would replace a source or another result."""
    sources = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        # Earlier results are no sources, where `out` lies inside a folder.
        inner = path.resolve() in out.resolve().parents
        found = pictures_in(path) if path.is_dir() else [path]
        sources += [file for file in found if not (inner and out.resolve() in file.resolve().parents)]
    if not sources:
        raise InputError(f"There are no pictures in {paths[0]}.")
    by_stem: dict[str, Path] = {}
    for source in sources:
        if (other := by_stem.setdefault(source.stem.casefold(), source)).resolve() != source.resolve():
            raise InputError(f"{other} and {source} would both be written as {source.stem}.png. Rename one of them.")
        if (target := out / f"{source.stem}.png").exists() and target.samefile(source):
            raise InputError(f"{source} would be overwritten by its translation. Choose another folder for --out.")
    return {out / f"{source.stem}.png": source for source in by_stem.values()}

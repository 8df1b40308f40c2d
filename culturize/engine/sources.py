"""Pictures offered for training, and how folders are read as such. It needs no torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL import Image

from culturize.engine.card import Role
from lab.errors import InputError
from lab.pictures.decoding import SUFFIXES, decode
from lab.pictures.sources import is_clutter

CREDIT_COLUMNS = ("title", "caption", "author", "licence")


@dataclass(frozen=True)
class Source:
    name: str  # unique in its set
    open: Callable[[int], Image.Image]  # at no more than so many pixels a side
    object_key: str = ""  # shared by views of one object
    role: Role | None = None  # where the user has made the split
    credit: str = ""


def pictures_in(folder: Path) -> list[Path]:
    """At any depth, leaving out what operating systems and archivers leave behind."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES and path.is_file() and not is_clutter(path.relative_to(folder).as_posix())
    )


def read_set(folder: Path, extras: Sequence[Path] = (), encoding: str | None = None) -> list[Source]:
    """A folder named trainA or trainB keeps the authors' split: the testA or testB beside it is what is held out."""
    parts: list[tuple[Path, Role | None]] = [(folder, None)]
    tests = folder.with_name(folder.name.replace("train", "test")) if folder.name in ("trainA", "trainB") else None
    if tests and tests.is_dir():
        parts.append((tests, "held out"))
    parts += [(extra, "train") for extra in extras]
    return [source for part, role in parts for source in _read_folder(part.resolve(), role, encoding)]


def _read_folder(folder: Path, role: Role | None, encoding: str | None) -> list[Source]:
    paths = pictures_in(folder)
    facts = _read_manifest(folder, encoding)
    sources = []
    for path in paths:
        object_key, credit = facts.get(path.name.casefold(), ("", ""))
        name = path.relative_to(folder.parent).as_posix()
        sources.append(Source(name, partial(_open, path), object_key, role, credit))
    return sources


def _open(path: Path, max_side: int) -> Image.Image:
    return decode(path, max_side=max_side)


def _read_manifest(folder: Path, encoding: str | None) -> dict[str, tuple[str, str]]:
    """Each file's object and credit, from `manifest.csv` in the folder or a table named after it, beside it."""
    path = next((p for p in (folder / "manifest.csv", folder.parent / f"{folder.name}.csv") if p.is_file()), None)
    if path is None:
        return {}
    from lab.tables import read_table

    table = read_table(path, encoding=encoding, expect=["file", "object"])
    files = table.column("file", "filename", "name").texts()
    objects = column.without_markers().texts() if (column := table.find("object")) is not None else [""] * len(table)
    credits = [column.without_markers().texts() for name in CREDIT_COLUMNS if (column := table.find(name)) is not None]
    return {
        file.replace("\\", "/").rpartition("/")[2].casefold(): (key.casefold(), ", ".join(filter(None, credit)))
        for file, key, *credit in zip(files, objects, *credits, strict=True)
    }

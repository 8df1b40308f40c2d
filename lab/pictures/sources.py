"""Lists the files in what a user hands over: files, folders and ZIPs. It needs no Django."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NoReturn

from lab.errors import InputError
from lab.pictures.decoding import MAX_BYTES, check_bytes

MAX_ZIP_FILES = 50_000
#: A ZIP may unpack to this many times its size, and always to `ZIP_ALLOWANCE` bytes.
MAX_ZIP_EXPANSION = 100
ZIP_ALLOWANCE = 250 * 1024**2
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Incoming:
    #: With the folders below the one that was handed over, so that a manifest can tell a/1.jpg from b/1.jpg.
    name: str
    #: Raises InputError if the file is refused.
    read: Callable[[], bytes]


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_clutter(name: str) -> bool:
    """What operating systems leave in folders unseen."""
    parts = PurePosixPath(name).parts
    return any(part.lower() in CLUTTER or (part.startswith(".") and part != "..") for part in parts)


def files_at(paths: Iterable[Path], opened: ExitStack) -> Iterator[Incoming]:
    """ZIPs stay open until `opened` closes."""
    for path in paths:
        for name, file in _below(path) if path.is_dir() else [(path.name, path)]:
            if is_zip(name) and file.is_file() and os.access(file, os.R_OK):
                yield from files_in_zip(name, opened.enter_context(file.open("rb")))
            else:
                yield Incoming(_printable(name), partial(_read_file, _printable(name), file))


def files_in_zip(name: str, file: IO[bytes]) -> Iterator[Incoming]:
    allowed = max(ZIP_ALLOWANCE, MAX_ZIP_EXPANSION * file.seek(0, os.SEEK_END))
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        yield _refused(name, "is not a ZIP, or is cut short. Make or download it again.")
        return
    entries = [entry for entry in archive.infolist() if not entry.is_dir() and not is_clutter(entry.filename)]
    if not entries:
        yield _refused(name, "has no files in it.")
    if len(entries) > MAX_ZIP_FILES:
        yield _refused(name, f"holds more than {MAX_ZIP_FILES:,} files. Split it.")
        return
    for entry in entries:
        inner = _printable(entry.filename.replace("\\", "/"))
        if is_zip(inner):
            yield _refused(inner, f"is a ZIP inside {name}. Add it by itself.")
        elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods with no limit on memory.
            yield _refused(inner, "is packed with an unusual method. Make the ZIP again with ordinary compression.")
        elif allowed < entry.file_size <= MAX_BYTES:
            yield _refused(inner, f"would unpack {name} to over {MAX_ZIP_EXPANSION} times its size. Add it by itself.")
        else:
            allowed -= entry.file_size if entry.file_size <= MAX_BYTES else 0
            yield Incoming(inner, partial(_read_entry, inner, archive, entry))


def _below(folder: Path) -> list[tuple[str, Path]]:
    named = ((file.relative_to(folder).as_posix(), file) for file in sorted(folder.rglob("*")) if not file.is_dir())
    return [(name, file) for name, file in named if not is_clutter(name)]


def _read_file(name: str, path: Path) -> bytes:
    try:
        check_bytes(name, path.stat().st_size)
        if not path.is_file():
            raise InputError(f"{name} is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error


def _read_entry(name: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    check_bytes(name, entry.file_size)
    try:
        with archive.open(entry) as file:
            # With a size, so that an entry which lies about its own is not unpacked any further.
            return file.read(entry.file_size)
    except RuntimeError as error:
        raise InputError(f"{name} is locked with a password. Unpack the ZIP first.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
        raise InputError(f"{name} is damaged in its ZIP. Make or download the ZIP again.") from error


def _refused(name: str, reason: str) -> Incoming:
    def refuse() -> NoReturn:
        raise InputError(f"{name} {reason}")

    return Incoming(name, refuse)


def _printable(name: str) -> str:
    """A file name may hold bytes that are no text, and that no database stores."""
    return name.encode(errors="replace").decode()

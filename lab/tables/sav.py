"""SPSS files of any length in constant memory.

ReadStat writes only whole tables. So it writes each part as a file, and the rows of those are joined under the first
one's dictionary.
"""

import pickle
import struct
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

Part = Mapping[str, NDArray[Any]]  # Some rows, by column: strings, or floats with NaN for the missing.

CELLS_AT_ONCE = 500_000
_CASE_SIZE, _CASES = 68, 80  # In the header: how many 8-byte cells a row has, and how many rows there are.


def sav_chunks(is_text: Mapping[str, bool], parts: Iterable[Part], **dictionary: Any) -> Iterator[bytes]:
    """`is_text` has the columns in order. `dictionary` is for `pyreadstat.write_sav`: labels, formats and the like."""
    import pandas as pd
    import pyreadstat

    with tempfile.TemporaryFile() as spool, tempfile.TemporaryDirectory() as folder:
        # The dictionary comes first and needs the number of rows and each text's width, so the rows wait on disk.
        widths, heights = {name: 1 for name, text in is_text.items() if text}, []
        for part in parts:
            pickle.dump(part, spool)
            heights.append(len(next(iter(part.values()))))
            widths = {name: max(width, *(len(cell.encode()) for cell in part[name])) for name, width in widths.items()}
        # A last, blank row in each file sets the widths, and is cut off with the mark that ends a file.
        blank = {
            name: np.array([" " * widths[name]], object) if name in widths else np.array([np.nan]) for name in is_text
        }
        path = Path(folder) / "part.sav"
        for number, group in enumerate(_groups(spool, heights, max(1, CELLS_AT_ONCE // len(is_text)))):
            frame = pd.DataFrame({name: np.concatenate([part[name] for part in (*group, blank)]) for name in is_text})
            pyreadstat.write_sav(frame, path, row_compress=True, **dictionary)
            head, _, rows = path.read_bytes().partition(_dictionary_end(len(frame)))
            if number == 0:
                yield (
                    head[:_CASES] + struct.pack("=i", sum(heights)) + head[_CASES + 4 :] + _dictionary_end(sum(heights))
                )
            # Compressed, the blank row is one byte a cell, and then come the mark and padding.
            yield rows.rstrip(b"\0")[: -1 - struct.unpack_from("=i", head, _CASE_SIZE)[0]]


def _groups(spool: IO[bytes], heights: list[int], size: int) -> Iterator[list[Part]]:
    """The spooled parts, about `size` rows at a time. The last group may be empty."""
    spool.seek(0)
    group, rows = [], 0
    for height in heights:
        group.append(pickle.load(spool))
        if (rows := rows + height) >= size:
            yield group
            group, rows = [], 0
    yield group


def _dictionary_end(cases: int) -> bytes:
    """The record that repeats the number of rows, and the one that closes the dictionary."""
    return struct.pack("=4i2q2i", 7, 16, 8, 2, 1, cases, 999, 0)

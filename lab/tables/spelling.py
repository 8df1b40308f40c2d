"""Which differences between two cells mean nothing."""

import re
import unicodedata

# What people, R, SPSS and spreadsheets write for "no value", as `fold` leaves it.
MISSING = frozenset({"", "na", "n/a", "n.a", "nan", "null", "<na>", "#n/a", "#null!", "-", "–", "—"})

# Text that a spreadsheet would run is written behind an apostrophe. So is such text that has apostrophes already,
# which lets the reader take exactly one away.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")

_INVISIBLE = str.maketrans({"\0": None, "\ufeff": None, "\u200b": None, "\xa0": " ", "\u202f": " "})


def clean(cell: str) -> str:
    """A cell's text without stray spaces, invisible characters or the apostrophe that guards a formula."""
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE)).replace("\r\n", "\n")
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


def fold(text: str) -> str:
    """The key under which names and labels match, whatever their case, width, spacing or final full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def quoted(text: str, length: int = 60) -> str:
    """A user's text as a message shows it: in quotes, on one line, and short."""
    if len(text) > length:  # The rows of a grid differ only at the end of their titles.
        text = f"{text[: length // 2]}…{text[-length // 2 :]}"
    return '"' + "".join(char if char.isprintable() else " " for char in text) + '"'

"""What a column's title says about the picture that it asks about."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lab.tables import fold
from lab.tables.table import name_key
from survey.exchange.sources import Field

_GRID = re.compile(r"(.*\S)\s*[\[［](.+)[\]］]", re.DOTALL)
_DUAL = re.compile(r"([^\[]*[^\s\[])\s*\[(.+)\]\[([^\[\]]+)\]", re.DOTALL)  # LimeSurvey's two scales a row.
_SUFFIX = re.compile(r"\.(jpe?g|png|webp|gif|tiff?|avif|heic|bmp)$", re.IGNORECASE)
_NUMBERED = re.compile(
    r"\b(picture|image|img|photo|stimulus|immagine|foto|bild|imagen|pair|coppia|paar)[ _#]*\d+\b"
    r"|[\w-]+\.(jpe?g|png|webp)\b|画像 ?\d+",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]+")
_EDGES = " \t\n-–—_.:,[]()"


@dataclass(frozen=True)
class KnownPicture:
    """A picture of the library or of a study."""

    name: str
    sha256: str | None = None
    object_class: str = ""
    group: str = ""


Library = Mapping[str, KnownPicture]  # By `picture_key`.


@dataclass(frozen=True)
class Topic:
    question: str
    picture: str = ""
    stem: str = ""  # Of a grid, whose rows share a scale.
    repeat: tuple[int, int] | None = None  # For a title that repeats: which run of such titles, and which time.


def picture_key(name: str) -> str:
    return " ".join(_WORD.findall(fold(_SUFFIX.sub("", name.strip()))))


def split_grid(title: str) -> tuple[str, str]:
    """`Title [Row]` as its two parts; any other title with an empty row."""
    if dual := _DUAL.fullmatch(title):
        return f"{dual[1]} ({dual[3]})", dual[2].strip()
    grid = _GRID.fullmatch(title)
    return (grid[1], grid[2].strip()) if grid else (title, "")


def read_topics(fields: Sequence[Field], library: Library) -> list[Topic]:
    crossed = _crossed([field.title for field in fields])
    repeats = _repeats([fold(field.title) for field in fields])
    stems = Counter(filter(None, (_matrix_row(title)[0] for title in {field.title for field in fields})))
    topics = []
    for field, repeat in zip(fields, repeats, strict=True):
        title = field.title or f"Untitled column {field.cells.position + 1}"
        stem, row = split_grid(title)
        if not row and field.tag and stems[_matrix_row(title)[0]] > 1:
            stem, row = _matrix_row(title)
        if row and picture_key(row) in library:
            topics.append(Topic(stem, row))
        elif span := _find_picture(title, library):
            question = f"{title[: span[0]].rstrip(_EDGES)} {_after(title, span[1]).strip(_EDGES)}".strip()
            topics.append(Topic(question or "Rating", title[span[0] : span[1]]))
        elif field.tag and (span := _find_picture(field.tag, library)):
            topics.append(Topic(title, field.tag[span[0] : span[1]]))
        elif title in crossed:
            topics.append(Topic(*crossed[title]))
        else:
            topics.append(Topic(title, stem=stem if row else "", repeat=repeat))
    return topics


def _matrix_row(title: str) -> tuple[str, str]:
    """Qualtrics writes `Stem - Row`, and once wrote `Stem-Row`."""
    stem, _, row = title.rpartition(" - " if " - " in title else "-")
    return stem.strip(), row.strip()


def _after(title: str, end: int) -> str:
    return re.sub(r"^\.(jpe?g|png|webp)\b", "", title[end:], flags=re.IGNORECASE)


def _find_picture(title: str, library: Library) -> tuple[int, int] | None:
    words = list(_WORD.finditer(title))[:200] if library else []
    for length in range(min(8, len(words)), 0, -1):
        for start in range(len(words) - length + 1):
            span = words[start].start(), words[start + length - 1].end()
            key = picture_key(title[span[0] : span[1]])
            # A picture called "vase" or "2" is not meant by every title with that word in it.
            if key in library and (length > 1 or (re.search(r"\d", key) and not key.isdigit())):
                return span
    numbered = _NUMBERED.search(title)
    return numbered.span() if numbered else None


def _crossed(titles: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Titles such as `like_vase_E`, where a few questions are each joined to the same many pictures."""
    joined = [title for title in titles if re.fullmatch(r"[\w.-]+", title)]
    for pattern in (r"(?P<question>[^_.]+)[_.](?P<picture>.+)", r"(?P<picture>.+)[_.](?P<question>[^_.]+)"):
        parts = {title: (m["question"], m["picture"]) for title in joined if (m := re.fullmatch(pattern, title))}
        asked = Counter(name_key(picture) for _, picture in set(parts.values()))
        found = {t: part for t, part in parts.items() if asked[name_key(part[1])] > 1 and not part[1].isdigit()}
        questions, pictures = ({part[side] for part in found.values()} for side in (0, 1))
        if len(questions) < len(pictures) and len(found) == len(questions) * len(pictures):
            return found
    return {}


def _repeats(titles: Sequence[str]) -> list[tuple[int, int] | None]:
    """Forms ask the same questions under each picture. Titles that repeat in step belong to the same pictures."""
    places = defaultdict(list)
    for place, title in enumerate(titles):
        if title:
            places[title].append(place)
    repeats: list[tuple[int, int] | None] = [None] * len(titles)
    run, end, length = 0, -1, 0
    for found in places.values():
        if len(found) > 1:
            run += found[0] > end or len(found) != length
            end, length = found[-1], len(found)
            for time, place in enumerate(found):
                repeats[place] = (run, time)
    return repeats

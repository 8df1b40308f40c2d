"""The paper's two age strata, from ages or from bands as any questionnaire words them. No Django here."""

import re

PAPER_AGE = 30
_BELOW = re.compile(r"^(<|under|less|below|younger|meno|sotto|unter|moins)|未満$")
_UP_TO = re.compile(
    r"^(≤|<=|up to|fino|bis)|\b(or|and|o|oder|und|ou|et) (under|less|below|younger|meno|jünger|moins)|以下$"
)
_OPEN_ENDED = re.compile(r"[+>≥]|plus|over|above|older|more|più|oltre|über|älter|以上")


def is_upper_limit(band: str) -> bool:
    return bool(_BELOW.search(band.casefold()) or _UP_TO.search(band.casefold()))


def is_under_30(band: str) -> bool | None:
    """Of "24", "<20", "20-29", "70 or over" and the like. None if it is not clearly on one side, as "25-34" is."""
    ends = [float(number) for number in re.findall(r"\d+(?:\.\d+)?", band)]
    if not ends:
        return None
    if is_upper_limit(band):
        return True if ends[-1] < PAPER_AGE or (ends[-1] == PAPER_AGE and not _UP_TO.search(band.casefold())) else None
    if ends[0] >= PAPER_AGE:
        return False
    return True if ends[-1] < PAPER_AGE and not _OPEN_ENDED.search(band.casefold()) else None

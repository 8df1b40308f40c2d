"""Dates and times as survey tools and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache

from lab.tables.numbers import UnreadableError
from lab.tables.spelling import MISSING, fold

_DATE = re.compile(r"(\d{1,4})(?:[-/.年년 ] ?| de )(\d{1,2}|[^\W\d]+)(?:[-/.月월 ] ?| de )(\d{1,4})[日일.]?(?!\d)")
_MONTH_FIRST = re.compile(r"([^\W\d]+)\.? (\d{1,2}),? (\d{4})")
_TIME = re.compile(r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?")
_OFFSET = re.compile(r"([+-])(\d{1,2}):?(\d\d)?$")
_MORNING = re.compile(r"(?<![a-z])a\.? ?m(?![a-z])|vorm|午前|上午|오전|ص|π\.μ|öö|\bsa\b")
_AFTERNOON = re.compile(r"(?<![a-z])p\.? ?m(?![a-z])|nachm|午後|下午|오후|م|μ\.μ|ös|\bch\b")
_SERIAL = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")  # Days since the spreadsheets' epoch: the years 1954 to 2091.
_EPOCH = datetime(1899, 12, 30)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        fold(name): number
        for language in ("pt", "nl", "es", "fr", "de", "it", "en")
        for names in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language))
        for number, name in names.items()
    }


def _time_of_day(text: str) -> timedelta:
    """The time since midnight; in UTC where the text gives an offset. A zone's name is not trusted."""
    match = _TIME.search(text)
    if not match:
        if text.strip():
            raise ValueError(text)
        return timedelta()
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if hour > 23 or minute > 59 or second > 59:
        raise ValueError(text)
    if _AFTERNOON.search(text):
        hour = hour % 12 + 12
    elif _MORNING.search(text):
        hour %= 12
    time = timedelta(hours=hour, minutes=minute, seconds=second + float(f"0.{match[4] or 0}"))
    if offset := _OFFSET.search(text, match.end()):
        time -= int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    return time


def _moment(year: str, month: str, day: str, rest: str) -> datetime | None:
    try:
        number = int(month) if month.isdigit() else _months()[month]
        century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
        return datetime(century + int(year), number, int(day)) + _time_of_day(rest) if len(year) in (2, 4) else None
    except (ValueError, KeyError, OverflowError):
        return None


def readings(cell: str) -> dict[bool, datetime]:
    """What a cell means if the day comes first (True) and if the month does (False). Empty if it is no date."""
    text = unicodedata.normalize("NFKC", cell).casefold().replace("\u200f", "")
    day_first = month_first = None
    if _SERIAL.fullmatch(text):
        day_first = month_first = _EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    elif match := _MONTH_FIRST.match(text):
        day_first = month_first = _moment(match[3], match[1], match[2], text[match.end() :])
    elif match := _DATE.match(text):
        (first, second, third), rest = match.groups(), text[match.end() :]
        if len(first) == 4:
            day_first = month_first = _moment(first, second, third, rest)
        else:
            day_first = _moment(third, second, first, rest)
            certain = not second.isdigit() or text[len(first)] == "."  # No locale writes month.day.year.
            month_first = day_first if certain else _moment(third, first, second, rest)
    return {order: moment for order, moment in ((True, day_first), (False, month_first)) if moment}


def parse_dates(cells: Sequence[str], *, day_first: bool | None) -> list[datetime | None]:
    """Read one column's distinct cells. Unless the order is given, a cell such as 25/06/2021 settles it for all."""
    options = [readings(cell) for cell in cells]
    if day_first is None:
        day_first = next((order for option in options if len(option) == 1 for order in option), None)
    moments: list[datetime | None] = []
    for index, (cell, option) in enumerate(zip(cells, options, strict=True)):
        if not option:
            if fold(cell) not in MISSING:
                raise UnreadableError(index, "is not a date. Write it like 2024-01-31 14:05")
            moments.append(None)
        elif day_first is None and option[True] != option[False]:
            raise UnreadableError(
                index,
                f"could mean {option[True]:%d %B} or {option[False]:%d %B}. "
                "Say which comes first, day or month, or write dates like 2024-01-31",
            )
        elif bool(day_first) not in option:
            first = "day" if day_first else "month"
            raise UnreadableError(index, f"does not have the {first} first. Write all dates in one way")
        else:
            moments.append(option[bool(day_first)])
    return moments

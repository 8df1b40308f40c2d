"""Recognises a country by its name, as tables and people spell it, or by its ISO 3166 code."""

import re
import unicodedata
from functools import cache, lru_cache

import pycountry
from babel import Locale

_OTHER_NAMES = {
    "BA": ["Bosnia"],
    "CD": ["DR Congo", "Democratic Republic of the Congo"],
    "CI": ["Ivory Coast"],
    "GB": ["Great Britain", "Britain", "UK"],
    "HK": ["Hong Kong"],
    "KR": ["Korea", "South Korea"],
    "MK": ["Macedonia", "Macedonia Republic"],
    "MM": ["Burma"],
    "MO": ["Macau"],
    "NL": ["Holland"],
    "PS": ["Palestine"],
    "SZ": ["Swaziland"],
    "TR": ["Turkey"],
}
_LANGUAGES = ("en", "de", "es", "fr", "it", "pt")


def _fold(name: str) -> str:
    """Ignores case, accents, punctuation, small words and word order: "Korea South" is "South Korea"."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    words = re.findall(r"\w+", letters.replace(".", ""))
    return " ".join(sorted("republic" if w == "rep" else w for w in words if w not in ("the", "of", "and")))


@cache
def _codes() -> dict[str, str]:
    return {code: country.alpha_2 for country in pycountry.countries for code in (country.alpha_2, country.alpha_3)}


@cache
def _names() -> dict[str, str]:
    names: dict[str, str] = {}
    for language in reversed(_LANGUAGES):  # Where two languages share a name, the earlier one wins.
        names |= {_fold(name): code for code, name in Locale(language).territories.items() if code in _codes()}
    for country in pycountry.countries:
        spellings = [getattr(country, field, country.name) for field in ("name", "official_name", "common_name")]
        names |= {_fold(name): country.alpha_2 for name in spellings + _OTHER_NAMES.get(country.alpha_2, [])}
    return names | {"usa": "US"}


def code_by_name(name: str) -> str | None:
    return _names().get(_fold(name))


@lru_cache(maxsize=4096)
def country_code(text: str) -> str | None:
    """The ISO alpha-2 code for a country's name or its alpha-2 or alpha-3 code."""
    return code_by_name(text) or _codes().get(text.strip().upper())


def place_key(text: str) -> str:
    """The same key for every spelling of a country. A region or an invented country is keyed by its name."""
    return country_code(text) or _fold(text)


def place_name(text: str) -> str:
    """A country's English name, or the text itself for any other place."""
    code = country_code(text)
    return str(Locale("en").territories[code]) if code else text

"""Countries as ISO 3166 codes. Records hold the numeric code, which outlives changes to the list."""

from functools import cache

import pycountry
from babel import Locale, UnknownLocaleError


@cache
def country_codes() -> dict[str, int]:
    """Alpha-2 to numeric. ISO has no code for Kosovo, so it takes the one that Unicode's locale data gives it."""
    return {country.alpha_2: int(country.numeric) for country in pycountry.countries} | {"XK": 983}


@cache
def country_names(language: str = "en") -> dict[str, str]:
    """Alpha-2 to the name in that language, or in English if the language is unknown."""
    try:
        names = Locale.parse(language, sep="-").territories
    except (UnknownLocaleError, ValueError):
        names = Locale("en").territories
    return {code: names.get(code, code) for code in country_codes()}

"""A country from its code, or from its name in the commoner languages."""

from functools import cache

from lab.tables import fold
from survey.countries import country_names


@cache
def _by_name() -> dict[str, str]:
    languages = ("ar", "ja", "pt", "es", "fr", "de", "it", "en")
    names = {fold(name): code for language in languages for code, name in country_names(language).items()}
    return names | {code.lower(): code for code in country_names()} | {"uk": "GB", "usa": "US"}


def country_of(cell: str) -> str | None:
    """The ISO alpha-2 code."""
    return _by_name().get(fold(cell))

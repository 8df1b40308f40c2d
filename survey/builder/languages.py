"""The languages that a study can be written in."""

from functools import cache

from babel import Locale, localedata

INTERFACE_LANGUAGES = ("en", "it", "de", "ja", "ar")  # Those in which buttons and notices are translated too.
SCRIPTS = ("zh_Hans", "zh_Hant", "sr_Latn", "pt_BR")


@cache
def language_names() -> dict[str, str]:
    """English names by code, in alphabetical order."""
    known = Locale("en").languages
    codes = [code for code in localedata.locale_identifiers() if "_" not in code] + list(SCRIPTS)
    names = {code.replace("_", "-"): known[code] for code in codes if code in known}
    return dict(sorted(names.items(), key=lambda pair: pair[1]))


def language_name(code: str) -> str:
    return language_names().get(code, code)

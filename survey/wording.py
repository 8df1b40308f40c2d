"""The words around a questionnaire, in the participant's language. All but the English are machine-made."""

import json
from functools import cache, lru_cache
from importlib.resources import files

from babel import Locale, UnknownLocaleError
from markdown_it import MarkdownIt

INTERFACE_LANGUAGES = ("en", "it", "de", "ja", "ar")

# Without raw HTML, so that text stays text, and without images, which would be requests to other sites.
_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable("image")


@cache
def _words(language: str) -> dict[str, str]:
    words: dict[str, str] = json.loads((files("survey") / "words" / f"{language}.json").read_bytes())
    return words


def interface_words(language: str) -> dict[str, str]:
    """In English where we have no translation."""
    base = language.partition("-")[0]
    return _words(base if base in INTERFACE_LANGUAGES else "en")


@lru_cache(maxsize=256)
def describe_language(language: str) -> tuple[str, str]:
    """Its own name for itself, and "ltr" or "rtl"."""
    try:
        locale = Locale.parse(language, sep="-")
    except (UnknownLocaleError, ValueError):
        return language, "ltr"
    name = locale.display_name or language
    return name[:1].upper() + name[1:], locale.text_direction


@lru_cache(maxsize=512)
def render_markdown(text: str) -> str:
    html: str = _markdown.render(text)
    return html.replace("<a href=", '<a target="_blank" rel="noopener noreferrer" href=')

"""Small drawn objects for tests of translators."""

from functools import cache

from culturize.translators.samples.catalogue import CLASS_NAMES
from culturize.translators.samples.objects import draw_object


@cache
def drawn_set(culture):
    """Four objects that are too unlike to be taken for views of one."""
    return [draw_object(name, culture, number, 200) for number, name in enumerate(CLASS_NAMES)]

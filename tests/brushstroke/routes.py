"""Every route of the site, with an address that reaches it."""

import re
from dataclasses import dataclass

from django.urls import URLResolver, get_resolver, resolve

from lab.members.access import Rule, rule_of

PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


@dataclass(frozen=True)
class Route:
    pattern: str
    path: str
    rule: Rule | None


def all_routes(**values):
    """A parameter that `values` does not name is 1, which in a new database is the first row of each kind."""
    routes = []
    for pattern, view in _walk(get_resolver().url_patterns, "/"):
        path = PARAMETER.sub(lambda found: str(values.get(found[1] or found[2], 1)), pattern)
        path = re.sub(r"[$^\\]", "", path)
        assert resolve(path).func is view, f"{path} does not reach {pattern}. Name a value for its parameter."
        routes.append(Route(pattern, path, rule_of(view)))
    return routes


def _walk(patterns, prefix):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from _walk(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern), each.callback

"""The bar at the top of members' pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

# Label, the namespaces whose pages belong under it (it opens the first one's index), and whether only admins see it.
SECTIONS = (
    ("Studies", ("studies", "results", "exchange"), False),
    ("Pictures", ("pictures", "collectors"), False),
    ("Translators", ("translators",), False),
    ("Rooms", ("scenes",), False),
    ("Distances", ("distances",), False),
    ("Classifiers", ("gaps",), False),
    ("Robots", ("robots",), True),
    ("Jobs", ("jobs",), False),
)


@dataclass(frozen=True)
class Section:
    label: str
    url: str
    current: bool


def navigation(request: HttpRequest) -> dict[str, Any]:
    # A callable, which templates call only if they show the bar.
    return {"site_sections": partial(_sections, request), "is_demo": settings.IS_DEMO}


def _sections(request: HttpRequest) -> Iterator[Section]:
    here = request.resolver_match.namespace if request.resolver_match else ""
    for label, namespaces, admins_only in SECTIONS:
        if not admins_only or getattr(request.user, "is_admin", False):
            yield Section(label, reverse(f"{namespaces[0]}:index"), here in namespaces)

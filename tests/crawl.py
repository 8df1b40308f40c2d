"""Reads a site as a member would: every route, and every kind of address that its pages lead to."""

import re
from collections import deque
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urljoin, urlsplit

from django.urls import resolve

from lab.members.access import Rule
from tests.brushstroke.routes import all_routes

LINKS = ("href", "src", "hx-get")


class Markup(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    @property
    def links(self):
        return [attributes[name] for _, attributes in self.elements for name in LINKS if attributes.get(name)]


def body_of(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def is_page(response):
    return response.get("Content-Type", "").startswith("text/html")


def _kind(address):
    """Addresses that differ only in a token, a section, a query's values or an id past the second are of one kind."""
    parts = urlsplit(address)
    match = resolve(parts.path)
    names = [value for key, value in match.kwargs.items() if key in ("name", "part", "form", "size", "kind")]
    number = min(int(found[1]), 2) if (found := re.search(r"/(\d+)/", parts.path)) else 0
    return match.route, *names, number, *sorted({key for key, _ in parse_qsl(parts.query)})


def crawl(client, *more):
    """Yields (address, response, body, whether a page linked to it)."""
    routes = [route for route in all_routes(form="json", size="view") if route.rule in (Rule.MEMBER, Rule.ADMIN)]
    guessed, linked, seen = deque(route.path for route in routes), deque(["/", *more]), set()
    while linked or guessed:
        is_linked = bool(linked)
        address = (linked or guessed).popleft()
        if (kind := _kind(address)) in seen:
            continue
        seen.add(kind)
        response = client.get(address)
        body = body_of(response)
        yield address, response, body, is_linked
        links = [response["Location"]] if "Location" in response else []
        links += Markup(body.decode()).links if is_page(response) and response.status_code == 200 else []
        for link in links:
            target = urlsplit(urljoin(address, link))
            if not (target.scheme or target.path.startswith("/static/")):
                linked.append(target._replace(fragment="").geturl())

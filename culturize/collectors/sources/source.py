"""What every collection has in common. Each method makes at most one request, so the caller sets the pace."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

from pydantic import BaseModel

from culturize.collectors.licences import Licence
from culturize.collectors.web import Busy, Refused, Reply, fetch, mirror

NOT_OPEN = "its licence does not allow changes and publication"
NO_PICTURE = "it has no picture"
#: What reading a record raises when a field is missing or of another type than documented.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError)
Cursor = dict[str, Any]


class Lead(BaseModel):
    """A record that may yield a picture. Without an `image_url` it has yet to be looked up."""

    id: str
    skip: str = ""  # Why it yields none.
    image_url: str = ""
    title: str = ""
    author: str = ""
    licence: str = ""
    licence_url: str = ""
    source_url: str = ""

    @classmethod
    def of(cls, id: Any, *, licence: Licence | None, image: Any, title: Any, author: Any, page: Any) -> Self:
        """From a service's raw values."""
        if not licence:
            return cls(id=plain(id), skip=NOT_OPEN)
        if not link(image, 4000):
            return cls(id=plain(id), skip=NO_PICTURE)
        return cls(
            id=plain(id, 100),
            image_url=link(image, 4000),
            title=plain(title),
            author=plain(author),
            licence=licence.name,
            licence_url=licence.url,
            source_url=link(page),
        )


class Page(NamedTuple):
    leads: list[Lead]
    next: Cursor | None


class Source(ABC):
    key: str
    name: str
    api: str
    #: Seconds to leave after a request to the API, and after a download.
    api_gap: float
    download_gap = 0.25
    needs_contact = False

    @abstractmethod
    def search(self, phrase: str, cursor: Cursor, contact: str) -> Page:
        """One page of results. The first page's cursor is empty."""

    def look_up(self, lead: Lead) -> Lead:
        """The full record, where a search gives only its id."""
        return lead

    def check(self, reply: Reply) -> bytes:
        """The body of a success, by this service's rules."""
        return reply.checked()

    def download(self, lead: Lead, contact: str) -> bytes:
        return self.check(fetch(lead.image_url, contact=contact))

    def ask(self, path: str, query: dict[str, Any] | None = None, contact: str = "") -> dict[str, Any]:
        base = f"{mirror()}/{self.key}" if mirror() else self.api
        body = self.check(fetch(f"{base}{path}?{urlencode(query or {})}".rstrip("?"), contact=contact))
        try:
            document = json.loads(body)
        except (ValueError, RecursionError):
            document = None
        if not isinstance(document, dict):
            raise Busy("its answer was not the JSON that it documents")
        return document


def read_each(records: Iterable[Any], read: Callable[[Any], Lead]) -> list[Lead]:
    """One odd record costs only itself."""
    if not isinstance(records, list):
        raise Refused("its answer is not laid out as it documents")
    leads = []
    for record in records:
        try:
            leads.append(read(record))
        except MISSHAPEN:
            leads.append(Lead(id="", skip="its record could not be read"))
    return leads


def plain(value: Any, limit: int = 500) -> str:
    """One line of printable text."""
    words = str(value).split() if isinstance(value, str | int) else []
    return "".join(filter(str.isprintable, " ".join(words)))[:limit]


def link(value: Any, limit: int = 1000) -> str:
    """A web address, or nothing: these end up in `href`s."""
    text = plain(value, limit + 1).replace(" ", "%20")
    return text if text.startswith(("https://", "http://")) and len(text) <= limit else ""

"""Where a collection has got to with one source, and the single request that takes it a step further."""

import re
import time
from dataclasses import dataclass
from typing import Literal

from django.utils.text import slugify
from pydantic import BaseModel

from culturize.collectors.sources import SOURCES
from culturize.collectors.sources.source import MISSHAPEN, Cursor, Lead, Source
from culturize.collectors.web import Busy, Refused
from lab.errors import InputError
from lab.pictures.library import prepare_picture
from lab.pictures.models import Picture

TRIES = 4
BACKOFF_SECONDS = 2.0  # Then twice as long each time.
LONGEST_WAIT = 300
MISSES_IN_A_ROW = 12
SMALLEST_SIDE = 128
BROKEN = re.compile(r"\b(fragment|sherd|shard)s?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Wish:
    object_class: str
    culture: str
    contact: str

    @property
    def phrase(self) -> str:
        return f"{self.culture} {self.object_class}"


class Harvest(BaseModel):
    """Stored after every step, so a collection resumes exactly where it stopped, at the same pace."""

    source: str
    state: Literal["open", "exhausted", "failed"] = "open"
    problem: str = ""
    cursor: Cursor | None = {}
    leads: list[Lead] = []
    added: int = 0
    skipped: dict[str, int] = {}
    tries: int = 0  # Of the request in hand.
    misses: int = 0  # Failed records and downloads since the last success.
    # Times, in seconds since 1970, before which the API, or any server of the source's, is left alone.
    api_rests_until: float = 0
    rests_until: float = 0

    @property
    def name(self) -> str:
        return SOURCES[self.source].name

    @property
    def about_to_download(self) -> bool:
        return bool(self.leads and self.leads[0].image_url)

    @property
    def due(self) -> float:
        return self.rests_until if self.about_to_download else max(self.rests_until, self.api_rests_until)

    def skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1

    def fail(self, reason: str) -> None:
        self.state, self.problem = "failed", reason

    def reopen(self) -> None:
        if self.state == "failed":
            self.state, self.problem, self.tries, self.misses = "open", "", 0, 0


def advance(before: Harvest, wish: Wish, known_pages: set[str]) -> tuple[Harvest, Picture | None]:
    """Makes one request. It uses no database, so the sources can each take a step at once."""
    harvest, source = before.model_copy(deep=True), SOURCES[before.source]
    picture = None
    try:
        picture = _request(harvest, source, wish)
        harvest.tries, harvest.problem = 0, ""
    except Busy as busy:
        _wait_or_give_up(harvest, busy)
    except Refused as refusal:
        _give_up(harvest, str(refusal))
    except MISSHAPEN:
        _give_up(harvest, "its answer is not laid out as it documents")
    if before.about_to_download:
        harvest.rests_until = max(harvest.rests_until, time.time() + source.download_gap)
    else:
        harvest.api_rests_until = time.time() + source.api_gap
    if picture:
        known_pages.add(picture.source_url)
    while harvest.leads and (reason := _unwanted(harvest.leads[0], wish, known_pages)):
        harvest.skip(reason)
        del harvest.leads[0]
    if harvest.state == "open" and not harvest.leads and harvest.cursor is None:
        harvest.state = "exhausted"
    return harvest, picture


def _request(harvest: Harvest, source: Source, wish: Wish) -> Picture | None:
    contact = wish.contact if source.needs_contact else ""
    if not harvest.leads:
        page = source.search(wish.phrase, harvest.cursor or {}, contact)
        harvest.leads, harvest.cursor = page.leads, None if page.next == harvest.cursor else page.next
        return None
    lead = harvest.leads[0]
    if not lead.image_url:
        harvest.leads[0] = source.look_up(lead)
        return None
    credits = lead.model_dump(include={"title", "author", "licence", "licence_url", "source_url"})
    try:
        picture = prepare_picture(
            source.download(lead, contact),
            name=f"{slugify(lead.title)[:60] or 'untitled'}-{source.key}-{slugify(lead.id)[:12]}",
            object_class=wish.object_class,
            culture=wish.culture,
            object_key=f"{source.key}:{lead.id}",
            **credits,
        )
    except InputError as error:
        raise Refused("its file is not a readable picture") from error
    del harvest.leads[0]
    harvest.misses = 0
    if min(picture.width, picture.height) >= SMALLEST_SIDE:
        return picture
    harvest.skip(f"it is under {SMALLEST_SIDE} pixels across")
    return None


def _unwanted(lead: Lead, wish: Wish, known_pages: set[str]) -> str:
    if lead.source_url and lead.source_url in known_pages:
        return "it is already in the set"
    if BROKEN.search(lead.title) and not BROKEN.search(wish.phrase):
        return "its title calls it a fragment"
    return lead.skip


def _wait_or_give_up(harvest: Harvest, busy: Busy) -> None:
    harvest.tries += 1
    wait = max(busy.seconds or 0, BACKOFF_SECONDS * 2 ** (harvest.tries - 1))
    # One picture on a dead server is not worth holding up the rest for, unless the server said when to come back.
    tries = 2 if harvest.about_to_download and busy.seconds is None else TRIES
    if wait > LONGEST_WAIT:
        harvest.fail(f"it asks us to come back in {wait / 60:.0f} minutes")
    elif harvest.tries >= tries:
        _give_up(harvest, str(busy))
    else:
        harvest.rests_until, harvest.problem = time.time() + wait, str(busy)


def _give_up(harvest: Harvest, reason: str) -> None:
    """On the record in hand, or on the source if it was a search that failed or nothing comes through any more."""
    harvest.tries, harvest.problem = 0, ""
    harvest.misses += 1
    if not harvest.leads or harvest.misses >= MISSES_IN_A_ROW:
        harvest.fail(reason)
    else:
        harvest.skip(reason)
        del harvest.leads[0]

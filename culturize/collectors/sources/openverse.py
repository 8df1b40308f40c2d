"""Openverse, without signing in. Its terms forbid scraping, so one search is never split to get past its depth."""

from typing import Any

from culturize.collectors.licences import open_licence
from culturize.collectors.sources.source import Cursor, Lead, Page, Source, plain, read_each
from culturize.collectors.web import Refused, Reply

PAGE_SIZE = 20  # More is answered with 401.
DEEPEST = 240


class Openverse(Source):
    key = "openverse"
    name = "Openverse"
    api = "https://api.openverse.org"
    api_gap = 3.1  # 20 a minute

    def search(self, phrase: str, cursor: Cursor, contact: str) -> Page:
        page = cursor.get("page", 1)
        query = {"q": phrase[:200], "license_type": "commercial,modification", "page": page, "page_size": PAGE_SIZE}
        answer = self.ask("/v1/images/", query)
        leads = read_each(answer["results"], _read)
        last = min(int(answer["page_count"]), DEEPEST // PAGE_SIZE)
        return Page(leads, {"page": page + 1} if page < last else None)

    def check(self, reply: Reply) -> bytes:
        if reply.status == 429 and reply.headers.get("X-RateLimit-Available-anon_sustained") == "0":
            raise Refused("today's 200 requests are used up")
        return reply.checked()


def _read(record: Any) -> Lead:
    if record.get("mature"):
        return Lead(id=plain(record["id"]), skip="it is marked as mature")
    return Lead.of(
        record["id"],
        licence=open_licence(f"{plain(record.get('license'))} {plain(record.get('license_version'))}"),
        image=record.get("url"),
        title=record.get("title"),
        author=record.get("creator"),
        page=record.get("foreign_landing_url"),
    )

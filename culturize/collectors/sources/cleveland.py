"""The Cleveland Museum of Art's Open Access API."""

from typing import Any

from culturize.collectors.licences import CC0
from culturize.collectors.sources.source import Cursor, Lead, Page, Source, plain, read_each

PAGE_SIZE = 100
FIELDS = "id,title,url,share_license_status,creators,images"


class Cleveland(Source):
    key = "cleveland"
    name = "Cleveland Museum of Art"
    api = "https://openaccess-api.clevelandart.org"
    api_gap = 5.0  # It publishes no rate; this is what Creative Commons' crawler leaves.

    def search(self, phrase: str, cursor: Cursor, contact: str) -> Page:
        skip = cursor.get("skip", 0)
        query = {"q": phrase, "cc0": 1, "has_image": 1, "skip": skip, "limit": PAGE_SIZE, "fields": FIELDS}
        answer = self.ask("/api/artworks/", query)
        leads = read_each(answer["data"] or [], self._read)
        skip += len(leads)
        return Page(leads, {"skip": skip} if leads and skip < int(answer["info"]["total"]) else None)

    def _read(self, record: Any) -> Lead:
        images = record.get("images") or {}
        makers = [plain(creator.get("description")) for creator in record.get("creators") or []]
        return Lead.of(
            record["id"],
            licence=CC0 if record.get("share_license_status") == "CC0" else None,
            image=(images.get("web") or images.get("print") or {}).get("url"),
            title=record.get("title"),
            author="; ".join(filter(None, [*makers, self.name])),
            page=record.get("url"),
        )

"""The Metropolitan Museum of Art's collection API."""

from culturize.collectors.licences import CC0
from culturize.collectors.sources.source import Cursor, Lead, Page, Source, plain, read_each
from culturize.collectors.web import Busy, Reply

PAGE_SIZE = 100
DEEPEST = 10_000
BLOCK_SECONDS = 65.0


class Met(Source):
    key = "met"
    name = "The Metropolitan Museum of Art"
    api = "https://collectionapi.metmuseum.org/public/collection"
    api_gap = 1.1  # The documented 80 a second is not what its firewall allows: that blocks at 80 a minute.

    def search(self, phrase: str, cursor: Cursor, contact: str) -> Page:
        offset = cursor.get("offset", 0)
        # /v1/search is gone. Filters must be spelt exactly so, or they are silently ignored.
        answer = self.ask("/v1.1/search", {"q": phrase, "hasImages": "true", "offset": offset, "limit": PAGE_SIZE})
        leads = read_each(answer["objectIDs"] or [], lambda number: Lead(id=str(int(number))))
        offset += len(leads)
        return Page(leads, {"offset": offset} if leads and offset < min(int(answer["total"]), DEEPEST) else None)

    def look_up(self, lead: Lead) -> Lead:
        record = self.ask(f"/v1/objects/{lead.id}")
        return Lead.of(
            lead.id,
            licence=CC0 if record.get("isPublicDomain") is True else None,
            image=record.get("primaryImageSmall") or record.get("primaryImage"),
            title=record.get("title") or record.get("objectName"),
            author="; ".join(filter(None, [plain(record.get("artistDisplayName")), self.name])),
            page=record.get("objectURL"),
        )

    def check(self, reply: Reply) -> bytes:
        if reply.status == 403:
            raise Busy("its firewall blocked us", BLOCK_SECONDS)
        return reply.checked()

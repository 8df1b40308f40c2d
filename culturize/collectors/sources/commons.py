"""Wikimedia Commons, through the MediaWiki API."""

import html
from typing import Any

from django.utils.html import strip_tags

from culturize.collectors.licences import open_licence
from culturize.collectors.sources.source import Cursor, Lead, Page, Source, plain, read_each
from culturize.collectors.web import Busy, Refused, Reply

METADATA = "LicenseShortName|NonFree|Restrictions|DeletionReason|Artist|Attribution|ObjectName"
QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,
    "generator": "search",
    "gsrnamespace": 6,
    "gsrlimit": 50,
    "prop": "imageinfo",
    "iiprop": "url|size|mime|extmetadata",
    "iiurlwidth": 1280,  # One of the few widths that it serves.
    "iiextmetadatafilter": METADATA,
}
PASSING_ERRORS = ("maxlag", "ratelimited", "readonly", "cirrussearch-too-busy-error", "cirrussearch-backend-error")


class Commons(Source):
    key = "commons"
    name = "Wikimedia Commons"
    api = "https://commons.wikimedia.org"
    api_gap = 1.0
    download_gap = 0.5  # Under its 200 requests a minute, should downloads count towards them.
    needs_contact = True

    def search(self, phrase: str, cursor: Cursor, contact: str) -> Page:
        answer = self.ask("/w/api.php", {**QUERY, "gsrsearch": f"{phrase} filetype:bitmap", **cursor}, contact)
        if error := answer.get("error"):
            raise Refused(f"it answered “{plain(error.get('info') or error.get('code'), 150)}”")
        # A page that lacks its details comes again, with them, after the next continuation.
        pages = [page for page in (answer.get("query") or {}).get("pages") or [] if page.get("imageinfo")]
        leads = read_each(sorted(pages, key=lambda page: page.get("index", 0)), _read)
        return Page(leads, dict(answer["continue"]) if answer.get("continue") else None)

    def check(self, reply: Reply) -> bytes:
        if (code := reply.headers.get("MediaWiki-API-Error")) in PASSING_ERRORS:  # These come with status 200.
            raise Busy(f"it is overloaded ({code})", reply.retry_after)
        return reply.checked()


def _read(page: Any) -> Lead:
    details = page["imageinfo"][0]
    metadata = details.get("extmetadata") or {}
    facts = {key: html.unescape(strip_tags(plain(entry.get("value"), 5000))) for key, entry in metadata.items()}
    doubtful = facts.get("NonFree", "").lower() == "true" or facts.get("Restrictions") or facts.get("DeletionReason")
    return Lead.of(
        page["pageid"],
        licence=None if doubtful else open_licence(facts.get("LicenseShortName", "")),
        image=details.get("thumburl") or details.get("url"),
        title=facts.get("ObjectName") or page["title"].removeprefix("File:").rpartition(".")[0],
        author=facts.get("Attribution") or facts.get("Artist"),
        page=details.get("descriptionurl"),
    )

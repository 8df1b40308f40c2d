"""The four open collections, played by one server on loopback, with the rules and quirks that their docs describe."""

import io
import json
import random
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from PIL import Image

HTML = {"Content-Type": "text/html"}


def noise(seed, size=(160, 140)):
    buffer = io.BytesIO()
    Image.frombytes("RGB", (4, 4), random.Random(seed).randbytes(48)).resize(size).save(buffer, "jpeg")
    return buffer.getvalue()


class Collections:
    """Each source holds `sizes[source]` open pictures. `odd[source][number]` overrides fields of one record.

    `upsets[start of a path]` lists replies to give first, as (status, headers, body).
    """

    def __init__(self, picture=noise, **sizes):
        self.picture = picture
        self.sizes = defaultdict(int, sizes)
        self.odd = defaultdict(dict)
        self.upsets = defaultdict(list)
        self.requests = []

    def __enter__(self):
        collections = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = collections.answer(self.path, self.headers)
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()
                body = json.dumps(body).encode() if isinstance(body, dict) else body
                try:
                    for chunk in [body] if isinstance(body, bytes) else body:
                        self.wfile.write(chunk)
                except ConnectionError:
                    pass

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    def asked(self, start):
        return [request for request in self.requests if request["path"].startswith(start)]

    def answer(self, address, headers):
        path, query = urlsplit(address).path, dict(parse_qsl(urlsplit(address).query, keep_blank_values=True))
        self.requests.append({"path": path, "query": query, "agent": headers["User-Agent"], "at": time.time()})
        for start, replies in self.upsets.items():
            if replies and path.startswith(start):
                return replies.pop(0)
        _, source, rest = path.split("/", 2)
        if source == "images":
            return 200, {"Content-Type": "image/jpeg"}, self.picture(rest)
        return getattr(self, source)(f"/{rest}", query, headers)

    def _records(self, source, numbers, make):
        return [make(number) | self.odd[source].get(number, {}) for number in numbers]

    def _image(self, source, number, phrase=""):
        return f"{self.url}/images/{source}/{number}/{phrase.partition(' ')[0]}"

    def cleveland(self, path, query, headers):
        assert path == "/api/artworks/"
        skip, limit = int(query.get("skip", 0)), min(int(query.get("limit", 1000)), 1000)
        data = self._records(
            "cleveland",
            range(self.sizes["cleveland"])[skip : skip + limit],
            lambda number: {
                "id": number,
                "title": f"Jar {number}",
                "url": f"https://cleveland.example/art/{number}",
                "share_license_status": "CC0",
                "creators": [{"description": "Painter of Jars (Greek)"}],
                "images": {"web": {"url": self._image("cleveland", number, query["q"]), "width": "900"}},
            },
        )
        return 200, {}, {"info": {"total": self.sizes["cleveland"]}, "data": data}

    def met(self, path, query, headers):
        if path == "/v1/search":
            return 410, {}, {"message": "Gone", "replacement": "/v1.1/search"}
        if path == "/v1.1/search":
            offset, limit = int(query.get("offset", 0)), min(int(query.get("limit", 100)), 500)
            ids = list(range(min(self.sizes["met"], 10_000))[offset : offset + limit])
            return 200, {}, {"total": self.sizes["met"], "objectIDs": ids or None}
        (record,) = self._records(
            "met",
            [int(path.removeprefix("/v1/objects/"))],
            lambda number: {
                "objectID": number,
                "isPublicDomain": True,
                "primaryImageSmall": self._image("met", number),
                "primaryImage": self._image("met", number),
                "title": f"Amphora {number}",
                "artistDisplayName": "",
                "tags": None,
                "objectURL": f"https://met.example/{number}",
            },
        )
        return (404 if "message" in record else 200), {}, record

    def commons(self, path, query, headers):
        if not headers["User-Agent"].startswith("Brushstroke/") or "@" not in headers["User-Agent"]:
            return 403, HTML, b"<html>Please set a user-agent</html>"
        assert (path, query["formatversion"], query["maxlag"]) == ("/w/api.php", "2", "5")
        assert int(query["iiurlwidth"]) in (20, 40, 60, 120, 250, 330, 500, 960, 1280, 1920, 3840)
        offset, limit = int(query.get("gsroffset", 0)), int(query["gsrlimit"])
        pages = []
        for number in reversed(range(self.sizes["commons"])[offset : offset + limit]):
            facts = {"LicenseShortName": "CC BY-SA 4.0", "Artist": '<a href="//x">Ana &amp; <b>Bo</b></a>'}
            facts |= self.odd["commons"].get(number, {})
            details = {
                "thumburl": self._image("commons", number, query["gsrsearch"]),
                "descriptionurl": f"https://commons.example/{number}",
                "extmetadata": {key: {"value": value} for key, value in facts.items() if value is not None} or [],
            }
            pages.append({"pageid": number, "index": number, "title": f"File:Pot {number}.jpg", "imageinfo": [details]})
        answer = {"query": {"pages": pages}} if pages else {"batchcomplete": True}
        if offset + limit < self.sizes["commons"]:
            answer["continue"] = {"gsroffset": offset + limit, "continue": "gsroffset||"}
        return 200, {}, answer

    def openverse(self, path, query, headers):
        page, size = int(query.get("page", 1)), int(query.get("page_size", 20))
        if size > 20 or page * size > 240:
            return 401, {}, {"detail": "Authentication is required for that."}
        assert (path, query["license_type"]) == ("/v1/images/", "commercial,modification")
        total = min(self.sizes["openverse"], 240)
        results = self._records(
            "openverse",
            range(total)[(page - 1) * size : page * size],
            lambda number: {
                "id": f"uuid-{number}",
                "title": f"Urn {number}",
                "url": self._image("openverse", number, query["q"]),
                "foreign_landing_url": f"https://photos.example/{number}",
                "creator": "Chen",
                "license": "by",
                "license_version": "2.0",
                "mature": False,
            },
        )
        return 200, {}, {"result_count": total, "page_count": -(-total // size), "results": results}

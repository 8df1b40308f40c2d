"""Input just past each limit in docs/limits.md, given to a real server and real commands with capped memory."""

import io
import json
import socket
import struct
import subprocess
import zipfile
import zlib

import httpx
import psutil
import pytest
import xlsxwriter
from PIL import Image

from tests.services import program
from tests.sites import BRUSHSTROKE, Site
from tests.stored import FURNISH
from tests.survey.studies import asking, cast, choice, en, pairs

MB = 1024**2
HEADROOM = 900 * MB
RULE = "If individualism is low then distance is near\n"
PICTURES, TABLES = "picture-sets/1/upload/", "classifier-tables/"

pytestmark = pytest.mark.skipif(not hasattr(psutil, "RLIMIT_DATA"), reason="Only Linux can cap a process's memory.")


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("limits"), "--no-workers") as site:
        site.create_admin()
        site.python(FURNISH)
        for address in ("studies/1/results/", "classifier-reports/1/", "controller-versions/1/tests/"):
            site.api.get(address)  # Loads the libraries.
        serving = site.child("brushstroke.web").children()
        for process in serving:
            process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + HEADROOM,) * 2)
        with httpx.Client(base_url=f"{site.url}/api/v1/", headers=site.api.headers, timeout=120) as client:
            yield client
        assert all(process.is_running() for process in serving)


def blank_png(width, height):
    """Written by hand, so that the test need not hold the pixels."""
    packer = zlib.compressobj()
    rows = b"".join(packer.compress(bytes(1 + (width + 7) // 8)) for _ in range(height)) + packer.flush()
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0), b"IDAT" + rows, b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return file.getvalue()


def table(columns, rows, cell=lambda row, column: row % 5 + 1, first="country"):
    lines = [[first, *(f"c{column}" for column in range(1, columns))]]
    lines += ([cell(row, column) for column in range(columns)] for row in range(rows))
    return "\n".join(",".join(map(str, line)) for line in lines).encode()


def sparse_json(columns, rows):
    return json.dumps([dict.fromkeys(range(columns), 1)] + [{}] * (rows - 1)).encode()


def sparse_workbook(columns, rows):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "first")
        sheet.write(rows - 1, columns - 1, "last")
    return file.getvalue()


def upload(api, path, content, name="a.csv", field="file"):
    return api.post(path, files={field: (name, content)})


def zeros(size):
    """A file that takes no room."""
    return io.BufferedReader(Zeros(size))


class Zeros(io.RawIOBase):
    def __init__(self, size):
        self.size, self.place = size, 0

    def readable(self):
        return True

    def seekable(self):
        return True

    def seek(self, offset, whence=0):
        self.place = offset + (0, self.place, self.size)[whence]
        return self.place

    def readinto(self, buffer):
        count = min(len(buffer), self.size - self.place)
        buffer[:count], self.place = bytes(count), self.place + count
        return count


def study(api, *sections, **more):
    return api.post("studies/", json={"name": "Large", "definition": {"title": en("A"), "sections": sections, **more}})


def checked(api, *sections, **more):
    return api.get(f"studies/{study(api, *sections, **more).json()['id']}/check/")


def classify(api, content, **question):
    pk = upload(api, TABLES, content).json()["id"]
    return api.post("classifier-reports/", json={"table": pk, "culture": "country", "cultures": ["1", "2"], **question})


def controller(api, rules, scores=None):
    pk = upload(api, "score-tables/", scores).json()["id"] if scores else 1
    return api.post("controllers/", json={"name": "Large", "rules": rules, "table": pk})


def rooms(api, pictures, kinds=1):
    rules = [{"object_class": f"thing {number}", "translator": 1} for number in range(kinds)]
    return api.post("room-batches/", json={"pictures": pictures, "rules": rules})


def until_refused(api, most, path, **body):
    return [api.post(path, json=body) for _ in range(most + 1)][-1]


def graded(variables, grades):
    return "".join(
        f"If {' and '.join(f'c{n} is l{grade}' for n in range(1, variables + 1))} then distance is near\n"
        for grade in range(grades)
    )


CASES = {
    "larger than 100 MB": lambda api: upload(api, PICTURES, zeros(100 * MB + 1), "a.png", "files"),
    "more than 120 megapixels": lambda api: upload(api, PICTURES, blank_png(12_000, 10_001), "a.png", "files"),
    "exceeded settings": lambda api: api.post(PICTURES, files=[("files", ("a.png", b"a"))] * 501),
    "16,385 columns": lambda api: upload(api, TABLES, table(16_385, 2)),
    "limit is 1,000 MB": lambda api: upload(api, TABLES, zipped([("a.csv", bytes(10**9 + 1))]), "a.zip"),
    "JSON, holds 200 MB": lambda api: upload(api, TABLES, zipped([("a.json", b"[{}]".ljust(200_000_001))]), "a.zip"),
    "200,000,000 cells": lambda api: upload(api, TABLES, table(1000, 100) + b"\n1" * 199_901),
    "30,000,000 cells": lambda api: upload(api, TABLES, sparse_json(1000, 30_001), "a.json"),
    "a.xlsx spans more than": lambda api: upload(api, TABLES, sparse_workbook(1000, 30_001), "a.xlsx"),
    "10,001 questions": lambda api: upload(api, "imports/", table(10_001, 3)),
    "at most 1000 items": lambda api: study(api, *(asking("number", f"q{n}") for n in range(1001))),
    "options: List should have at most 1000": lambda api: study(api, choice("q", *(f"o{n}" for n in range(1001)))),
    "at most 5000 items": lambda api: study(api, stimuli=[{"key": f"s{n}"} for n in range(5001)]),
    "at most 20000 characters": lambda api: study(api, debriefing=en("a" * 20_001)),
    "more than 5,000 pairs": lambda api: checked(api, pairs([f"o{n}" for n in range(101)], pairing="all"), **cast(101)),
    "larger than 20 MB": lambda api: upload(api, "studies/from-file/", zipped([("study.json", bytes(20 * MB + 1))])),
    "larger than 1,000,000 bytes": lambda api: api.post(api.base_url.join("/s/save/"), content=bytes(1_000_001)),
    "100 links": lambda api: until_refused(api, 100, "studies/1/results/links/"),
    "equal to 5000": lambda api: api.get("planner/", params={"people": 5001}),
    "equal to 10000": lambda api: api.post("studies/1/simulations/", json={"people": 10_001}),
    "limit of 200 MB": lambda api: upload(api, TABLES, zeros(200 * 10**6 + 1)),
    "500,001 rows": lambda api: classify(api, table(3, 500_001), target="c1", yes=["1"]),
    "a.csv is larger than 20 MB": lambda api: upload(api, "score-tables/", zeros(20 * MB + 1)),
    "more than 1,000,000 cells": lambda api: upload(api, "score-tables/", table(100, 10_001)),
    "500 lines": lambda api: controller(api, RULE * 501),
    "of 1000 characters": lambda api: controller(api, RULE.strip().ljust(1001, "r")),
    "may have 50": lambda api: controller(api, graded(1, 2), table(2, 51, lambda row, column: f"l{row}")),
    "200 steps": lambda api: until_refused(api, 200, "robot-sequences/1/steps/", caption="Next"),
    "300 characters": lambda api: api.post("robot-sequences/1/steps/", json={"caption": "a" * 301}),
    "equal to 200": lambda api: api.post("robot-people/", json={"name": "A", "stated_distance_cm": 201}),
    "up to 50 scores": lambda api: api.post("robot-people/", json={"name": "A", "scores": dict.fromkeys(range(51), 1)}),
    "count: ": lambda api: api.post("collections/", json={"object_class": "a", "culture": "b", "count": 10_001}),
    "1024": lambda api: api.post("translators/", json={"set_a": 1, "set_b": 2, "size": 1028}),
    "2000 elements": lambda api: api.post("translators/1/translate/", json={"pictures": [1] * 2001}),
    "larger than 500 MB": lambda api: upload(api, "translators/import/", zeros(500 * MB + 1), "a.pth", "a_to_b"),
    "500 elements": lambda api: rooms(api, [1] * 501),
    "8 elements": lambda api: rooms(api, [1], kinds=9),
    "100 outlines": lambda api: until_refused(api, 100, "rooms/1/objects/", object_class="", box=[1, 1, 20, 20]),
    "40 elements": lambda api: api.post("rooms/1/objects/", json={"clicks": [[1, 1, 1]] * 41}),
}


@pytest.mark.parametrize("cause", CASES)
def test_past_a_limit_the_reply_names_it(capped, cause):
    reply = CASES[cause](capped)
    assert reply.status_code < 500
    assert cause in reply.text, reply.text[:400]


def test_an_upload_of_over_two_gigabytes_is_refused_before_it_is_read(capped):
    with socket.create_connection(("127.0.0.1", capped.base_url.port)) as sender:
        sender.sendall(b"POST /api/v1/imports/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2147483649\r\n\r\n")
        assert b" 413 " in sender.recv(100)


def test_the_largest_picture_goes_in(capped):
    Image.new("RGB", (12_000, 10_000), "teal").save(file := io.BytesIO(), "jpeg")
    assert upload(capped, PICTURES, file.getvalue(), "largest.jpg", "files").json()["added"] == ["largest.jpg"]


def ratings(people, pictures, groups):
    rows = (f"p{n % people},like,s{n % pictures},g{n % groups},3" for n in range(max(people, pictures)))
    return "\n".join(["participant,question,stimulus,group,value", *rows]).encode()


COMMANDS = {
    "more than 50,000 files": ("add_pictures Large a.zip", lambda: zipped((f"{n}.png", "") for n in range(50_001))),
    "over 100 times its size": (
        "add_pictures --json Large a.zip",
        lambda: zipped((f"{n}", bytes(90 * MB)) for n in "abc"),
    ),
    "over 52 megapixels": ("scene starter --out b.png --box 1,1,50,50 a.png", lambda: blank_png(8000, 6501)),
    "201 groups": ("analyze a.csv", lambda: ratings(1, 201, 201)),
    "limit of 50,000,000": ("analyze --incomplete a.csv", lambda: ratings(10_001, 5000, 2)),
    "more than 2,000 items": (
        "analyze a.csv",
        lambda: "\n".join(["participant,a,b,winner", *(f"p,s{n},s{n + 1},s{n}" for n in range(2000))]).encode(),
    ),
}


@pytest.mark.parametrize("cause", COMMANDS)
def test_past_a_limit_a_command_names_it(tmp_path, cause):
    arguments, content = COMMANDS[cause][0].split(), COMMANDS[cause][1]()
    (tmp_path / arguments[-1]).write_bytes(content)
    command = [program("prlimit"), f"--data={2048 * MB}", *BRUSHSTROKE, *arguments]
    environment = Site(tmp_path, OMP_NUM_THREADS="2", OPENBLAS_NUM_THREADS="2").environment
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert cause in done.stdout + done.stderr

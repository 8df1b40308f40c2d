"""survey.screens: durable saves a second, with 32 people answering the paper's study at once and without a pause."""

import asyncio
import html
import re
import secrets
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks._loopback import Connection
from benchmarks.otree_peer import free_port, otree_server, serving
from benchmarks.timing import Comparison
from tests.sites import ROOT, Site

AT_ONCE = 32
ROUNDS = 3
FIELDS = [2] * 33 + [1] * 8  # The answers on each of the paper's screens.
PEOPLE = {"ours": 160, "otree": 32, "bare": 64}  # In a round, so that each side's lasts some seconds.

Person = Callable[[list[float]], Awaitable[None]]


def make_study() -> None:
    """Runs in the site's own shell, and prints the study's slug and version."""
    from itertools import count

    from PIL import Image

    from lab.members.models import Member
    from lab.pictures.library import add_picture
    from survey.paper import paper_study
    from survey.studies import create_study, publish
    from tests.survey.studies import paper_set

    shades, owner = count(), Member.objects.create(username="researcher")
    pictures = paper_set(lambda **labels: add_picture(Image.new("RGB", (64, 64), next(shades)), name="a.png", **labels))
    study = create_study(
        owner=owner, name="Paper", definition=paper_study([pictures], own_cultures=["European"]).definition
    )
    print(study.slug, publish(study, by=owner).pk)


def screen_at(position: int) -> dict[str, Any]:
    return {"position": position, "answers": [1] * FIELDS[position], "ms": 3000}


async def timed(waits: list[float], request: Awaitable[Any]) -> Any:
    started = time.perf_counter()
    reply = await request
    waits.append(time.perf_counter() - started)
    return reply


def participant(port: int, slug: str, version: int) -> Person:
    async def person(waits: list[float]) -> None:
        token = secrets.token_hex(16)
        async with Connection(port) as server:
            assert (await server.request(f"/s/{slug}"))[0] == 200
            consent = {"token": token, "consent": True, "adult": True, "version": version, "language": "en"}
            await server.post(f"/s/{slug}/start/", consent)
            for position in range(len(FIELDS)):
                reply = await timed(waits, server.post("/s/save/", {"token": token, "screens": [screen_at(position)]}))
                assert reply["position"] == position + 1
            assert reply["ending"]["outcome"] == "complete"

    return person


async def _otree(port: int, people: int) -> Person:
    """oTree makes all its participants' rows beforehand, which is not timed."""
    async with Connection(port) as server:
        session = await server.post("/api/sessions", {"session_config_name": "paper", "num_participants": people})
        codes = [row["code"] for row in (await server.post(f"/api/get_session/{session['code']}", {}))["participants"]]

    async def person(waits: list[float]) -> None:
        async with Connection(port) as server:
            status, headers, page = await server.request(f"/InitializeParticipant/{codes.pop()}")
            while status != 200:
                status, headers, page = await server.request(urlsplit(headers["location"]).path)
        async with Connection(port) as server:
            await server.upgrade(html.unescape(re.findall(r'"(/live\?[^"]+)"', page.decode())[0]))
            for position in range(len(FIELDS)):
                reply = await timed(waits, server.exchange(screen_at(position)))
                assert reply["live_method_payload"]["position"] == position + 1

    return person


def _bare(port: int) -> Person:
    async def person(waits: list[float]) -> None:
        async with Connection(port) as server:
            for position in range(len(FIELDS)):
                await timed(waits, server.post("/", screen_at(position)))

    return person


async def run_round(person: Person, people: int, waits: list[float]) -> float:
    """Screens a second."""
    queue = iter(range(people))

    async def seat() -> None:
        for _ in queue:
            await person(waits)

    started = time.perf_counter()
    await asyncio.wait_for(asyncio.gather(*(seat() for _ in range(AT_ONCE))), 300)
    return people * len(FIELDS) / (time.perf_counter() - started)


def query_one(database: Path, sql: str) -> Any:
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        return connection.execute(sql).fetchone()[0]


def screens() -> list[Comparison]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = stack.enter_context(Site(folder / "ours", "--no-workers", PYTHONPATH=str(ROOT)))
        slug, version = site.python("from benchmarks.screens import make_study; make_study()").split()
        otree_port, bare_port = stack.enter_context(otree_server(folder / "otree")), free_port()
        (bare := folder / "bare").mkdir()
        # Four threads, because more of them only fight over SQLite's lock.
        granian = (
            f"-m granian --interface wsgi --blocking-threads 4 --port {bare_port} benchmarks._bare_django:application"
        )
        stack.enter_context(
            serving(
                [sys.executable, *granian.split()], bare, bare_port, BRUSHSTROKE_DATA=str(bare), PYTHONPATH=str(ROOT)
            )
        )
        sides = {
            "ours": participant(site.port, slug, int(version)),
            "otree": asyncio.run(_otree(otree_port, 1 + ROUNDS * PEOPLE["otree"])),
            "bare": _bare(bare_port),
        }
        rates: dict[str, list[float]] = {name: [] for name in sides}
        waits: dict[str, list[float]] = {name: [] for name in sides}
        for person in sides.values():
            asyncio.run(run_round(person, 1, []))
        for turn in range(ROUNDS):
            for name in (list(sides) * 2)[turn : turn + len(sides)]:
                rates[name].append(asyncio.run(run_round(sides[name], PEOPLE[name], waits[name])))

        database = folder / "ours" / "data" / "brushstroke.sqlite3"
        tables = {
            "ours": (database, "survey_answer"),
            "otree": (folder / "otree" / "db.sqlite3", "paper_screen"),
            "bare": (bare / "brushstroke.sqlite3", "bare_screen"),
        }
        time.sleep(1)  # oTree answers before it commits.
        for name, (file, table) in tables.items():
            stored, sent = query_one(file, f"SELECT count(*) FROM {table}"), len(waits[name]) + len(FIELDS)
            assert stored == sent, f"{name} acknowledged {sent} screens and stored {stored}."
        wal = query_one(database, "PRAGMA journal_mode") == "wal"

    rate = {name: statistics.median(values) for name, values in rates.items()}
    p95 = {name: round(1000 * statistics.quantiles(values, n=20)[-1]) for name, values in waits.items()}
    return [
        Comparison(
            name,
            rate["ours"],
            rate[peer],
            "screens/s",
            {"p95_ms": p95["ours"], "baseline_p95_ms": p95[peer], "wal": wal},
        )
        for name, peer in (("survey.screens", "otree"), ("survey.screens.bare_insert", "bare"))
    ]


BENCHMARKS = {"survey.screens": screens}

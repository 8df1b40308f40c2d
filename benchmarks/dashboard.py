"""dashboard.N: all the paper's tables for N people over HTTP, just after one more has finished.

dashboard.watchers: participants' saves a second with ten dashboards open, against none.
"""

import asyncio
import json
import math
import re
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from benchmarks._loopback import Connection
from benchmarks.screens import Person, participant, run_round
from benchmarks.timing import Comparison
from tests.sites import ROOT, Site

DISTINCT_PEOPLE = 3920  # A larger study repeats these.
WATCHERS = 10
POLL_SECONDS, BUSY_SECONDS = 0.7, 2.0  # As in static/results/live.js.


def fill_study(people: int) -> None:
    """Runs in the site's own shell. The simulated people count as real ones, so that real completions join them."""
    from django.db import connection, transaction
    from django.test import Client

    from benchmarks.screens import make_study
    from lab.members.models import Member
    from survey.demo import EFFECTS
    from survey.models import Origin, Participation, Record, Study
    from survey.responses import store_respondents
    from survey.simulation import simulate

    make_study()
    admin, study = Member.objects.get(username="admin"), Study.objects.get()
    Study.objects.update(owner=admin)
    distinct = min(people, DISTINCT_PEOPLE)
    store_respondents(study.current, simulate(study.current.layout, distinct, effects=EFFECTS), origin=Origin.SIMULATED)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in (Participation, Record):
            model.objects.update(origin=Origin.REAL)
        for table in ("survey_participation", "survey_answer", "survey_record"):
            names = [column.name for column in connection.introspection.get_table_description(cursor, table)]
            for offset in range(distinct, people, distinct):
                moved = ", ".join(f"{n} + {offset}" if n in ("id", "participation_id") else f'"{n}"' for n in names)
                cursor.execute(
                    f"INSERT INTO {table} SELECT {moved} FROM {table} WHERE id <= {min(distinct, people - offset)}"
                )
    client = Client()
    client.force_login(admin, backend="django.contrib.auth.backends.ModelBackend")
    print(study.pk, "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items()))


@dataclass(frozen=True)
class Running:
    site: Site
    pk: int
    cookie: str
    slug: str
    version: int

    @property
    def person(self) -> Person:
        return participant(self.site.port, self.slug, self.version)

    def complete_one(self) -> None:
        asyncio.run(self.person([]))


@contextmanager
def study_of(people: int, *, workers: bool = False) -> Iterator[Running]:
    options = [] if workers else ["--no-workers"]
    with tempfile.TemporaryDirectory() as folder, Site(folder, *options, PYTHONPATH=str(ROOT)) as site:
        site.create_admin()
        printed = site.python(f"from benchmarks.dashboard import fill_study; fill_study({people})")
        slug, version, pk, cookie = printed.split(maxsplit=3)
        yield Running(site, int(pk), cookie, slug, int(version))


def _timed(job: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = job()
    return time.perf_counter() - started, result


def _check(ours: dict[str, Any], tables: dict[tuple[str, str, str, str], dict[str, Any]]) -> None:
    assert len(tables) == 63
    for (section, question, object_class, stratum), theirs in tables.items():
        cell = (ours[section][question] if section == "scenes" else ours[section][question][object_class])[stratum]
        pairs = [(cell["pearson"]["r"], theirs["r"])] if section != "scenes" else []
        if section == "ratings":
            pairs += [
                (cell["anova"]["F"], theirs["F"]),
                *zip((w["p"] for w in cell["welch"]), theirs["welch"], strict=True),
            ]
            # Above 25,000 degrees of freedom we follow R, and SciPy does not.
            tukey = zip(sorted(each["p"] for each in cell["tukey"]), theirs["tukey"], strict=True)
            assert all(abs(a - b) < 1e-4 for a, b in tukey), "Tukey's p-values differ from the baseline's."
        else:
            pairs += [(cell[group]["t"], t) for group, t in theirs["t"].items()]
        assert all(math.isclose(a, b, rel_tol=1e-7, abs_tol=1e-12) for a, b in pairs), "The baseline's tables differ."


def _peak_megabytes(site: Site) -> int | None:
    """Of the process that serves, where the system keeps that figure."""
    statuses = [Path(f"/proc/{child.pid}/status") for child in site.child("brushstroke.web").children(recursive=True)]
    peaks = [int(re.findall(r"VmHWM:\s+(\d+)", status.read_text())[0]) for status in statuses if status.exists()]
    return max(peaks) // 1024 if peaks else None


def tables(people: int, rounds: int) -> Comparison:
    from benchmarks._plain_tables import paper_tables
    from survey.definition import Definition
    from survey.layout import Layout

    with study_of(people - 1) as study, httpx.Client(base_url=study.site.url, timeout=300) as client:
        database = study.site.folder / "data" / "brushstroke.sqlite3"
        with closing(sqlite3.connect(database)) as connection:
            layout = Layout(
                Definition.parse(json.loads(connection.execute("SELECT document FROM survey_version").fetchone()[0]))
            )

        def get(path: str) -> httpx.Response:
            return client.get(path, headers={"Cookie": study.cookie}).raise_for_status()

        sides = {
            "ours": lambda: get(f"/api/v1/studies/{study.pk}/results/?parts=paper").json(),
            "baseline": lambda: paper_tables(database, layout),
            "tables_page": lambda: get(f"/results/{study.pk}/tables/"),
            "hypotheses_page": lambda: get(f"/results/{study.pk}/"),
            "explore_page": lambda: get(f"/results/{study.pk}/explore/"),
        }
        # The server imports SciPy at its first request, which is timed apart. The baseline's imports are done too.
        first = _timed(sides["hypotheses_page"])[0]
        for name in ("ours", "tables_page", "explore_page"):
            sides[name]()
        seconds: dict[str, list[float]] = {name: [] for name in sides}
        for turn in range(rounds):
            study.complete_one()
            found = {}
            for name in list(sides)[:: -1 if turn % 2 else 1]:
                taken, found[name] = _timed(sides[name])
                seconds[name].append(taken)
            assert found["ours"]["participants"]["completed"] == people + turn
            _check(found["ours"], found["baseline"])
        median = {name: statistics.median(taken) for name, taken in seconds.items()}
        notes = {f"{name}_ms": round(1000 * taken) for name, taken in median.items() if name.endswith("page")}
        notes |= {"first_page_after_start_ms": round(1000 * first), "server_peak_mb": _peak_megabytes(study.site)}
    return Comparison(f"dashboard.{people}", median["ours"], median["baseline"], "s", notes)


async def watch(study: Running, tab: str, delay: float, refreshes: list[float]) -> None:
    """What a dashboard's script does."""
    async with Connection(study.site.port) as server:
        path, cookie = f"/results/{study.pk}/{tab}", f"Cookie: {study.cookie}\r\n"
        page = (await server.request(path, extra=cookie))[2].decode()
        changes, stamp = re.findall(r'data-changes="(.+?)" data-stamp="(.+?)"', page)[0]
        stamp = stamp.replace("&quot;", '"')
        await asyncio.sleep(delay)
        while True:
            headers, wait = f"{cookie}If-None-Match: {stamp}\r\n", POLL_SECONDS
            if (await server.request(changes, extra=headers))[0] != 304:
                status, fields, _ = await server.request(path, extra=f"{headers}X-Refresh: 1\r\n")
                assert status in (200, 304)
                if status == 200:
                    stamp = fields["x-stamp"]
                    refreshes.append(time.perf_counter())
                else:
                    wait = BUSY_SECONDS
            await asyncio.sleep(wait)


async def _saves(study: Running, dashboards: int, refreshes: list[float]) -> float:
    """People finish at different times, so that the results change all the while."""
    tabs = ["", "", "tables/", "explore/", ""]
    watching = [
        asyncio.create_task(watch(study, tabs[number % len(tabs)], number * POLL_SECONDS / WATCHERS, refreshes))
        for number in range(dashboards)
    ]
    await asyncio.sleep(1.5)

    async def one_after_another() -> None:
        while True:
            await study.person([])

    watching.append(asyncio.create_task(one_after_another()))
    rate = await run_round(study.person, 192, [])
    assert not any(task.done() for task in watching), [task.exception() for task in watching if task.done()]
    for task in watching:
        task.cancel()
    return rate


def watchers() -> Comparison:
    with study_of(392) as study:
        asyncio.run(_saves(study, WATCHERS, []))
        rates: dict[int, list[float]] = {0: [], WATCHERS: []}
        refreshes: list[float] = []
        for dashboards in (WATCHERS, 0, 0, WATCHERS, WATCHERS, 0):
            rates[dashboards].append(asyncio.run(_saves(study, dashboards, refreshes)))
    ours, alone = statistics.mean(rates[WATCHERS]), statistics.mean(rates[0])
    return Comparison(
        "dashboard.watchers",
        ours,
        alone,
        "screens/s",
        {"cost": round(1 - ours / alone, 3), "refreshes": len(refreshes)},
    )


BENCHMARKS = {
    "dashboard.392": partial(tables, 392, 3),
    "dashboard.3920": partial(tables, 3920, 3),
    "dashboard.100000": partial(tables, 100_000, 1),
    "dashboard.watchers": watchers,
}

"""python -m benchmarks.large_export: every export of 100,000 people, while one more person answers."""

import json
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from benchmarks.export import PEOPLE
from benchmarks.screens import FIELDS
from tests.crowd import Person
from tests.sites import ROOT, Site

COPIES = 25
FILES = ("wide.csv", "long.csv", "responses.xlsx", "replication.zip", "responses.sav")


def download(address: str, token: str) -> tuple[int, float]:
    started = time.perf_counter()
    with httpx.stream(
        "GET", address, headers={"Authorization": f"Bearer {token}"}, timeout=600, trust_env=False
    ) as got:
        return sum(map(len, got.raise_for_status().iter_raw())), time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Site(folder, "--no-workers", PYTHONPATH=str(ROOT)) as site:
        printed = site.python(f"from benchmarks.export import fill_study; fill_study({COPIES})").splitlines()
        (slug, version), (token, study, _) = printed[0].split(), json.loads(printed[-1])
        web = max(site.child("brushstroke.web").children(recursive=True), key=lambda child: child.memory_info().rss)
        print(f"{COPIES * PEOPLE:,} people. Before any export, the web process holds {_megabytes(web):.0f} MB.")
        for name in FILES:
            peak, waits, person = 0.0, [], None
            with ThreadPoolExecutor(1) as pool:
                file = pool.submit(
                    download, f"{site.url}/api/v1/studies/{study}/exports/{name}?origin=simulated", token
                )
                while not file.done():
                    if person is None or person.finished:
                        (person := Person(site.port, slug, int(version))).start()
                    started = time.perf_counter()
                    person.answer([1] * FIELDS[person.report["position"]])
                    waits.append(1000 * (time.perf_counter() - started))
                    peak = max(peak, _megabytes(web))
                    time.sleep(0.05)
            size, seconds = file.result()
            saves = f"a save takes {statistics.median(waits):.0f} ms, and at worst {max(waits):.0f}"
            print(f"{name:<16}{size / 1e6:6.0f} MB in {seconds:4.1f} s; peak {peak:.0f} MB; {saves}", flush=True)


def _megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6


if __name__ == "__main__":
    main()

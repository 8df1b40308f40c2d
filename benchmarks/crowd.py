"""1,000 people at once, while a model trains, ten dashboards poll and uploads trickle: `python -m benchmarks.crowd`.

It has no peer, so it is not among the comparisons. It fails if any request does, or if an answer is not stored.
"""

import asyncio
import io
import secrets
import statistics
import time
from contextlib import ExitStack
from random import Random

from benchmarks._loopback import Connection
from benchmarks.dashboard import POLL_SECONDS, WATCHERS, Running, study_of, watch
from benchmarks.screens import FIELDS, query_one, screen_at, timed
from culturize.translators.samples.catalogue import CLASS_NAMES, CULTURES
from culturize.translators.samples.objects import draw_object
from tests.crowd import begin_upload
from tests.sites import Site, wait_for

PEOPLE, UPLOADS = 1000, 20
ARRIVAL_SECONDS, PAUSE_SECONDS = 30, (1.5, 4.5)


def start_training(site: Site) -> str:
    """Returns the translator's address, once its first steps are done."""
    with site.api as api:
        sets = [api.post("picture-sets/", json={"name": culture}).json()["id"] for culture in CULTURES]
        for pk, culture in zip(sets, CULTURES, strict=True):
            for number in range(12):
                draw_object(CLASS_NAMES[number % 4], culture, number, 256).save(file := io.BytesIO(), "png")
                api.post(f"picture-sets/{pk}/upload/", files={"files": (f"{number}.png", file)})
        made = api.post("translators/", json={"set_a": sets[0], "set_b": sets[1], "minutes": 10}).json()
    address = f"translators/{made['id']}/"
    wait_for(lambda: time.sleep(1) or steps_done(site, address), 300, "training to begin")
    return address


def steps_done(site: Site, address: str) -> int:
    with site.api as api:
        return api.get(address).json()["record"].get("step", 0)


async def take_part(study: Running, random: Random, waits: list[float], spans: list[tuple[float, float]]) -> None:
    """As the questionnaire's script does, with every picture fetched and no cache."""
    await asyncio.sleep(random.uniform(0, ARRIVAL_SECONDS))
    token, arrived = secrets.token_hex(16), time.monotonic()
    async with Connection(study.site.port) as server:
        assert (await server.request(f"/s/{study.slug}"))[0] == 200
        consent = {"token": token, "consent": True, "adult": True, "version": study.version, "language": "en"}
        script = (await server.post(f"/s/{study.slug}/start/", consent))["script"]
        for position, step in enumerate(script["steps"]):
            for address in step.get("pictures", ()):
                assert (await server.request(address))[0] == 200
            await asyncio.sleep(random.uniform(*PAUSE_SECONDS))
            reply = await timed(waits, server.post("/s/save/", {"token": token, "screens": [screen_at(position)]}))
        assert reply["ending"]["outcome"] == "complete"
    spans.append((arrived, time.monotonic()))


async def run(study: Running) -> None:
    waits, spans, refreshes = [], [], []
    tabs = ["", "", "tables/", "explore/", ""]
    with ExitStack() as stack:
        senders = [
            stack.enter_context(begin_upload(study.site, "/api/v1/picture-sets/1/upload/")) for _ in range(UPLOADS)
        ]

        async def trickle() -> None:
            while True:
                for sender in senders:
                    sender.sendall(bytes(10_000))
                await asyncio.sleep(1)

        others = [asyncio.create_task(trickle())] + [
            asyncio.create_task(watch(study, tabs[n % len(tabs)], n * POLL_SECONDS / WATCHERS, refreshes))
            for n in range(WATCHERS)
        ]
        await asyncio.sleep(3)
        await asyncio.wait_for(asyncio.gather(*(take_part(study, Random(n), waits, spans) for n in range(PEOPLE))), 400)
        assert not any(task.done() for task in others), [task.exception() for task in others if task.done()]
    together = min(end for _, end in spans) - max(start for start, _ in spans)
    cuts = [1000 * cut for cut in statistics.quantiles(waits, n=100)]
    print(f"{len(spans):,} people, all answering at once for {together:.0f} s; {len(waits):,} saves and no error")
    print(f"A save, in ms: median {cuts[49]:.0f}, p95 {cuts[94]:.0f}, p99 {cuts[98]:.0f}, most {1e3 * max(waits):.0f}")
    print(f"{len(refreshes)} refreshes of {WATCHERS} dashboards")


def main() -> None:
    with study_of(392, workers=True) as study:
        translator = start_training(study.site)
        first_step = steps_done(study.site, translator)
        asyncio.run(run(study))
        print(f"{steps_done(study.site, translator) - first_step} steps of training meanwhile")
        stored = "SELECT count(*) FROM survey_answer a JOIN survey_participation p ON p.id = participation_id"
        database = study.site.folder / "data" / "brushstroke.sqlite3"
        assert query_one(database, f"{stored} WHERE token IS NOT NULL") == PEOPLE * len(FIELDS)


if __name__ == "__main__":
    main()

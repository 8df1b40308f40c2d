"""The job that fills a set. The sources run side by side, each at its own pace, and one's failure stops no other."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from culturize.collectors.collecting import harvests_of
from culturize.collectors.curation import start_ranking
from culturize.collectors.harvest import Harvest, Wish, advance
from culturize.collectors.models import Collection
from lab.errors import InputError
from lab.jobs.run import AGAIN, Again, Run
from lab.pictures.library import save_pictures
from lab.pictures.models import Picture

Step = Future[tuple[Harvest, Picture | None]]


def gather(run: Run) -> Again | None:
    collection = Collection.objects.filter(pk=run.params["collection"], job=run.job).first()
    if collection is None:
        raise InputError("This collection's set was deleted, or a later job took over.")
    harvests = {harvest.source: harvest for harvest in harvests_of(collection)}
    if not run.checkpoint:
        for harvest in harvests.values():
            harvest.reopen()
    if not _gather_slice(run, collection, harvests):
        return AGAIN
    if not collection.added and all(harvest.state == "failed" for harvest in harvests.values()):
        run.save({})  # So that resuming asks them all again.
        raise InputError("No collection could be searched. Check this server's connection, then try again.")
    with run.finish() as result:
        result.update(set=collection.picture_set_id, added=collection.added)
        start_ranking(collection.picture_set, owner=run.job.owner)
    return None


def _gather_slice(run: Run, collection: Collection, harvests: dict[str, Harvest]) -> bool:
    """Whether the collection is finished."""
    wish = Wish(collection.object_class, collection.culture, collection.contact)
    known_pages = set(collection.picture_set.pictures.values_list("source_url", flat=True))
    steps: dict[str, Step] = {}
    with ThreadPoolExecutor(len(harvests)) as pool:
        while True:
            run.progress(collection.added, collection.count, f"{collection.added} of {collection.count} pictures")
            idle = [harvest for key, harvest in harvests.items() if harvest.state == "open" and key not in steps]
            finished = collection.added >= collection.count or run.stop_requested or not (idle or steps)
            if finished or run.should_pause():
                if not steps:
                    return finished
                idle = []
            for harvest in sorted(idle, key=lambda harvest: harvest.added):
                coming = sum(harvests[key].about_to_download for key in steps)
                if harvest.due <= time.time() and collection.added + coming < collection.count:
                    steps[harvest.source] = pool.submit(advance, harvest, wish, known_pages)
            if not steps:
                time.sleep(0.05)
            for step in wait(steps.values(), timeout=0.05, return_when=FIRST_COMPLETED).done:
                harvest, picture = step.result()
                del steps[harvest.source]
                harvests[harvest.source] = harvest
                with run.commit({"begun": True}):
                    if picture:
                        _keep(picture, collection, harvest)
                    collection.harvests = [harvest.model_dump() for harvest in harvests.values()]
                    collection.save(update_fields=["harvests", "added"])


def _keep(picture: Picture, collection: Collection, harvest: Harvest) -> None:
    if collection.picture_set.pictures.filter(sha256=picture.sha256).exists():
        harvest.skip("it is already in the set")
        return
    save_pictures([picture], collection.picture_set)
    # The library may have had this very file, without knowing whose it is.
    credits = {field: getattr(picture, field) for field in ("author", "licence", "licence_url", "source_url")}
    Picture.objects.filter(sha256=picture.sha256, licence="", author="").update(**credits)
    harvest.added += 1
    collection.added += 1

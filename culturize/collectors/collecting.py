"""Starting a collection, and reading how it went."""

from collections.abc import Sequence

from django.db import transaction

from culturize.collectors.harvest import Harvest
from culturize.collectors.jobs import COLLECT
from culturize.collectors.models import Collection
from lab.errors import InputError
from lab.jobs.actions import start_job
from lab.members.models import Member
from lab.pictures.labels import tidy_labels
from lab.pictures.library import create_set


@transaction.atomic
def start_collection(
    *, owner: Member, object_class: str, culture: str, count: int, sources: Sequence[str], contact: str = ""
) -> Collection:
    """Takes what `forms.CollectForm` has checked."""
    collection = Collection.objects.create(
        **tidy_labels({"object_class": object_class, "culture": culture}),
        count=count,
        contact=contact,
        picture_set=create_set(f"{culture} {object_class}", "Collected from open collections."),
        harvests=[Harvest(source=key).model_dump() for key in dict.fromkeys(sources)],
    )
    _queue(collection, owner)
    return collection


@transaction.atomic
def retry_collection(collection: Collection, *, owner: Member) -> None:
    """Asks the sources that failed again, each from where it stopped."""
    if not can_retry(Collection.objects.select_for_update().get(pk=collection.pk)):
        raise InputError("Only a finished collection that fell short because a source failed can be tried again.")
    _queue(collection, owner)


def can_retry(collection: Collection) -> bool:
    failed = any(harvest.state == "failed" for harvest in harvests_of(collection))
    return failed and collection.added < collection.count and not collection.is_active


def harvests_of(collection: Collection) -> list[Harvest]:
    return [Harvest.model_validate(stored) for stored in collection.harvests]


def _queue(collection: Collection, owner: Member) -> None:
    params, link = {"collection": collection.pk}, collection.get_absolute_url()
    collection.job = start_job(COLLECT, owner=owner, title=f"Collect {collection}", params=params, link=link)
    collection.save(update_fields=["job"])

"""Weeding a picture set: the order to look in, and removals that can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.urls import reverse

from culturize.collectors.jobs import RANK
from culturize.collectors.models import Ranking, Removal
from lab.errors import InputError
from lab.jobs.actions import start_job
from lab.jobs.models import Job
from lab.members.models import Member
from lab.pictures.models import Picture, PictureSet

MOST_RANKED = 20_000


@dataclass(frozen=True)
class Overview:
    #: Oddest first, after any that are not ranked yet. Each has id, sha256, name, title, width and height.
    pictures: list[dict[str, object]]
    duplicates: list[list[int]]
    unranked: int
    undoable: int
    job: Job | None


def overview(picture_set: PictureSet) -> Overview:
    ranking = Ranking.objects.select_related("job").filter(picture_set=picture_set).first() or Ranking()
    place = {pk: index for index, pk in enumerate(ranking.oddest_first)}
    rows = picture_set.pictures.values("id", "sha256", "name", "title", "width", "height")
    pictures = {row["id"]: dict(row) for row in sorted(rows, key=lambda row: place.get(row["id"], -1))}
    groups = ([pk for pk in group if pk in pictures] for group in ranking.duplicates)
    return Overview(
        pictures=list(pictures.values()),
        duplicates=[group for group in groups if len(group) > 1],
        unranked=len(pictures.keys() - place.keys()),
        undoable=picture_set.removals.count(),
        job=ranking.job,
    )


@transaction.atomic
def start_ranking(picture_set: PictureSet, *, owner: Member | None) -> Job:
    """The job that ranks the set: the one under way, if there is one."""
    if picture_set.pictures.count() > MOST_RANKED:
        raise InputError(f"{picture_set} has more than {MOST_RANKED:,} pictures to rank. Split it into smaller sets.")
    ranking, _ = Ranking.objects.select_for_update().get_or_create(picture_set=picture_set)
    if not (ranking.job and ranking.job.is_active):
        link = reverse("collectors:curate", args=[picture_set.pk])
        title = f"Rank {picture_set} for curation"
        ranking.job = start_job(RANK, owner=owner, title=title, params={"set": picture_set.pk}, link=link)
        ranking.save(update_fields=["job"])
    return ranking.job


def most_like(picture_set: PictureSet, picture: Picture) -> list[int]:
    """The ids of the set's ranked pictures, from this one to the least like it."""
    import numpy as np

    from culturize.collectors.likeness import unit
    from lab.pictures.embeddings import stored

    vectors = stored(picture_set.pictures.only("pk"))
    if picture.pk not in vectors:
        raise InputError(f"{picture} has not been compared with the others yet. Wait for the set to be ranked.")
    likeness = dict(zip(vectors, unit(np.array(list(vectors.values()))) @ vectors[picture.pk], strict=True))
    return sorted(likeness, key=lambda pk: (pk != picture.pk, -likeness[pk]))


@transaction.atomic
def remove_pictures(picture_set: PictureSet, ids: Sequence[int]) -> list[int]:
    """The ids that were in the set, and are no longer."""
    present = sorted(set(picture_set.pictures.values_list("pk", flat=True)).intersection(ids))
    if present:
        Removal.objects.create(picture_set=picture_set).pictures.add(*present)
        picture_set.pictures.remove(*present)
    return present


@transaction.atomic
def undo_removal(picture_set: PictureSet) -> list[int]:
    """Puts back what was last removed, and returns its ids."""
    removal = picture_set.removals.select_for_update().order_by("pk").last()
    if removal is None:
        raise InputError(f"Nothing has been removed from {picture_set}.")
    ids = list(removal.pictures.values_list("pk", flat=True))
    picture_set.pictures.add(*ids)
    removal.delete()
    return ids

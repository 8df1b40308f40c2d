"""The job that embeds a set and ranks it for curation."""

import numpy as np

from culturize.collectors.likeness import duplicate_groups, oddness
from culturize.collectors.models import Ranking
from lab.jobs.run import AGAIN, Again, Run
from lab.pictures import embedder, embeddings
from lab.pictures.models import Embedding, Picture


def rank(run: Run) -> Again | None:
    in_set = Picture.objects.filter(sets=run.params["set"])
    pictures = sorted(in_set, key=lambda picture: -picture.width * picture.height)
    done = set(Embedding.objects.filter(picture__in=in_set, network=embeddings.NETWORK_KEY).values_list("picture"))
    missing = [picture for picture in pictures if (picture.pk,) not in done]
    for start in range(0, len(missing), embedder.CHUNK):
        run.progress(len(done) + start, len(pictures), "Comparing the pictures")
        embedder.ensure_embeddings(missing[start : start + embedder.CHUNK])
        if run.should_pause():
            return AGAIN
    found = embeddings.stored(pictures)
    ids = [picture.pk for picture in pictures if picture.pk in found]
    vectors = np.array([found[pk] for pk in ids], np.float32)
    order = [ids[index] for index in np.argsort(-oddness(vectors), kind="stable")] if ids else []
    groups = [[ids[index] for index in group] for group in duplicate_groups(vectors)] if ids else []
    with run.finish():
        Ranking.objects.filter(picture_set=run.params["set"]).update(oddest_first=order, duplicates=groups)
    return None

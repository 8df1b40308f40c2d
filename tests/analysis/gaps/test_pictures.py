import numpy as np
import pytest

from analysis.gaps.models import GapReport, Source
from analysis.gaps.sources import read_source
from lab.pictures.embeddings import NETWORK_KEY
from lab.pictures.models import Embedding, Picture, PictureSet

QUESTION = {"culture": "culture", "cultures": ["India", "Italy"], "target": "class", "yes": ["namaste"], "trees": 20}


@pytest.fixture
def gestures(db):
    """Embeddings are stored beforehand, as a worker would leave them. Each culture shows the gesture its own way."""
    random, gestures = np.random.default_rng(0), PictureSet.objects.create(name="gestures")
    pictures = Picture.objects.bulk_create(
        Picture(
            sha256=f"{n:064x}",
            name=f"{n}.png",
            width=1,
            height=1,
            culture=("India", "Italy")[n // 60],
            object_class=("namaste", "pray")[n % 2],
        )
        for n in range(120)
    )
    gestures.pictures.set(pictures)
    ways = random.normal(size=(2, 384))
    Embedding.objects.bulk_create(
        Embedding(picture=picture, network=NETWORK_KEY, vector=vector.astype("<f4").tobytes())
        for n, picture in enumerate(pictures)
        for vector in [random.normal(size=384) + ways[n // 60] * (n % 2 - 0.5)]
    )
    return gestures


def test_labelled_pictures_give_a_report_that_shows_the_mistaken_ones(gestures, researcher_client, run_jobs):
    researcher_client.post("/api/v1/classifier-reports/", QUESTION | {"sets": [gestures.pk]}, "application/json")
    run_jobs()
    page = researcher_client.get(GapReport.objects.get().get_absolute_url())
    result = page.context["result"]
    assert (result.verdict.finding, result.data.features, result.differences) == ("gap", 384, [])
    assert [culture for culture, _, _ in page.context["galleries"]] == ["India", "Italy"]
    for culture, _, shown in page.context["galleries"]:
        assert all((p.culture, p.object_class == "namaste") == (culture, answer) for p, answer in shown)


def test_labels_that_change_between_slices_start_the_training_afresh(gestures, researcher_client, run_jobs, settings):
    settings.JOB_SLICE_SECONDS = 0
    researcher_client.post("/api/v1/classifier-reports/", QUESTION | {"sets": [gestures.pk]}, "application/json")
    run_jobs(3)
    Picture.objects.filter(name="0.png").update(object_class="pray")
    run_jobs(1)
    assert len(GapReport.objects.get().result["results"]) == 1


def test_views_of_one_object_and_their_translations_are_one_group(make_picture):
    made = PictureSet.objects.create(name="made")
    front, back, other = (make_picture(object_key=key) for key in ("krater", "krater", "bowl"))
    for source in (front, back, other, None):
        make_picture(into=made, made_from=source)
    groups = read_source(Source(sets=(made,))).table["object"].texts()
    assert (groups[0] == groups[1], len(set(groups))) == (True, 3)

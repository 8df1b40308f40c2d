"""Where a journey stands, read from the sets, jobs and batches themselves."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count

from brushstroke.guide.models import Journey
from culturize.collectors.models import Collection
from culturize.engine.settings import FEWEST
from culturize.scenes.models import Batch
from culturize.translators.jobs import FILE
from lab.jobs.models import Job
from lab.pictures.models import PictureSet


@dataclass(frozen=True)
class Step:
    key: str
    label: str
    done: bool
    current: bool


@dataclass(frozen=True)
class Side:
    picture_set: PictureSet
    size: int
    collection: Collection | None

    @property
    def ready(self) -> bool:
        return self.size >= FEWEST and not (self.collection and self.collection.is_active)


@dataclass
class Progress:
    journey: Journey

    @cached_property
    def sides(self) -> list[Side]:
        ids = [self.journey.own_set_id, self.journey.other_set_id]
        sets = PictureSet.objects.annotate(size=Count("pictures")).in_bulk(ids)
        collections = Collection.objects.filter(picture_set__in=ids).select_related("job").defer("harvests")
        by_set = {collection.picture_set_id: collection for collection in collections}
        return [Side(sets[pk], sets[pk].size, by_set.get(pk)) for pk in ids]

    @cached_property
    def stimuli(self) -> list[PictureSet]:
        """The sets into which reviewed translations were filed."""
        if not self.journey.translator:
            return []
        filings = self.journey.translator.jobs().filter(kind=FILE.name, state=Job.State.DONE)
        return list(PictureSet.objects.filter(pk__in=[job.result["set"] for job in filings.only("result")]))

    @cached_property
    def batches(self) -> list[Batch]:
        using = Batch.objects.filter(rules__translator=self.journey.translator_id or 0)
        return list(using.distinct().select_related("job", "results"))

    @cached_property
    def steps(self) -> list[Step]:
        journey, translator = self.journey, self.journey.translator
        states = [
            ("collect", "Collect", bool(translator) or all(side.ready for side in self.sides)),
            ("curate", "Curate", journey.curated),
            ("train", "Train", bool(translator and translator.is_ready and not translator.is_busy)),
            ("review", "Review", bool(self.stimuli)),
            ("rooms", "Rooms", journey.rooms_finished),
            ("study", "Study", journey.study_id is not None),
        ]
        first_open = next((key for key, _, done in states if not done), None)
        return [Step(key, label, done, key == first_open) for key, label, done in states]

    @property
    def current(self) -> str:
        return next((step.key for step in self.steps if step.current), "")

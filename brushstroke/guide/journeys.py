"""The guided path's own actions. Each is a call into the app that does the work."""

from django.db import transaction

from brushstroke.guide.models import Journey
from brushstroke.guide.progress import Progress
from culturize.collectors.collecting import start_collection
from culturize.engine.settings import Settings
from culturize.translators.training import start_training
from lab.errors import InputError
from lab.members.models import Member
from lab.pictures.labels import fill_blank_labels
from lab.pictures.models import PictureSet
from survey.paper import paper_study
from survey.studies import create_study


@transaction.atomic
def begin(
    *,
    owner: Member,
    object_class: str,
    own_culture: str,
    other_culture: str,
    own_set: PictureSet | None,
    other_set: PictureSet | None,
    count: int,
    sources: list[str],
    contact: str,
) -> Journey:
    """Collects for each culture that has no set yet."""

    def set_for(culture: str, chosen: PictureSet | None) -> PictureSet:
        labels = {"object_class": object_class, "culture": culture}
        if chosen:
            fill_blank_labels(chosen.pictures.all(), labels)
            return chosen
        return start_collection(owner=owner, count=count, sources=sources, contact=contact, **labels).picture_set

    return Journey.objects.create(
        owner=owner,
        object_class=object_class,
        own_culture=own_culture,
        other_culture=other_culture,
        own_set=set_for(own_culture, own_set),
        other_set=set_for(other_culture, other_set),
    )


@transaction.atomic
def train(journey: Journey, *, minutes: float) -> None:
    journey.refresh_from_db(from_queryset=Journey.objects.select_for_update())
    if journey.translator and (journey.translator.is_busy or journey.translator.is_ready):
        raise InputError(f"{journey.translator} has been started already. Its page can train it further.")
    journey.translator = start_training(
        owner=journey.owner,
        set_a=journey.own_set,
        set_b=journey.other_set,
        settings=Settings(minutes=minutes),
        culture_a=journey.own_culture,
        culture_b=journey.other_culture,
        object_class=journey.object_class,
    )
    journey.save()


@transaction.atomic
def draft_study(journey: Journey) -> list[str]:
    """The paper's study, from all that the journey made. Returns what it lacks, in sentences."""
    journey.refresh_from_db(from_queryset=Journey.objects.select_for_update())
    if journey.study:
        return []
    progress = Progress(journey)
    sets = [journey.own_set, journey.other_set, *progress.stimuli, *(batch.results for batch in progress.batches)]
    paper = paper_study(sets, own_cultures=[journey.own_culture], adjective=journey.own_culture[:60])
    journey.study = create_study(owner=journey.owner, name=str(journey)[:120], definition=paper.definition)
    journey.save()
    return paper.missing

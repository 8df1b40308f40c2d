"""Putting translations into the library, labelled and linked to their sources."""

from pathlib import PurePosixPath

from django.core.files.storage import default_storage
from django.db import transaction
from PIL import Image

from culturize.translators.jobs import FILE
from culturize.translators.models import Candidate, Translator
from culturize.translators.review import discard
from lab.errors import InputError
from lab.jobs.actions import start_job
from lab.jobs.models import Job
from lab.jobs.run import AGAIN, Again, Run
from lab.members.models import Member
from lab.pictures.labels import fill_blank_labels
from lab.pictures.library import create_set, find_or_create_set, prepare_picture, save_pictures
from lab.pictures.models import Picture, PictureSet


def start_filing(translator: Translator, *, owner: Member, name: str = "") -> Job:
    """Moves the accepted pictures, with their sources, into the set of that name or else a new one."""
    accepted = list(translator.candidates.filter(verdict=Candidate.Verdict.ACCEPTED).values_list("pk", flat=True))
    if not accepted:
        raise InputError("No picture has been accepted yet. Press A on those that you want to keep.")
    with transaction.atomic():
        stimuli = find_or_create_set(name) if name.strip() else create_set(f"{translator}: stimuli")
        if not stimuli.description:
            stimuli.description = f"Pictures translated by {translator}, with their sources. {translator.credit}"[:2000]
            stimuli.save()
        params = {"translator": translator.pk, "set": stimuli.pk, "candidates": accepted}
        link = stimuli.get_absolute_url()
        return start_job(FILE, owner=owner, title=f"File pictures in {stimuli}", params=params, link=link)


def file_accepted(run: Run) -> Again | None:
    if (stimuli := PictureSet.objects.filter(pk=run.params["set"]).first()) is None:
        raise InputError("The set was deleted. The accepted pictures are still waiting on the review page.")
    total = len(run.params["candidates"])
    waiting = Candidate.objects.filter(pk__in=run.params["candidates"]).select_related("source", "translator")
    for done, candidate in enumerate(waiting, total - len(waiting)):
        run.progress(done, total, "Filing pictures")
        with default_storage.open(candidate.files["full"]) as file:
            picture = prepare_translation(
                candidate.translator, candidate.source, file.read(), candidate.reverse, candidate.credit
            )
        with run.commit():
            save_translation(candidate.translator, picture, candidate.reverse, stimuli)
            stimuli.pictures.add(candidate.source)
            discard(Candidate.objects.filter(pk=candidate.pk))
        if run.should_pause():
            return AGAIN
    with run.finish() as result:
        result |= {"set": stimuli.pk, "pairs": total}
    return None


def prepare_translation(
    translator: Translator, source: Picture, result: bytes | Image.Image, reverse: bool, lender: str
) -> Picture:
    culture = translator.cultures(reverse)[1]
    credits = [source.further_credits, lender and f"Ornament after {lender}"]
    return prepare_picture(
        result,
        name=f"{PurePosixPath(source.name).stem} as {culture}.png",
        made_from=source,
        culture=culture,
        object_class=source.object_class or translator.object_class,
        further_credits="\n".join(filter(None, credits)),
    )


def save_translation(translator: Translator, picture: Picture, reverse: bool, into: PictureSet | None) -> Picture:
    """A study finds a pair's groups from both pictures' labels, so the source gets those that it lacks."""
    labels = {"culture": translator.cultures(reverse)[0], "object_class": translator.object_class}
    fill_blank_labels(Picture.objects.filter(pk=picture.made_from_id or 0), labels)
    return save_pictures([picture], into)[0]

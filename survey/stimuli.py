"""How a study's pictures reach participants: all of a section on one canvas, at one resolution, by one encoder."""

from collections.abc import Collection
from statistics import median

from lab.errors import InputError
from lab.jobs.run import AGAIN, Again, Run
from lab.pictures.models import Picture
from lab.pictures.renditions import Recipe, store_rendition
from survey.layout import Layout
from survey.models import Showing

MAX_SIDE = 1200


def plan_showings(layout: Layout) -> list[Showing]:
    """Unsaved rows, without their version, for every picture of the definition."""
    stimuli = [stimulus for stimulus in layout.definition.stimuli if stimulus.picture]
    library = Picture.objects.in_bulk({stimulus.picture for stimulus in stimuli}, field_name="sha256")
    if lost := [stimulus.name or stimulus.key for stimulus in stimuli if stimulus.picture not in library]:
        raise InputError(f"The picture “{lost[0]}” is no longer in the library. Take it out of the study.")
    sections: dict[str, dict[Picture, None]] = {}
    for screen in layout.screens:
        for stimulus in screen.stimuli:
            if stimulus.picture:
                sections.setdefault(screen.sections[0].key, {})[library[stimulus.picture]] = None
    if unused := set(library.values()).difference(*sections.values()):
        sections[""] = dict.fromkeys(unused)
    showings = []
    for section, pictures in sections.items():
        width, height = shared_canvas(pictures)
        showings += [Showing(picture=picture, section=section, width=width, height=height) for picture in pictures]
    return showings


def shared_canvas(pictures: Collection[Picture]) -> tuple[int, int]:
    """The largest canvas of the typical shape on which none is enlarged, so that sharpness tells none apart."""
    aspect = min(max(median(picture.width / picture.height for picture in pictures), 0.5), 2.0)
    width = min(MAX_SIDE, MAX_SIDE * aspect, *(max(p.width, p.height * aspect) for p in pictures))
    return max(1, round(width)), max(1, round(width / aspect))


def stimulus_file(showing: Showing) -> str:
    """Its name in storage. The file is made at the first call."""
    return store_rendition(showing.picture, Recipe(showing.width, showing.height, canvas=True))


def prepare_stimuli(run: Run) -> Again | None:
    """The job that makes a large study's files before its first participant has to wait for them."""
    shown = Showing.objects.filter(version=run.params["version"]).exclude(section="")
    showings = list(shown.select_related("picture").order_by("pk"))
    for index in range(run.checkpoint.get("next", 0), len(showings)):
        run.progress(index, len(showings), "Preparing pictures")
        stimulus_file(showings[index])
        if run.should_pause():
            run.save({"next": index + 1})
            return AGAIN
    with run.finish():
        return None

"""The replication package: all that another lab needs to check the results, or to run the study again."""

import json
from collections.abc import Iterable, Iterator
from importlib import resources

from django.core.files.storage import default_storage
from django.template.loader import render_to_string
from django.utils import timezone

from lab.tables.writing import Cell, csv_chunks, zip_chunks
from survey.exchange.exports.codebook import codebook_csv
from survey.exchange.exports.long import long_csv
from survey.exchange.exports.selection import Selection, participant_code
from survey.exchange.exports.wide import wide_csv
from survey.models import Showing, Version
from survey.reading import read_pooled
from survey.stimuli import stimulus_file

PACKAGE_FORMAT = 1
CREDITS = ("title", "author", "licence", "licence_url", "source_url", "further_credits", "culture", "method", "sha256")


def replication_package(selection: Selection) -> Iterator[bytes]:
    return zip_chunks(_members(selection), zip64=True)


def _members(selection: Selection) -> Iterator[tuple[str, Iterable[bytes]]]:
    context = {"selection": selection, "format": PACKAGE_FORMAT, "today": timezone.now()}
    yield "README.txt", [render_to_string("exchange/package_readme.txt", context).encode()]
    for script in ("reproduce.R", "reproduce.py"):
        yield script, [resources.files(__package__).joinpath("scripts", script).read_bytes()]
    yield "data/long.csv", long_csv(selection)
    yield "data/wide.csv", wide_csv(selection)
    yield "data/codebook.csv", codebook_csv(selection)
    yield "data/strata.csv", csv_chunks(_strata(selection))
    credits: list[list[Cell]] = [["file", "stimulus", "name", "group", "object_class", "made_from", *CREDITS]]
    for version in selection.versions:
        name = str(version).lower().replace(" ", "-")
        yield f"study/{name}.json", [json.dumps(version.definition.dump(), indent=1, ensure_ascii=False).encode()]
        yield from _pictures(version, f"pictures/{name}", credits)
    yield "pictures/credits.csv", csv_chunks(credits)


def _strata(selection: Selection) -> Iterator[list[str]]:
    yield ["stratum", "participant"]
    if strata := selection.versions[0].definition.strata:
        records = read_pooled(selection.versions, selection.origin)
        for stratum in strata:
            yield from (
                [stratum.key, participant_code(pk)] for pk in records.ids[records.passing(stratum.rule)].tolist()
            )


def _pictures(version: Version, folder: str, credits: list[list[Cell]]) -> Iterator[tuple[str, Iterable[bytes]]]:
    """The files that participants were sent, which carry no metadata. Adds a row to `credits` for each."""
    showings = Showing.objects.filter(version=version).exclude(section="").select_related("picture")
    by_place = {(showing.section, showing.picture.sha256): showing for showing in showings}
    shown = {(screen.sections[0].key, s.key): s for screen in version.layout.screens for s in screen.stimuli}
    for (section, key), stimulus in shown.items():
        if showing := by_place.get((section, stimulus.picture or "")):
            stored = stimulus_file(showing)
            name = f"{folder}/{section}/{key}.{stored.rpartition('.')[2]}"
            facts = [stimulus.name, stimulus.group, stimulus.object_class, stimulus.source]
            credits.append([name, key, *facts, *(getattr(showing.picture, fact) for fact in CREDITS)])
            with default_storage.open(stored) as file:
                yield name, [file.read()]

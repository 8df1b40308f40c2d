"""Taking in tables of scores and of measured distances."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from django.core.files.uploadedfile import UploadedFile

from analysis.distances.controllers import refit, shipped_controller
from analysis.distances.models import Controller, Measurements, ScoreTable, Version
from lab.errors import InputError
from lab.members.models import Member

if TYPE_CHECKING:
    from analysis.fuzzy.scores import Scores
    from lab.tables import Table

MAX_BYTES = 20 * 1024**2


def _read(file: "UploadedFile[bytes]", encoding: str) -> "Table":
    from lab.tables import read_table

    if (file.size or 0) > MAX_BYTES:
        raise InputError(f"{file.name} is larger than {MAX_BYTES // 1024**2} MB. Keep only the columns that you need.")
    return read_table(file.read(), file.name, encoding=encoding or None)


def store_scores(scores: "Scores", name: str, *, by: Member | None, fictional: bool = False) -> ScoreTable:
    return ScoreTable.objects.create(
        name=name[:200],
        owner=by,
        document=scores.to_document(),
        row_count=len(next(iter(scores.columns.values()))),
        variables=list(scores.columns),
        fictional=fictional,
    )


def upload_scores(
    file: "UploadedFile[bytes]", *, encoding: str = "", controller: Controller | None = None, by: Member
) -> tuple[ScoreTable, Version | None, Sequence[str]]:
    """The table, the version refitted to it, and the reader's notes.

    With no controller named, the first table of Individualism scores gives the paper's controller its countries.
    """
    from analysis.fuzzy.fitting import fit_controller
    from analysis.fuzzy.scores import read_scores

    table = _read(file, encoding)
    scores = read_scores(table)
    if controller:
        latest = controller.latest()
        try:
            fit_controller(latest.rules, scores, radius=latest.radius)
        except InputError as error:
            raise InputError(f"The rules do not fit {table.source}, so nothing was changed. {error}") from None
    stored, version = store_scores(scores, table.source, by=by), None
    if controller:
        version = refit(controller, stored, by=by)
    elif scores.places and "individualism" in scores.columns and not shipped_controller().latest().table_id:
        with suppress(InputError):  # The table is still of use with other rules.
            version = refit(shipped_controller(), stored, by=by)
    return stored, version, table.notes


def upload_measurements(
    file: "UploadedFile[bytes]", *, encoding: str = "", column: str = "", by: Member
) -> tuple[Measurements, Sequence[str]]:
    """Where several columns could hold the distances and none is named, `choose_column` has to follow."""
    from analysis.fuzzy.scores import read_distances

    table = _read(file, encoding)
    countries, columns = read_distances(table)
    measurements = Measurements(name=table.source[:200], owner=by, countries=countries, columns=list(columns.items()))
    if column or len(columns) == 1:
        choose_column(measurements, column or next(iter(columns)))
    else:
        measurements.save()
    return measurements, table.notes


def choose_column(measurements: Measurements, title: str) -> None:
    from analysis.fuzzy.behaviours import DISTANCE, WIDEST
    from analysis.fuzzy.names import listed, plain

    chosen = next((known for known in measurements.titles if plain(known) == plain(title)), None)
    if chosen is None:
        raise InputError(f"{measurements} has no column of distances “{title}”. Use {listed(measurements.titles)}.")
    measurements.column = chosen
    most = 2 * WIDEST[DISTANCE.name][1]
    for country, distance in measurements.measured():
        if not 0 <= distance <= most:
            raise InputError(
                f"{measurements}: {distance:g} for {country} is not a distance from 0 to {most:g} cm. "
                "If it stands for a missing value, empty the cell and upload the table again."
            )
    measurements.save()

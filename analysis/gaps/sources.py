"""Each source of data as a table, so that all three take the same path through the analysis."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from django.core.files.storage import default_storage

from analysis.classifiers.dataset import prepare_dataset
from analysis.classifiers.groups import join_groups
from analysis.classifiers.plan import make_plan
from analysis.classifiers.question import Question, Settings
from analysis.gaps.models import Source
from analysis.gaps.profiles import profile_table
from lab.errors import InputError
from lab.pictures.models import Picture, PictureSet
from lab.tables import Column, Table, read_table
from lab.tables.columns import Codes, encode
from survey import layout
from survey.models import Origin, Study
from survey.reading import list_cohorts, read_pooled
from survey.records import Records

Cells = tuple[Codes, tuple[str, ...]]

OBJECT = "object"
OPINIONS = ("rating", "pair", "scale", "distance")


@dataclass(frozen=True)
class Contents:
    table: Table
    labels: Mapping[str, str] = field(default_factory=dict)  # longer names for columns
    features: Sequence[str] = ()  # the default, where it is not every suitable column
    pictures: Sequence[Picture] = ()  # one for each row


def read_source(source: Source) -> Contents:
    if upload := source.upload:
        with default_storage.open(upload.file) as file:
            table = read_table(file.read(), upload.name, encoding=upload.encoding or None, sheet=upload.sheet or None)
        return Contents(table)
    if source.study:
        return _read_responses(source.study, source.origin, str(source))
    return _read_pictures(source.sets, str(source))


def describe_columns(source: Source) -> list[dict[str, Any]]:
    if source.upload:
        return list(source.upload.columns)
    contents = read_source(source)
    return [asdict(each) for each in profile_table(contents.table, contents.labels) if each.name in contents.labels]


def check_question(source: Source, question: Question, settings: Settings) -> tuple[Question, Sequence[str], str]:
    """The question with this source's defaults, the cultures as the data spell them, and the target's name."""
    contents = read_source(source)
    if source.has_pictures:
        if question.features or question.items or question.group:
            raise InputError("Pictures are described by their embeddings and grouped by object. Name only a target.")
        question = replace(question, group=OBJECT)
        # Embeddings take a worker. A number for each picture in their place lets every other check be made now.
        numbers = np.arange(float(len(contents.table)))[:, None]
        dataset = prepare_dataset(contents.table, question, embeddings=numbers)
    else:
        if not question.features:
            taken = {contents.table[name].name for name in filter(None, question.roles)}
            question = replace(question, features=tuple(name for name in contents.features if name not in taken))
        dataset = prepare_dataset(contents.table, question)
    make_plan(dataset, settings)
    key, _, prompt = contents.labels.get(contents.table[question.roles[1]].name, "").partition(": ")
    return question, dataset.cultures, dataset.target_name.replace(key, f"“{prompt}” ({key})" if prompt else key, 1)


def _table_of(name: str, columns: Mapping[str, Cells], notes: Sequence[str] = ()) -> Table:
    rows = np.arange(1, len(next(iter(columns.values()))[0]) + 1, dtype=np.int32)
    made = (Column(title, place, *cells, rows, name) for place, (title, cells) in enumerate(columns.items()))
    return Table(name, tuple(made), notes=tuple(notes))


def _read_responses(study: Study, origin: str, name: str) -> Contents:
    """One row for each person who completed the study and is not excluded, and a column for each answer."""
    versions = [cohort.version for cohort in list_cohorts(study) if cohort.origin == origin]
    if not versions or not len(records := read_pooled(versions, origin)):
        raise InputError(f"Nobody has completed {name} yet. Come back when people have answered.")
    definition = records.layout.definition
    strata = [np.where(records.passing(each.rule), each.label or each.key, "") for each in definition.strata]
    conditions = [each.label or each.key for each in definition.conditions]
    columns = {
        "(stratum)": encode(" and ".join(filter(None, row[1:])) for row in zip(records.ids, *strata, strict=True)),
        "(condition)": encode([*conditions, ""][index] for index in records.condition),
        "(language)": encode([*definition.languages, ""][index] for index in records.language),
    }
    labels = {"(stratum)": "The study's strata", "(condition)": "Condition", "(language)": "Language"}
    answers = [column for column in records.layout.columns if column.is_answer and column.kind != "text"]
    for column in answers:
        columns[column.key] = _answer_cells(records, column)
        labels[column.key] = f"{column.key}: {column.prompt}" if column.prompt else column.key
    notes = ["These participants are simulated."] if origin == Origin.SIMULATED else []
    notes += [
        f"Answers to version {number} are left empty for items that have changed since: {len(keys):,}."
        for number, keys in records.unpooled.items()
    ]
    # Background answers would tell the models the culture, which three of the four must not know.
    features = [column.key for column in answers if column.kind in OPINIONS] or [column.key for column in answers]
    return Contents(_table_of(name, columns, notes), labels, features)


def _answer_cells(records: Records, column: layout.Column) -> Cells:
    def text(code: float) -> str:
        if np.isnan(code):
            return ""
        if column.kind in ("choice", "attention"):
            return column.labels.get(int(code)) or str(column.values[int(code)])
        if column.kind in ("pair", "country"):
            return str(column.values[int(code)])
        return f"{code:.15g}"

    codes, members = np.unique(records.column(column.key), return_inverse=True)
    places, values = encode(map(text, codes.tolist()))
    return places[members], values


def _read_pictures(sets: Sequence[PictureSet], name: str) -> Contents:
    names, homes = {each.pk: each.name for each in sets}, defaultdict(list)
    memberships = PictureSet.pictures.through.objects.filter(pictureset__in=list(names)).order_by("pictureset")
    for picture, home in memberships.values_list("picture", "pictureset"):
        homes[picture].append(names[home])
    pictures = [picture for picture in Picture.objects.filter(sets__in=list(names)).distinct() if picture.pk in homes]
    if not pictures:
        raise InputError(f"There are no pictures in {name}. Add some in the library, or choose other sets.")
    columns = {
        "culture": encode(picture.culture for picture in pictures),
        "class": encode(picture.object_class for picture in pictures),
        "set": encode(" and ".join(homes[picture.pk]) for picture in pictures),
        "method": encode(picture.get_method_display() for picture in pictures),
    }
    labels = {"culture": "Culture label", "class": "Class label", "set": "Set", "method": "How it was made"}
    return Contents(_table_of(name, columns | {OBJECT: _object_cells(pictures)}), labels, pictures=pictures)


def _object_cells(pictures: Sequence[Picture]) -> Cells:
    """One value for the views of an object and all that was made from them, even through pictures of other sets."""
    library = list(Picture.objects.values_list("pk", "made_from", "object_key"))
    place = {pk: index for index, (pk, _, _) in enumerate(library)}
    by_key = encode(f"key {key}" if key else str(pk) for pk, _, key in library)[0]
    sources = np.array([place[source or pk] for pk, source, _ in library])
    groups = join_groups(len(library), [by_key], links=sources)
    return encode(str(groups[place[picture.pk]]) for picture in pictures)

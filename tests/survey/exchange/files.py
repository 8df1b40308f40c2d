"""Made-up exports, and ways to look at what an import stored."""

import csv
import io
from random import Random

from django.core.files.base import ContentFile

from survey.exchange.exports.formats import export
from survey.exchange.imports import import_file
from survey.exchange.previews import preview_import
from survey.reading import read_respondents
from survey.responses import participations_of

EUROPEAN, LIKE = "How European does it look?", "How much do you like it?"


def as_csv(rows, encoding="utf-8", **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue().encode(encoding)


def paper_form(people, *, ratings=16, pairs=16, scenes=8):
    """The paper's questionnaire as Google Forms gives it: 74 questions under seven titles. More people add rows."""
    rows = [
        [
            *("Timestamp", "Email Address", "Age", "Do you travel?"),
            *[EUROPEAN, LIKE] * ratings,
            *["Which looks more European?", "Which do you like more?"] * pairs,
            *["Which room is more realistic?"] * scenes,
        ]
    ]
    for number in range(people):
        random = Random(number)
        rows.append(
            [
                f"2021/09/18 {number // 60 % 12 + 1}:{number % 60:02}:30 PM CET",
                f"person{number}@example.org",
                random.choice(["20-29", "30-39", "<20"]),
                random.choice(["Never", "In Europe"]),
                *(random.choice(["1 - Not at all", "2", "3", "4", "5 - Very much"]) for _ in range(2 * ratings)),
                *(random.choice(["Left", "Right"]) for _ in range(2 * pairs + scenes)),
            ]
        )
    return rows


def content_of(rows):
    return rows if isinstance(rows, bytes) else as_csv(rows)


def preview(rows, member=None, **options):
    return preview_import(content_of(rows), "answers.csv", member=member, **options)


def bring(owner, rows, **options):
    """Imports, and gives the Import."""
    if study := options.get("study"):
        study.refresh_from_db()
    return import_file(ContentFile(content_of(rows), "answers.csv"), owner=owner, **options)[0]


def corrected(mapping, changes):
    """`changes` has, by a column's place, the fields to change."""
    columns = [column.model_copy(update=changes.get(place, {})) for place, column in enumerate(mapping.columns)]
    return mapping.model_copy(update={"columns": columns})


def stored(study):
    return read_respondents(list(participations_of(study).order_by("pk")))


def values(found):
    """What a preview would store for each person."""
    assert found.problems == []
    people = found.converted.respondents(range(len(found.responses)), found.arrivals.keys)
    return [dict(person.values) for person in people]


def download(study, name, **options):
    return b"".join(export(study, name, by=study.owner, **options).streaming_content)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))

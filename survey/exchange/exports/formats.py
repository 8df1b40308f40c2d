"""The files on offer, and the one function behind the page and the API. Their writers load only when they are used."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.module_loading import import_string
from django.utils.text import slugify

from lab.members import audit
from lab.members.models import Member
from survey.models import Study

CSV = "text/csv; charset=utf-8"


@dataclass(frozen=True)
class Format:
    title: str
    description: str
    content_type: str
    writer: str
    editors_only: bool = False


FORMATS = {
    "wide.csv": Format("Wide CSV", "One row a person. For Excel, JASP and jamovi.", CSV, "wide.wide_csv"),
    "long.csv": Format(
        "Long CSV", "One row an answer, with groups and classes. For R and pandas.", CSV, "long.long_csv"
    ),
    "responses.xlsx": Format(
        "Excel workbook",
        "One row a person, with the codebook. It imports back as the whole study.",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "wide.workbook",
    ),
    "responses.sav": Format(
        "SPSS", "One row a person, with variable and value labels.", "application/x-spss-sav", "spss.spss_file"
    ),
    "codebook.csv": Format("Codebook", "What each column and each value means.", CSV, "codebook.codebook_csv"),
    "replication.zip": Format(
        "Replication package",
        "Data, codebook, definition, pictures with credits, and R and Python scripts that redo the results.",
        "application/zip",
        "package.replication_package",
    ),
    "ids.csv": Format(
        "Recruitment ids",
        "Prolific and SONA ids, link codes and imported ids, with no answers. Keep it apart from the data.",
        CSV,
        "identifiers.identifiers_csv",
        editors_only=True,
    ),
}


def export(
    study: Study, name: str, *, by: Member, origin: str = "", counted_only: bool = False
) -> StreamingHttpResponse:
    from survey.exchange.exports.selection import select

    form = FORMATS[name]
    if form.editors_only and not study.can_edit(by):
        raise PermissionDenied("Only those who can edit a study can export its recruitment ids.")
    selection = select(study, origin=origin, counted_only=counted_only)
    chunks: Iterator[bytes] = import_string(f"{__package__}.{form.writer}")(selection)
    audit.record(by, "exported", f"{study.name}: {name} of {selection.origin.label.lower()}")
    filename = f"{slugify(study.name, allow_unicode=True)[:60] or 'study'}-{selection.origin.value}-{name}"
    headers = {"Content-Disposition": content_disposition_header(True, filename) or "", "Cache-Control": "no-store"}
    return StreamingHttpResponse(filter(None, chunks), content_type=form.content_type, headers=headers)

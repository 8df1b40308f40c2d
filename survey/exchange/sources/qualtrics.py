"""Qualtrics: export tags, then question texts, then (except in older files and in Excel's) a row of import ids."""

import re

import numpy as np

from lab.tables import Table, dates, fold
from survey.exchange.sources.responses import Field, Responses, renamed, truths

READ = {
    "responseid": "Read as the person's id.",
    "startdate": "Read as the starting time.",
    "enddate": "Read as the finishing time.",
    "finished": "Read as whether the person finished.",
    "status": "Read to find previews, tests and spam.",
    "userlanguage": "Read as the person's language.",
}
PERSONAL = {
    "ipaddress", "recipientlastname", "recipientfirstname", "recipientemail", "externalreference", "name",
    "externaldatareference", "emailaddress", "locationlatitude", "locationlongitude", "locationaccuracy",
}  # fmt: skip
BOOKKEEPING = {"progress", "duration (in seconds)", "recordeddate", "distributionchannel", "responseset"}
_TAGS = {tag.replace(" ", ""): tag for tag in (*READ, *PERSONAL, *BOOKKEEPING)} | {"responsetype": "status"}

# Status is a set of bits: 1 for a preview, 2 for a test, 8 for spam. It is exported as codes or as labels.
_TRIAL_BITS = 1 | 2 | 8
_TRIAL_WORDS = re.compile(r"preview|test|spam|anteprima|vorschau|aperçu|vista previa|prueba")
_DISPLAY = re.compile(r"_do($|_|-)|^do-|_(first click|last click|page submit|click count)$|^q_")
_TIMING = re.compile(r"timing ?- ?(first click|last click|page submit|click count)")
_ZONE = re.compile(r"""timeZone["']: ?["']([\w/+-]+)""")


def read(table: Table) -> Responses | None:
    texts = [column[0] for column in table.columns]
    # Older files call their first columns V1 to V10 and name them in the second row.
    tags = [text if re.fullmatch(r"[Vv]\d+", name) else name for name, text in zip(table.names, texts, strict=True)]
    tags = [_own_tag(tag) for tag in tags]
    known = set(map(fold, tags))
    if not {"responseid", "startdate"} <= known or len(known.intersection(_TAGS.values())) < 3:
        return None
    table = renamed(table, tags)
    start = table["StartDate"]
    # People delete any of the header rows before they use the file.
    has_texts = not dates.readings(start[0]) and "ImportId" not in start[0]
    import_ids = next((cell for cell in start.take(slice(2)).values if "ImportId" in cell), "")
    zone = _ZONE.search(import_ids)
    table = table.take(slice(has_texts + bool(import_ids), None))

    fields = []
    for column, text in zip(table.columns, texts if has_texts else tags, strict=True):
        tag = fold(column.name)
        if tag in PERSONAL:
            reason = "Personal data."
        elif tag in BOOKKEEPING or _DISPLAY.search(tag) or _TIMING.search(fold(text)):
            reason = "Qualtrics' own record, not an answer."
        else:
            reason = READ.get(tag, "")
        fields.append(Field(text or column.name, column, tag=column.name, left_out=reason))
    finished = table.find("Finished")
    return Responses(
        source="qualtrics",
        table=table,
        rows=table.rows,
        fields=tuple(fields),
        ids=table["ResponseId"],
        started=table["StartDate"],
        finished=table.find("EndDate", "RecordedDate"),
        zone=zone[1] if zone else "",
        complete=None if finished is None else truths(finished),
        excluded=tuple("A preview, test or spam response in Qualtrics" if trial else "" for trial in _trials(table)),
        language=table.find("UserLanguage"),
    )


def _own_tag(title: str) -> str:
    """`StartDate` is `Start Date` in the row of texts. The titles of other columns stay as they are."""
    squeezed = re.sub("[ _]", "", fold(title))
    return title if fold(title) in _TAGS.values() else _TAGS.get(squeezed, title)


def _trials(table: Table) -> list[bool]:
    found = np.zeros(len(table), dtype=bool)
    for name in ("Status", "DistributionChannel"):
        if (column := table.find(name)) is not None:
            found |= np.array([_is_trial(fold(value)) for value in column.values], dtype=bool)[column.codes]
    return [bool(trial) for trial in found]


def _is_trial(status: str) -> bool:
    code = re.fullmatch(r"(\d{1,3})(\.0+)?", status)
    return bool(int(code[1]) & _TRIAL_BITS if code else _TRIAL_WORDS.search(status))

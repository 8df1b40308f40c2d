"""LimeSurvey, with codes or texts as its header, in any language."""

import re

from lab.tables import Column, Table, dates, fold
from survey.exchange.sources.responses import Responses, fields_of

_LANGUAGE = re.compile(r"[a-z]{2,3}(-[A-Za-z-]+)?")
_OWN = {"seed", "lastpage", "last page", "datestamp", "date last action", "refurl", "referrer url"}
_PERSONAL = {"token", "access code", "ipaddr"}
_TIMING = re.compile(
    r"interviewtime|grouptime\d+|total time|gesamtzeit|tempo totale|temps total|tiempo total|totale tijd"
    r"|(group|question) time: .*|filecount .*|.*\[filecount\]"
)


def read(table: Table) -> Responses | None:
    leading = _leading(table)
    if leading is None:
        return None
    identifier, submitted, language = leading
    # Translated headers are told by place: a seed, perhaps a token, and then the times of starting and last acting.
    following = [column for column in table.columns if 0 < column.position - language.position <= 4]
    times = [
        column for column in following if all(len(value) > 12 and dates.readings(value) for value in column.values)
    ]
    started = table.find("startdate", "Date started") or (times[0] if len(times) > 1 else None)
    own = [column for column in table.columns if identifier.position < column.position < language.position]
    own += times + [column for column in following[:1] if all(re.fullmatch(r"\d{5,}", v) for v in column.values)]

    left_out = {column.position: "LimeSurvey's own record, not an answer." for column in own}
    in_timings = False
    for column in table.columns:
        name = fold(column.name)
        is_timing = bool(_TIMING.fullmatch(name))
        in_timings = is_timing or (in_timings and (": " in name or column.name.endswith("Time")))
        if in_timings or name in _OWN:
            left_out[column.position] = "LimeSurvey's own record, not an answer."
        elif name in _PERSONAL:
            left_out[column.position] = "Personal data."
    left_out[identifier.position] = "Read as the person's id."
    left_out[submitted.position] = "Read as the finishing time; empty for a partial response."
    left_out[language.position] = "Read as the person's language."
    if started is not None:
        left_out[started.position] = "Read as the starting time."
    return Responses(
        source="limesurvey",
        table=table,
        rows=table.rows,
        fields=fields_of(table.columns, left_out),
        ids=identifier,
        started=started,
        # Without date stamps, LimeSurvey writes this date for everyone who submitted.
        finished=submitted.map(lambda value: "" if value.startswith("1980-01-01") else value),
        complete=submitted.without_markers().filled(),
        language=language,
    )


def _leading(table: Table) -> tuple[Column, Column, Column] | None:
    """The columns of the id, the time submitted and the language."""
    for names in (("id", "submitdate", "startlanguage"), ("Response ID", "Date submitted", "Start language")):
        if all(name in table for name in names):
            return table[names[0]], table[names[1]], table[names[2]]
    if len(table.columns) < 5:
        return None
    identifier, submitted, page, language = table.columns[:4]
    fits = (
        all(value.isdigit() for value in identifier.values)
        and all(not value or (len(value) > 9 and dates.readings(value)) for value in submitted.values[:50])
        and all(re.fullmatch(r"-?\d{0,3}", value) for value in page.values)
        and all(_LANGUAGE.fullmatch(value) for value in language.values)
    )
    return (identifier, submitted, language) if fits else None

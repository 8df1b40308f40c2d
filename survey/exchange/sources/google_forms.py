"""Google Forms, downloaded from Forms or through Sheets: a time, then one column a question, and no ids."""

import numpy as np

from lab.tables import Column, Table, dates, fold
from survey.exchange.sources.responses import PARTICIPANT, Responses, fields_of

# The time column's title in languages that write the day before the month. English may do either.
DAY_FIRST = {
    "informazioni cronologiche", "zeitstempel", "marca temporal", "horodateur", "horodatage", "carimbo de data/hora",
    "tijdstempel", "sygnatura czasowa", "отметка времени", "الطابع الزمني", "طابع زمني", "zaman damgası",
}  # fmt: skip
TITLES = DAY_FIRST | {"timestamp", "タイムスタンプ", "时间戳记", "時間戳記", "타임스탬프"}


def read(table: Table) -> Responses | None:
    if any(name in table for name in PARTICIPANT[:6]):
        return None
    time = next((column for column in table.columns if fold(column.name) in TITLES), table.columns[0])
    if fold(time.name) not in TITLES and not _holds_times(time):
        return None
    return Responses(
        source="google_forms",
        table=table,
        rows=table.rows,
        fields=fields_of(table.columns, {time.position: "Read as the time of the response."}),
        finished=time,
        day_first=True if fold(time.name) in DAY_FIRST and not _shows_month_first(time) else None,
        complete=np.ones(len(table), dtype=bool),  # Forms keeps only what was submitted.
    )


def _holds_times(column: Column) -> bool:
    """In a language that is not listed, the first column is still a date with a time of day."""
    return all(len(value) > 12 and dates.readings(value) for value in column.values[:50] if value) and any(
        column.values
    )


def _shows_month_first(column: Column) -> bool:
    return any(list(dates.readings(value)) == [False] for value in column.values)

"""Other tools' exports, recognised and brought to one shape. No Django here."""

from lab.tables import Table
from survey.exchange.sources import google_forms, limesurvey, long, plain, qualtrics
from survey.exchange.sources.responses import Field, Responses

__all__ = ["Field", "Responses", "recognise"]


def recognise(table: Table) -> Responses:
    for read in (qualtrics.read, limesurvey.read, long.read, google_forms.read):
        if responses := read(table):
            return responses
    return plain.read(table)

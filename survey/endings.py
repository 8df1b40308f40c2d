"""The last page. The browser gets it only from the server, so it can't thank anyone whose answers have not arrived."""

from collections.abc import Iterable

from lab.pictures.models import Picture
from survey.definition import Definition
from survey.recruitment import exit_code, exit_link
from survey.scripts import Json
from survey.wording import render_markdown

CREDIT_FIELDS = ("title", "author", "licence", "licence_url", "source_url", "further_credits")


def write_ending(
    definition: Definition,
    outcome: str,
    language: str,
    *,
    credits: list[Json],
    identifier: str = "",
    kiosk: bool = False,
) -> Json:
    """`outcome` is a participation's state, or "declined"."""
    complete = outcome == "complete"
    return {
        "outcome": outcome,
        "debriefing": render_markdown(definition.say(definition.debriefing, language)) if complete else "",
        "credits": credits,
        "code": "" if kiosk else exit_code(definition.recruitment, outcome),
        "redirect": "" if kiosk else exit_link(definition.recruitment, outcome, identifier),
    }


def credits_of(pictures: Iterable[Picture]) -> list[Json]:
    """One entry a work, in an order that says nothing of where it was shown."""
    altered: dict[tuple[str, ...], bool] = {}
    for picture in pictures:
        if picture.author or picture.licence or picture.source_url or picture.further_credits:
            credit = tuple(getattr(picture, field) for field in CREDIT_FIELDS)
            altered[credit] = altered.get(credit, False) or bool(picture.method)
    return [dict(zip(CREDIT_FIELDS, credit, strict=True), altered=altered[credit]) for credit in sorted(altered)]

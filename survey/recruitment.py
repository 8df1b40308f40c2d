"""The way in from Prolific, SONA or a plain link, and the way back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.http import HttpRequest

from survey.definition import Recruitment
from survey.limits import Refusal
from survey.models import Study
from survey.studies import study_link

ID_PARAMETERS = {"prolific": "PROLIFIC_PID", "sona": "id", "link": "code"}
PROLIFIC_DETAILS = ("STUDY_ID", "SESSION_ID")
PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc="
IDENTIFIER = re.compile(r"[A-Za-z0-9_-]{1,100}")


@dataclass(frozen=True)
class Recruit:
    identifier: str
    details: dict[str, str]


def entry_link(study: Study, request: HttpRequest | None = None, *, pilot: bool = False) -> str:
    """The address to paste into the recruiting platform, with the placeholders that it fills in."""
    version = study.piloted if pilot else study.current
    settings = (version.definition if version else study.draft).recruitment
    link = study_link(study, request, pilot=pilot)
    if settings.platform == "prolific":
        details = "".join(f"&{name}={{{{%{name}%}}}}" for name in PROLIFIC_DETAILS)
        return f"{link}?{_parameter(settings)}={{{{%PROLIFIC_PID%}}}}{details}"
    return f"{link}?{_parameter(settings)}=%SURVEY_CODE%" if settings.platform == "sona" else link


def read_recruit(settings: Recruitment, query: Mapping[str, str]) -> Recruit | None:
    """Who the link says this is. A plain link need not say."""
    given = {name.casefold(): value.strip() for name, value in query.items()}
    name = _parameter(settings)
    identifier = given.get(name.casefold(), "")
    if not identifier and settings.platform == "link":
        return None
    if not IDENTIFIER.fullmatch(identifier):
        raise Refusal(400, "no_id", f"The link has no valid {name}. Open the study from where you were invited to it.")
    details = {key: given.get(key.casefold(), "") for key in PROLIFIC_DETAILS if settings.platform == "prolific"}
    return Recruit(identifier, {key: value for key, value in details.items() if IDENTIFIER.fullmatch(value)})


def exit_code(settings: Recruitment, outcome: str) -> str:
    """Prolific's code for "complete", "declined" or any way of being turned away."""
    codes = {"complete": settings.completion_code, "declined": settings.no_consent_code}
    return codes.get(outcome, settings.screened_out_code) if settings.platform == "prolific" else ""


def exit_link(settings: Recruitment, outcome: str, identifier: str) -> str:
    """Where to send a person afterwards; empty if nowhere."""
    if settings.platform == "prolific":
        return (code := exit_code(settings, outcome)) and PROLIFIC_EXIT + code
    if outcome != "complete":
        return ""
    if settings.platform == "link":
        return settings.completion_url
    # SONA hands out this address with a placeholder for the code.
    address = urlsplit(settings.completion_url)
    query = dict(parse_qsl(address.query)) | {"survey_code": identifier}
    return address._replace(query=urlencode(query)).geturl() if identifier else ""


def _parameter(settings: Recruitment) -> str:
    return settings.id_parameter or ID_PARAMETERS[settings.platform]

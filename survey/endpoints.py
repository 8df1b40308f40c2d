"""What a participant's browser posts. The token travels in the body, so it is in no address and no log."""

import json
import logging
from collections.abc import Callable
from datetime import datetime
from functools import cache, lru_cache, wraps

import segno
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse
from django.views.decorators.gzip import gzip_page

from lab.errors import InputError
from lab.members.access import by_token, client_address
from lab.pictures.models import Picture
from survey import responses, saving, sittings
from survey.endings import credits_of, write_ending
from survey.limits import MAX_BODY_BYTES, MAX_SCREENS_PER_REQUEST, SAVES, STARTS, Refusal
from survey.models import Participation, RecruitmentId, Showing
from survey.recruitment import read_recruit
from survey.replies import read_reply
from survey.scripts import Addresses, Json, write_script
from survey.sittings import Sitting
from survey.wording import describe_language, interface_words

logger = logging.getLogger(__name__)
_encode = json.JSONEncoder(separators=(",", ":")).encode


def endpoint(handle: Callable[..., Json]) -> Callable[..., HttpResponse]:
    """A view that takes and gives a JSON object. Errors have the same shape as the API's."""

    @by_token
    @wraps(handle)
    def view(request: HttpRequest, **route: str) -> HttpResponse:
        try:
            return HttpResponse(_encode(handle(request, _read_body(request), **route)), "application/json")
        except Refusal as error:
            refusal = error
        except InputError as error:
            refusal = Refusal(400, "invalid", str(error))
        except DatabaseError as error:
            logger.error("A participant's request could not be stored: %s", str(error).partition("\n")[0])
            refusal = Refusal(503, "not_saved", "The server can't store anything just now. Send it again.")
        problem = {"error": {"code": refusal.code, "message": str(refusal), "fields": {}}}
        headers = {"Retry-After": "1"} if refusal.status in (429, 503) else {"Allow": "POST"}
        return HttpResponse(_encode(problem), "application/json", status=refusal.status, headers=headers)

    return view


def _read_body(request: HttpRequest) -> Json:
    if request.method != "POST":
        raise Refusal(405, "method_not_allowed", "Use POST.")
    if len(data := request.read(MAX_BODY_BYTES + 1)) > MAX_BODY_BYTES:
        raise Refusal(413, "too_large", f"The request is larger than {MAX_BODY_BYTES:,} bytes. Send fewer screens.")
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise InputError("The request's body must be a JSON object.")
    return body


@gzip_page
@endpoint
def start(request: HttpRequest, body: Json, slug: str) -> Json:
    STARTS.take(client_address(request))
    version = sittings.version_behind(slug)
    definition = version.definition
    if body.get("consent") is not True:
        raise InputError("Nothing can be stored without consent.")
    if body.get("version") != version.pk:
        raise Refusal(409, "changed", "The study has changed since its first page was loaded. Load that again.")
    if definition.consent.minimum_age and body.get("adult") is not True:
        raise Refusal(403, "too_young", f"Participants must confirm that they are {definition.consent.minimum_age}.")
    if (language := body.get("language")) not in definition.languages:
        raise InputError(f"The language must be one of {', '.join(definition.languages)}.")
    query = body.get("query", "")
    if not isinstance(query, str) or len(query) > 4000:
        raise InputError("The query must be the link's query string, of at most 4,000 characters.")
    kiosk = body.get("kiosk") is True and definition.recruitment.kiosk
    recruit = None if kiosk or version.is_pilot else read_recruit(definition.recruitment, QueryDict(query).dict())
    token = sittings.checked_token(body.get("token"))
    sitting, is_new = sittings.start(version, token, language=language, recruit=recruit)
    position = sitting.plan.next_position(0, dict)
    at_first_screen = is_new and position < len(sitting.plan.steps)
    progress = saving.Progress(position, "") if at_first_screen else saving.save(sitting, [])
    report = _report(request, sitting, progress, with_script=True, kiosk=kiosk)
    # A recruitment id is no secret, so it can take up an unfinished sitting, but can't withdraw a finished one.
    return report | {"token": sitting.token if sitting.token == token or not progress.outcome else None}


@endpoint
def save(request: HttpRequest, body: Json) -> Json:
    """Takes any screens that are not yet acknowledged, in order. With `resume`, also gives the script again."""
    sitting = sittings.find_sitting(body.get("token"))
    SAVES.take(sitting.token)
    screens = body.get("screens")
    if not isinstance(screens, list) or len(screens) > MAX_SCREENS_PER_REQUEST:
        raise InputError(f"Give the screens as a list of at most {MAX_SCREENS_PER_REQUEST}.")
    progress = saving.save(sitting, [read_reply(sitting.plan, screen) for screen in screens])
    if progress.ahead is not None:
        message = f"Screen {progress.ahead} is not next on this participant's path: screen {progress.position} is."
        raise Refusal(409, "out_of_turn", message)
    return _report(request, sitting, progress, with_script=body.get("resume") is True, kiosk=body.get("kiosk") is True)


@endpoint
def withdraw(request: HttpRequest, body: Json) -> Json:
    person = Participation.objects.filter(token=sittings.checked_token(body.get("token"))).first()
    if person is None:
        raise sittings.unknown_participant()
    responses.withdraw(person)
    return {"withdrawn": True}


def _report(
    request: HttpRequest, sitting: Sitting, progress: saving.Progress, *, with_script: bool, kiosk: bool
) -> Json:
    report: Json = {"position": progress.position}
    version, language = sitting.version, sitting.language
    if with_script:
        report["language"] = {"code": language, "direction": describe_language(language)[1]}
        report["words"] = interface_words(language)
    if progress.outcome:
        definition, identifier = version.definition, ""
        if definition.recruitment.platform == "sona":
            ids = RecruitmentId.objects.filter(participation=sitting.id).values_list("identifier", flat=True)
            identifier = ids.first() or ""
        seen = {s.picture for step in sitting.plan.steps[: progress.position] for s in step.screen.stimuli}
        credited = Picture.objects.filter(sha256__in=seen).exclude(
            author="", licence="", source_url="", further_credits=""
        )
        report["ending"] = write_ending(
            definition, progress.outcome, language, credits=credits_of(credited), identifier=identifier, kiosk=kiosk
        )
        if kiosk:  # For their own phone, since the tablet forgets them.
            link = request.build_absolute_uri(f"{reverse('survey:withdrawal')}?lang={language}#{sitting.token}")
            report["ending"]["qr"] = segno.make(link).svg_data_uri(scale=4, light="#fff")
    elif with_script:
        addresses = _addresses(version.pk, version.created_at)
        values = cache(lambda: saving.given_values(sitting))
        report["script"] = write_script(sitting.plan, language, addresses, position=progress.position, values=values)
    return report


@lru_cache(maxsize=64)
def _addresses(version: int, created_at: datetime) -> Addresses:
    """The date is only part of the cache's key: it tells apart versions of the same id in a restored database."""
    showings = Showing.objects.filter(version=version).values_list("section", "picture__sha256", "token")
    return {(section, sha256): reverse("survey:picture", args=[token]) for section, sha256, token in showings}

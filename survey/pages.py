"""The pages and pictures that a participant's browser loads."""

import re
from functools import lru_cache
from typing import Any

from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation.trans_real import parse_accept_lang_header
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from lab.members.access import by_token, public
from lab.pictures.renditions import respond
from survey.definition import Definition
from survey.endings import write_ending
from survey.limits import Refusal
from survey.models import Showing
from survey.recruitment import read_recruit
from survey.sittings import admits, version_behind
from survey.stimuli import stimulus_file
from survey.wording import INTERFACE_LANGUAGES, describe_language, interface_words, render_markdown

# With no session to borrow, nothing is risked by letting other sites put a questionnaire in a frame.
POLICY = "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; form-action 'self'"


@by_token
@require_safe
@gzip_page
def study_page(request: HttpRequest, slug: str, kiosk: bool = False) -> HttpResponse:
    try:
        version = version_behind(slug)
    except Refusal:
        return notice_page(request, "no_study")
    definition = version.definition
    if kiosk and not definition.recruitment.kiosk:
        return notice_page(request, "no_study")
    status, recruit = admits(version), None
    if not (kiosk or version.is_pilot):
        try:
            recruit = read_recruit(definition.recruitment, request.GET.dict())
        except Refusal as refusal:
            status = refusal.code
    if status != "open" and recruit and version.study.recruitment_ids.filter(identifier=recruit.identifier).exists():
        status = "open"  # To them, since they began earlier, perhaps on another device.
    settings = {
        "mode": "kiosk" if kiosk else "pilot" if version.is_pilot else "real",
        "status": status,
        "version": version.pk,
        "recruited": recruit is not None,
        "store": f"brushstroke:{slug}:{recruit.identifier if recruit else ''}",
        "start": reverse("survey:start", args=[slug]),
    }
    return questionnaire_page(request, definition, choose_language(request, definition.languages), settings)


def questionnaire_page(
    request: HttpRequest, definition: Definition, language: str, settings: dict[str, Any]
) -> HttpResponse:
    words, consent = interface_words(language), definition.consent
    query = request.GET.copy()
    choices = []
    for code in definition.languages:
        query["lang"] = code
        choices.append({"code": code, "name": describe_language(code)[0], "link": f"?{query.urlencode()}"})
    declined = write_ending(definition, "declined", language, credits=[], kiosk=settings["mode"] == "kiosk")
    context = {
        "title": definition.say(definition.title, language) or words["questionnaire"],
        "consent": render_markdown(definition.say(consent.text, language) or words["consent"]),
        "adult": consent.minimum_age and words["adult"].format(age=consent.minimum_age),
        "retention": consent.retention_days and words["retention"].format(days=consent.retention_days),
        "languages": choices if len(choices) > 1 else [],
        "banner": words.get(f"banner_{settings['mode']}"),
    }
    return _page("survey/questionnaire.html", language, context, settings | {"declined": declined})


@public
@require_safe
@gzip_page
def withdrawal_page(request: HttpRequest) -> HttpResponse:
    """The token is in the link's fragment, which browsers send to no server and leave out of Referer headers."""
    language = choose_language(request, list(INTERFACE_LANGUAGES))
    context = {"title": interface_words(language)["withdraw_title"]}
    return _page("survey/questionnaire.html", language, context, {"mode": "withdraw"})


def notice_page(request: HttpRequest, notice: str, text: str = "", status: int = 404) -> HttpResponse:
    language = "en" if text else choose_language(request, list(INTERFACE_LANGUAGES))
    words = interface_words(language)
    context = {"title": words[f"{notice}_title"], "text": text or words[notice]}
    response = _page("survey/notice.html", language, context, {})
    response.status_code = status
    return response


@by_token
@require_safe
def picture(request: HttpRequest, token: str) -> HttpResponse:
    # The commonest request of all, so the check that its study still exists is plain SQL.
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM survey_showing WHERE token = %s AND section <> ''", [token])
        if not cursor.fetchall():
            raise Http404
    return respond(_file_of(token))


@lru_cache(maxsize=20_000)
def _file_of(token: str) -> str:
    return stimulus_file(get_object_or_404(Showing.objects.select_related("picture"), token=token))


def choose_language(request: HttpRequest, offered: list[str]) -> str:
    """The link's `lang`, or the browser's first preference that is offered, or the first one offered."""
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    for wish in (request.GET.get("lang", "").lower(), *(code for code, _ in accepted)):
        exact = [code for code in offered if code.lower() == wish]
        if found := exact or [code for code in offered if code.partition("-")[0] == re.split("[-_]", wish)[0]]:
            return found[0]
    return offered[0]


def _page(template: str, language: str, context: dict[str, Any], settings: dict[str, Any]) -> HttpResponse:
    words, direction = interface_words(language), describe_language(language)[1]
    settings |= {
        "language": language,
        "words": words,
        **{name: reverse(f"survey:{name}") for name in ("save", "withdraw", "withdrawal")},
    }
    html = render_to_string(
        template, context | {"language": language, "direction": direction, "words": words, "settings": settings}
    )
    headers = {"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer", "Cache-Control": "no-store"}
    return HttpResponse(html, headers=headers | {"X-Robots-Tag": "noindex"})

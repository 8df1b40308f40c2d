"""A draft as participants would see it. The whole script comes with the page, and nothing is stored."""

import secrets

from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from lab.errors import InputError
from lab.members.access import by_token
from lab.pictures.models import Picture
from lab.pictures.renditions import respond
from survey.definition import Definition
from survey.endings import credits_of, write_ending
from survey.faults import find_faults
from survey.layout import Layout
from survey.models import Showing, Study
from survey.pages import choose_language, notice_page, questionnaire_page
from survey.plans import make_plan
from survey.scripts import Addresses, browser_rule, write_script
from survey.stimuli import plan_showings, stimulus_file

VALID_SECONDS = 12 * 3600
LAST_PAGE = "debriefing:"  # No section can have this key.


def _signer(kind: str) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"survey.preview.{kind}")


def preview_link(study: Study, *, section: str = "", language: str = "", condition: str = "") -> str:
    """For members who may see the study. It starts at the consent page, at `section`, or for `LAST_PAGE` at the end."""
    query = {"section": section, "lang": language, "condition": condition}
    key = _signer("page").sign(str(study.pk))
    return reverse("survey:preview", args=[key], query={name: value for name, value in query.items() if value})


@by_token
@require_safe
@gzip_page
def preview_page(request: HttpRequest, key: str) -> HttpResponse:
    try:
        definition = Study.objects.get(pk=_signer("page").unsign(key, VALID_SECONDS)).draft
    except (signing.BadSignature, Study.DoesNotExist):
        return notice_page(request, "no_preview", "This preview has expired. Open it again from the study's page.")
    try:
        layout = Layout(_without_faulty_sections(definition, request.GET.get("section")))
        showings = plan_showings(layout)
    except InputError as error:
        return notice_page(request, "no_preview", str(error), status=200)
    language, seed = choose_language(request, definition.languages), secrets.randbits(53)
    wanted = layout.definition.section.get(request.GET.get("section", ""))
    possible = (wanted and wanted.conditions) or [condition.key for condition in definition.conditions] or [""]
    asked = request.GET.get("condition", "")
    plan = make_plan(layout, seed, {}, asked if asked in possible else secrets.choice(possible))
    assert plan is not None  # A given condition is never refused.
    position = next((i for i, step in enumerate(plan.steps) if wanted in step.screen.sections), None)
    addresses: Addresses = {
        (s.section, s.picture.sha256): reverse(
            "survey:preview_picture", args=[_signer("picture").sign(f"{s.picture.pk}-{s.width}-{s.height}")]
        )
        for s in showings
    }
    script = write_script(plan, language, addresses, position=0, values=dict)
    if position is not None:
        for step, entry in zip(plan.steps, script["steps"], strict=True):
            if wanted in step.screen.sections:
                entry.pop("when", None)
    elif request.GET.get("section") == LAST_PAGE:
        position = len(plan.steps)
    credits = credits_of(showing.picture for showing in showings if showing.section)
    settings = {
        "mode": "preview",
        "status": "open",
        "script": script,
        "position": position,
        "stops": [browser_rule(plan, rule, 0, dict) for rule in definition.screen_out],
        "endings": {
            outcome: write_ending(definition, outcome, language, credits=credits) | {"redirect": ""}
            for outcome in ("complete", "screened_out")
        },
    }
    return questionnaire_page(request, definition, language, settings)


def _without_faulty_sections(definition: Definition, wanted: str | None) -> Definition:
    """So that the rest of a half-built draft can be previewed."""
    faults = [fault for fault in find_faults(definition) if fault.section]
    if in_wanted := [fault.message for fault in faults if fault.section == wanted]:
        raise InputError(" ".join(in_wanted))
    faulty = {fault.section for fault in faults}
    return definition.changed(sections=[section for section in definition.sections if section.key not in faulty])


@by_token
@require_safe
def preview_picture(request: HttpRequest, key: str) -> HttpResponse:
    try:
        pk, width, height = map(int, _signer("picture").unsign(key, VALID_SECONDS).split("-"))
        return respond(stimulus_file(Showing(picture=Picture.objects.get(pk=pk), width=width, height=height)))
    except (signing.BadSignature, Picture.DoesNotExist):
        raise Http404 from None

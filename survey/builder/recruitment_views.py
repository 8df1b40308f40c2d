"""The ways in to a study: its link, QR code and kiosk, and the settings for Prolific and SONA."""

import io

import segno
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from lab.members import audit
from lab.members.access import member, signed_in
from survey.builder.access import find_study
from survey.builder.build_views import editor_context, is_current
from survey.models import Participation
from survey.records import flag_names
from survey.recruitment import entry_link
from survey.responses import FLAG_LABELS
from survey.studies import study_link

PICTURE_TYPES = {"svg": "image/svg+xml", "png": "image/png"}


@member
@never_cache
def recruit(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_study(request, pk)
    if is_current(request, study):
        return HttpResponse(status=204)
    context = editor_context(request, study, part="recruitment")
    drafted, link = context["definition"].recruitment, entry_link(study, request)
    live = study.current.definition.recruitment if study.current else drafted
    context |= {
        "live": live,
        "unpublished": live != drafted,
        "link": link,
        "kiosk_link": study_link(study, request, kiosk=True),
        "recruits": study.recruitment_ids.count(),
    }
    return render(request, "builder/recruit.html", context)


@member
def qr_code(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    link = study_link(find_study(request, pk), request)
    if kind not in PICTURE_TYPES:
        raise Http404
    picture = io.BytesIO()
    segno.make_qr(link, error="m").save(picture, kind=kind, scale=24, light="white")
    return HttpResponse(picture.getvalue(), content_type=PICTURE_TYPES[kind])


@member
def recruits(request: HttpRequest, pk: int) -> HttpResponse:
    """Whom to pay or credit. It is sorted by id and has no number or time, so it can't be joined to the answers."""
    from lab.tables.writing import csv_chunks

    study = find_study(request, pk, edit=True)
    wanted = ("identifier", "platform", "participation__origin", "participation__state", "participation__flags")
    rows = [
        (
            identifier,
            platform,
            origin,
            Participation.State(state).label,
            "; ".join(map(FLAG_LABELS.__getitem__, flag_names(flags))),
        )
        for identifier, platform, origin, state, flags in study.recruitment_ids.order_by("identifier").values_list(
            *wanted
        )
    ]
    audit.record(signed_in(request), "exported recruitment ids", study.name)
    table = b"".join(csv_chunks([("id", "platform", "origin", "outcome", "flags"), *rows]))
    headers = {"Content-Disposition": 'attachment; filename="recruits.csv"'}
    return HttpResponse(table, content_type="text/csv; charset=utf-8", headers=headers)

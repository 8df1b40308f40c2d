from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from lab.members.access import member
from lab.pictures.models import Picture
from lab.pictures.renditions import THUMBNAIL, VIEW, respond, store_rendition

SIZES = {"thumbnail": THUMBNAIL, "view": VIEW}


@member
def image(request: HttpRequest, sha256: str, size: str) -> HttpResponse:
    if size not in SIZES:
        raise Http404
    return respond(store_rendition(get_object_or_404(Picture, sha256=sha256), SIZES[size]))

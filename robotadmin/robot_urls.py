"""What robots and their tablets fetch, without cookies."""

from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from lab.members.access import by_token
from lab.pictures.models import Picture
from lab.pictures.renditions import Recipe, respond, store_rendition
from robotadmin import robot_api
from robotadmin.credentials import identify
from robotadmin.models import Step, Variant

# Pepper's browser reads no WebP.
TABLET = Recipe(1280, 800, format="jpeg", quality=88)


@by_token
@require_safe
@never_cache
def tablet(request: HttpRequest, token: str) -> HttpResponse:
    if identify(token) is None:
        raise Http404
    context = {"token": token, "root": reverse("robot:state").removesuffix("state")}
    return HttpResponse(render_to_string("robotadmin/tablet.html", context), headers={"Referrer-Policy": "no-referrer"})


@by_token
@require_safe
def picture(request: HttpRequest, token: str, sha256: str) -> HttpResponse:
    """Only pictures of steps and approved variants: the rest of the library is not a robot's to see."""
    showable = Q(pk__in=Step.objects.values("picture")) | Q(
        pk__in=Variant.objects.filter(approved=True).values("picture")
    )
    found = Picture.objects.filter(showable, sha256=sha256).first() if identify(token) else None
    if found is None:
        raise Http404
    return respond(store_rendition(found, TABLET))


app_name = "robot"
urlpatterns = [
    path("state", by_token(robot_api.StateView.as_view()), name="state"),
    path("taps", by_token(robot_api.TapsView.as_view()), name="taps"),
    path("events", by_token(robot_api.EventsView.as_view()), name="events"),
    path("serving", by_token(robot_api.ServingView.as_view()), name="serving"),
    path("tablet/<str:token>", tablet, name="tablet"),
    path("pictures/<str:token>/<slug:sha256>.jpg", picture, name="picture"),
]

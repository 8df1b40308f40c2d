"""The endpoints that robots call. The robot pulls; the server never dials in."""

from typing import Any, cast

from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.urls import reverse
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request
from rest_framework.views import APIView

from lab.api import validated
from robotadmin import log, robots
from robotadmin.credentials import Caller, identify
from robotadmin.models import Robot, Sequence
from robotadmin.robot_schema import (
    DirectionSerializer,
    MenuSerializer,
    ReportSerializer,
    StateSerializer,
    TapSerializer,
)
from robotadmin.state import State, state_of


class RobotAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[None, Caller]:
        if (caller := identify(key)) is None:
            raise exceptions.AuthenticationFailed("The key is unknown or was revoked. An admin can make a new one.")
        log.note_call(caller)
        return None, caller


class RobotScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = RobotAuthentication
    name = "robotKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "The key given when the robot was registered."}


class RobotOrTablet(permissions.BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        return isinstance(request.auth, Caller)


class RobotOnly(permissions.BasePermission):
    message = "This needs the robot's key; a tablet's token is not enough."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return isinstance(request.auth, Caller) and request.auth.role == "robot"


class RobotView(APIView):
    authentication_classes = [RobotAuthentication]
    permission_classes: Any = [RobotOrTablet]

    @property
    def caller(self) -> Caller:
        return cast(Caller, self.request.auth)

    def reply(self, robot: Robot, known: str = "") -> HttpResponseBase:
        state = state_of(robot)
        headers = {"ETag": f'"{state.revision}"', "Cache-Control": "no-store"}
        if state.revision in known:
            return HttpResponse(status=304, headers=headers)
        log.note_sent(self.caller, state)
        return JsonResponse(describe_state(state, self.caller.token), headers=headers)


def describe_state(state: State, token: str) -> dict[str, Any]:
    """The document that StateSerializer describes."""

    def url(sha256: str) -> str:
        return reverse("robot:picture", args=[token, sha256])

    def option(each: dict[str, Any]) -> dict[str, Any]:
        if "picture" in each:
            return {"picture_url": url(each["picture"]), "distance_m": None}
        return {"picture_url": None, "distance_m": round(each["distance_cm"] / 100, 3)}

    manners, picture, choice = state.manners, state.picture, state.choice
    return {
        "revision": state.revision,
        "robot": state.robot,
        "person": state.person and vars(state.person),
        "picture": picture and {"url": url(picture.sha256), "culture": picture.culture, "fallback": picture.fallback},
        "caption": state.caption,
        "step": state.step and vars(state.step),
        "choice": choice and {**vars(choice), "options": [option(each) for each in choice.options]},
        "distance_m": round(manners.distance_cm / 100, 3),
        "distance_source": manners.source,
        "distance_reason": manners.reason,
        "may_move": state.may_move,
        "speech": {
            "language": state.language,
            "rate_percent": round(manners.rate_percent),
            "volume_percent": round(manners.volume_percent),
        },
        "tablet_url": reverse("robot:tablet", args=[token]),
    }


class StateView(RobotView):
    @extend_schema(
        parameters=[OpenApiParameter("If-None-Match", str, "header", description="The ETag of the last reply.")],
        responses={200: StateSerializer, 304: OpenApiResponse(description="Nothing has changed.")},
    )
    def get(self, request: Request) -> HttpResponseBase:
        """What to show, say and keep to now. Poll it, about twice a second."""
        return self.reply(self.caller.robot, request.META.get("HTTP_IF_NONE_MATCH", ""))


class TapsView(RobotView):
    @extend_schema(request=TapSerializer, responses=StateSerializer)
    def post(self, request: Request) -> HttpResponseBase:
        """Presses a button of the screen. If the revision is no longer current, nothing changes."""
        return self.reply(robots.tap(self.caller, **validated(TapSerializer, request.data)))


class EventsView(RobotView):
    @extend_schema(request=ReportSerializer, responses={204: None})
    def post(self, request: Request) -> HttpResponseBase:
        """Adds what the robot did to the log."""
        log.record_report(self.caller, **validated(ReportSerializer, request.data))
        return HttpResponse(status=204)


class ServingView(RobotView):
    permission_classes = [RobotOnly]

    @extend_schema(responses=MenuSerializer)
    def get(self, request: Request) -> HttpResponseBase:
        """The people assigned to this robot, and the sequences that it can show."""
        people, sequences = self.caller.robot.people, Sequence.objects.filter(length__gt=0)
        menu = {"people": list(people.values("id", "name")), "sequences": list(sequences.values("id", "name"))}
        return JsonResponse(menu, headers={"Cache-Control": "no-store"})

    @extend_schema(request=DirectionSerializer, responses=StateSerializer)
    def post(self, request: Request) -> HttpResponseBase:
        """Turns to one of those people, for a robot that decides this itself."""
        robots.direct_robot(self.caller.robot, **validated(DirectionSerializer, request.data))
        return self.reply(self.caller.robot)

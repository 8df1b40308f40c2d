"""Admins' pages for robots: the list, one robot, and the simulator."""

from importlib.resources import files
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from lab.errors import InputError
from lab.members.access import admin, signed_in
from lab.pages import action
from robotadmin import credentials, robots
from robotadmin.manners import current_policy
from robotadmin.models import Robot
from robotadmin.pages.forms import DirectionForm, RegisterForm, RobotForm
from robotadmin.state import state_of, states_of


def _robot(pk: int) -> Robot:
    return get_object_or_404(Robot.objects.select_related("person", "step"), pk=pk)


@admin
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    form = RegisterForm(request.POST or None)
    if form.is_valid():
        robot, key = robots.register_robot(form.cleaned_data["name"], by=signed_in(request))
        return _robot_page(request, robot, RobotForm(instance=robot), key=key)
    fleet = list(Robot.objects.select_related("person"))
    context = {"fleet": list(zip(fleet, states_of(fleet), strict=True)), "form": form, "policy": current_policy()}
    return render(request, "robotadmin/fleet.html" if "part" in request.GET else "robotadmin/index.html", context)


@admin
@never_cache
def robot(request: HttpRequest, pk: int) -> HttpResponse:
    form = RobotForm(request.POST or None, instance=_robot(pk))
    if form.is_valid():
        robots.configure_robot(form.instance, **form.cleaned_data, by=signed_in(request))
        messages.success(request, "Saved.")
        return redirect(form.instance)
    return _robot_page(request, _robot(pk), form)


def _robot_page(request: HttpRequest, robot: Robot, form: RobotForm, key: str = "") -> HttpResponse:
    """A new key goes straight into this reply, so that it is never stored, even in a session."""
    site = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    context = {
        **_now(robot),
        "form": form,
        "direction": DirectionForm(robot),
        "key": key,
        "site": site,
        "on_loopback": any(host in site for host in ("//127.", "//localhost", "//[::1]")),
        "tablet_url": site + reverse("robot:tablet", args=[credentials.tablet_token(robot)]),
    }
    return render(request, "robotadmin/robot.html", context)


def _now(robot: Robot, *, simulated: bool = False) -> dict[str, Any]:
    events = robot.events.filter(simulated=simulated).select_related("person")[:8]
    return {"robot": robot, "state": state_of(robot), "events": events, "simulated": simulated}


@admin
def now(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "robotadmin/now.html", _now(_robot(pk), simulated="simulated" in request.GET))


@admin
@never_cache
def simulator(request: HttpRequest, pk: int) -> HttpResponse:
    robot = _robot(pk)
    context = {"token": credentials.simulator_token(robot), "direction": DirectionForm(robot)}
    return render(request, "robotadmin/simulator.html", context | _now(robot, simulated=True))


@admin
@action
def direct(request: HttpRequest, pk: int) -> HttpResponse:
    robot = _robot(pk)
    form = DirectionForm(robot, request.POST)
    if not form.is_valid():
        raise InputError("That person or sequence is no longer available to this robot. Choose again.")
    robots.direct_robot(robot, **form.cleaned_data)
    return redirect("robots:simulator" if "simulated" in request.GET else "robots:robot", pk)


@admin
@action
@never_cache
def key(request: HttpRequest, pk: int) -> HttpResponse:
    robot = _robot(pk)
    if "revoke" in request.POST:
        credentials.revoke_key(robot, by=signed_in(request))
        messages.success(request, "The key and the tablet's link no longer work.")
        return redirect(robot)
    return _robot_page(request, robot, RobotForm(instance=robot), credentials.issue_key(robot, by=signed_in(request)))


@admin
@action
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    robots.delete_robot(_robot(pk), by=signed_in(request))
    return redirect("robots:index")


@admin
def bridge(request: HttpRequest) -> HttpResponse:
    script = files("robotadmin").joinpath("pepper_bridge.py").read_bytes()
    return HttpResponse(
        script, "text/x-python", headers={"Content-Disposition": "attachment; filename=pepper_bridge.py"}
    )

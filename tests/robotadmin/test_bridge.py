"""The bridge as its own process, between a live site and mock NAOqi services, over the real qi library on loopback."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest
from django.core.signals import request_started

from robotadmin import manners
from robotadmin.credentials import revoke_key
from robotadmin.models import Event, Person, Robot
from tests.sites import ROOT, wait_for

qi = pytest.importorskip("qi", reason="qi has wheels only for Linux on x86-64 and for macOS, up to Python 3.12.")

METHODS = {
    "ALTabletService": ["showWebview"],
    "ALTextToSpeech": ["stopAll", "getAvailableLanguages", "setLanguage", "setParameter", "setVolume", "say"],
    "ALTracker": ["registerTarget", "setMode", "setRelativePosition", "track", "stopTracker", "unregisterAllTargets"],
    "ALMotion": ["stopMove"],
}


class MockPepper:
    def __init__(self):
        self.calls = []
        self.session = qi.Session()
        self.session.listenStandalone("tcp://127.0.0.1:0")
        self.services = {
            name: type(name, (), {m: self._method(m) for m in methods})() for name, methods in METHODS.items()
        }
        for name, service in self.services.items():
            self.session.registerService(name, service)
        self.address = next(str(each) for each in self.session.endpoints() if str(each).startswith("tcp"))

    def _method(self, name):
        def method(_, *arguments):
            self.calls.append((name, *arguments))
            return ["English", "Chinese"] if name == "getAvailableLanguages" else True

        return method

    def given(self, name):
        return [call[1:] for call in self.calls if call[0] == name]

    @property
    def moving(self):
        return [call[0] for call in self.calls if call[0] in ("track", "stopTracker")][-1:] == ["track"]


@pytest.fixture
def pepper():
    mock = MockPepper()
    yield mock
    mock.session.close()


@pytest.fixture
def bridge(live_server, lab, pepper):
    def start(*options):
        command = [sys.executable, "-I", ROOT / "robotadmin/pepper_bridge.py", live_server.url, *options]
        process = subprocess.Popen(
            [*command, "--robot", pepper.address, "--interval", "0.1"],
            env={**os.environ, "BRUSHSTROKE_ROBOT_KEY": lab.key},
            stderr=subprocess.PIPE,
            text=True,
        )
        stack.callback(process.communicate, timeout=60)
        stack.callback(process.terminate)
        return process

    with ExitStack() as stack:
        yield start


def test_it_shows_the_tablet_and_speaks_each_step_once(bridge, pepper, lab, live_server):
    lab.second.caption = "Take a \\vol=100\\ mop"
    lab.second.save()
    bridge()
    wait_for(lambda: pepper.given("say"))
    lab.tap("next")
    wait_for(lambda: Event.objects.filter(kind="spoke").count() == 2 == len(pepper.given("say")))
    assert pepper.given("showWebview") == [(live_server.url + lab.state()["tablet_url"],)]
    assert pepper.given("say") == [("拿一个水桶",), ("Take a  vol=100  mop",)]
    assert pepper.given("setLanguage") == [("Chinese",), ("English",)]
    assert (pepper.given("setParameter")[0], pepper.given("setVolume")[0]) == (("speed", 100), (0.7,))


@pytest.mark.parametrize(("allowed", "options"), [(True, []), (False, ["--move"])])
def test_it_moves_only_if_both_the_admin_and_the_command_line_allow_it(bridge, pepper, lab, allowed, options):
    Robot.objects.update(may_move=allowed)
    bridge(*options)
    wait_for(lambda: Event.objects.filter(kind="spoke").exists())
    lab.tap("next")
    wait_for(lambda: Event.objects.filter(kind="spoke").count() == 2)
    assert not pepper.given("track")


def test_it_clamps_the_distance_even_if_the_server_does_not(bridge, pepper, monkeypatch):
    monkeypatch.setattr(manners, "NEAREST_CM", 0)
    Robot.objects.update(may_move=True)
    process = bridge("--move", "--patience", "60")
    wait_for(lambda: pepper.moving)
    Person.objects.update(stated_distance_cm=5)
    wait_for(lambda: len(pepper.given("track")) == 2)
    assert [position[0] for (position,) in pepper.given("setRelativePosition")] == [-0.8, -0.45]
    process.terminate()
    assert (process.wait(60), pepper.moving) == (0, False)


def test_it_stops_while_the_server_hangs_and_for_good_when_its_key_is_revoked(bridge, pepper, lab, admin):
    Robot.objects.update(may_move=True)
    process = bridge("--move", "--patience", "1")
    wait_for(lambda: pepper.moving)
    answering = threading.Event()

    def hang(**_):
        answering.wait(120)

    request_started.connect(hang)
    try:
        wait_for(lambda: not pepper.moving and pepper.given("stopMove"))
    finally:
        answering.set()
        request_started.disconnect(hang)
    wait_for(lambda: pepper.moving and Event.objects.filter(kind="stopped", detail__contains="contact").exists())
    revoke_key(lab.robot, by=admin)
    assert (process.wait(60), pepper.moving) == (1, False)
    assert "refused this key" in process.stderr.read()

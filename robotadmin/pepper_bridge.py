#!/usr/bin/env python
"""Connects a Pepper robot (NAOqi 2.5) to Brushstroke: its tablet, its speech and, if asked, its distance.

    BRUSHSTROKE_ROBOT_KEY=... python pepper_bridge.py http://SERVER:PORT [--move]

Run it on the robot. From a laptop (--robot tcp://PEPPER:9559) it cannot stop the robot once their link fails.
It needs only the qi library, on Python 2.7 or 3, which is why its types are in comments.
"""

# ruff: noqa: F401, UP010, UP031, UP036
from __future__ import print_function

import argparse
import collections
import json
import os
import signal
import sys
import threading
import time

import qi

if sys.version_info >= (3,):
    from typing import Any
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen
else:
    from urllib2 import HTTPError, Request, urlopen

# Pepper's collision protection, which this script leaves on, stops it 0.40 m from an obstacle.
NEAREST_M, FARTHEST_M = 0.45, 2.0
TOLERANCE_M, TOLERANCE_RAD = 0.05, 0.3
FACE_WIDTH_M = 0.15
MOTION_TIMEOUT_MS, TIMEOUT_MS = 2000, 30000  # Loading a page or a voice takes a while.
STOPPING = (
    ("ALTracker", "stopTracker"),
    ("ALMotion", "stopMove"),
    ("ALTracker", "unregisterAllTargets"),
    ("ALTracker", "setMode", "Head"),
)
LANGUAGES = {
    "ar": "Arabic", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek", "en": "English", "es": "Spanish",
    "fi": "Finnish", "fr": "French", "it": "Italian", "ja": "Japanese", "ko": "Korean", "nl": "Dutch",
    "no": "Norwegian", "pl": "Polish", "pt": "Portuguese", "ru": "Russian", "sv": "Swedish", "tr": "Turkish",
    "zh": "Chinese",
}  # fmt: skip


def clock():
    # type: () -> float
    """Seconds that setting the date does not change. Python 2 has no time.monotonic."""
    return time.monotonic() if sys.version_info >= (3,) else os.times()[4]


def native(text):
    # type: (Any) -> str
    return text if isinstance(text, str) else str(text.encode("utf-8"))


def clamp(number, least, most):
    # type: (float, float, float) -> float
    return max(least, min(most, float(number)))


class Server(threading.Thread):
    """Polls on a thread of its own, so that a request that hangs cannot keep the robot moving."""

    def __init__(self, address, key, interval):
        # type: (str, str, float) -> None
        threading.Thread.__init__(self)
        self.daemon = True
        self.address, self.key, self.interval = address.rstrip("/"), key, interval
        self.state = None  # type: Any
        self.heard = clock()
        self.refused = False
        self.events = collections.deque(maxlen=500)  # type: Any

    def request(self, path, headers, body=None):
        # type: (str, dict[str, str], bytes | None) -> Any
        headers = dict(headers, Authorization="Bearer " + self.key)
        reply = urlopen(Request(self.address + path, body, headers), timeout=10)
        try:
            return json.loads(reply.read().decode("utf-8") or "null")
        finally:
            reply.close()

    def poll(self):
        # type: () -> None
        try:
            known = {"If-None-Match": '"%s"' % native(self.state["revision"])} if self.state else {}
            self.state = self.request("/robot/state", known)
        except HTTPError as error:
            self.refused = error.code == 401
            if error.code != 304:
                raise
        self.heard = clock()

    def send_events(self):
        # type: () -> None
        while self.events:
            at, event = self.events[0]
            body = json.dumps(dict(event, seconds_ago=round(clock() - at, 2))).encode("utf-8")
            try:
                self.request("/robot/events", {"Content-Type": "application/json"}, body)
            except HTTPError as error:
                if error.code != 400:  # An event that the server rejects would block the ones after it.
                    raise
            self.events.popleft()

    def run(self):
        # type: () -> None
        complaint = ""
        while not self.refused:
            try:
                self.poll()
                self.send_events()
                complaint = ""
            except Exception as error:
                if str(error) != complaint:
                    complaint = str(error)
                    print("No answer from Brushstroke: " + complaint, file=sys.stderr)
            time.sleep(self.interval)


class Pepper:
    def __init__(self, session, server, may_move):
        # type: (Any, Server, bool) -> None
        self.session, self.server, self.may_move = session, server, may_move
        self.done = {}  # type: dict[str, Any]
        self.failed = {}  # type: dict[str, tuple[float, str]]
        self.tracking = may_move  # A bridge that was killed may have left the tracker on.

    def call(self, service, method, *arguments):
        # type: (str, str, Any) -> Any
        timeout = MOTION_TIMEOUT_MS if service in ("ALTracker", "ALMotion") else TIMEOUT_MS
        found = self.session.service(service, _async=True).value(timeout)
        return getattr(found, method)(*arguments, _async=True).value(timeout)

    def report(self, kind, state, detail):
        # type: (str, Any, str) -> None
        if state:
            self.server.events.append((clock(), {"kind": kind, "revision": state["revision"], "detail": detail[:200]}))

    def attempt(self, action, state, wanted):
        # type: (Any, Any, Any) -> bool
        """Acts when what is wanted has changed. A failure is reported once, and tried again every few seconds."""
        name = action.__name__
        retry_at, complaint = self.failed.get(name, (0.0, ""))
        if self.done.get(name) != wanted and clock() >= retry_at:
            self.done.pop(name, None)
            try:
                action(state)
                self.done[name] = wanted
                self.failed.pop(name, None)
            except RuntimeError as error:
                self.failed[name] = (clock() + 5, str(error))
                if str(error) != complaint:
                    print("Could not %s: %s" % (name, error), file=sys.stderr)
                    self.report("error", state, "Could not %s: %s" % (name, error))
        return bool(self.done.get(name) == wanted)

    def present(self):
        # type: () -> None
        """Runs on a thread of its own, so that a slow tablet or voice cannot delay a stop."""
        while True:
            state = self.server.state
            if state:
                self.attempt(self.speak, state, (state["person"], state["caption"], state["step"]))
                self.attempt(self.show, state, state["tablet_url"])
            time.sleep(0.05)

    def show(self, state):
        # type: (Any) -> None
        if self.call("ALTabletService", "showWebview", native(self.server.address + state["tablet_url"])) is False:
            raise RuntimeError("the tablet cannot reach " + self.server.address)

    def speak(self, state):
        # type: (Any) -> None
        self.call("ALTextToSpeech", "stopAll")
        caption, speech = state["caption"], state["speech"]
        if not caption:
            return
        language = native(LANGUAGES.get(speech["language"].split("-")[0], speech["language"]))
        if language not in self.call("ALTextToSpeech", "getAvailableLanguages"):
            raise RuntimeError("this robot has no voice for " + language)
        self.call("ALTextToSpeech", "setLanguage", language)
        self.call("ALTextToSpeech", "setParameter", "speed", clamp(speech["rate_percent"], 50, 400))
        self.call("ALTextToSpeech", "setVolume", clamp(speech["volume_percent"], 0, 100) / 100)
        # A backslash would begin one of the speech engine's commands. The sentence is not waited for.
        self.session.service("ALTextToSpeech").say(native(caption).replace("\\", " "), _async=True)
        self.report("spoke", state, caption)

    def steer(self, state):
        # type: (Any) -> None
        if not (self.may_move and state["may_move"] and state["person"]):
            self.stop("movement is not asked for")
        elif not self.attempt(self.move, state, (state["person"], state["distance_m"])):
            self.stop("the distance could not be set")

    def move(self, state):
        # type: (Any) -> None
        metres = clamp(state["distance_m"], NEAREST_M, FARTHEST_M)
        self.tracking = True
        self.call("ALTracker", "registerTarget", "Face", FACE_WIDTH_M)
        self.call("ALTracker", "setMode", "Move")
        self.call("ALTracker", "setRelativePosition", [-metres, 0.0, 0.0, TOLERANCE_M, TOLERANCE_M, TOLERANCE_RAD])
        self.call("ALTracker", "track", "Face")
        self.report("moved", state, "keeping %.2f m" % metres)

    def stop(self, reason):
        # type: (str) -> None
        if not self.tracking:
            return
        self.done.pop("move", None)
        failures = []
        for step in STOPPING:
            try:
                self.call(*step)
            except RuntimeError as error:
                failures.append(str(error))
        if failures:  # It still counts as tracking, so the next round tries again.
            print("Stopping failed: " + failures[0], file=sys.stderr)
        else:
            self.tracking = False
            self.report("stopped", self.server.state, reason)


def main():
    # type: () -> None
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("server", help="Brushstroke's address, as the tablet can reach it")
    parser.add_argument("--robot", default="tcp://127.0.0.1:9559", help="NAOqi's address")
    parser.add_argument("--move", action="store_true", help="keep the distance, if the robot's page allows it too")
    parser.add_argument("--interval", type=float, default=0.5, help="seconds between polls")
    parser.add_argument("--patience", type=float, default=3.0, help="seconds without contact before it stops")
    options = parser.parse_args()
    key = os.environ.get("BRUSHSTROKE_ROBOT_KEY", "").strip()
    if not key:
        sys.exit("Set BRUSHSTROKE_ROBOT_KEY to the key that you got when you registered the robot.")
    if not options.server.startswith(("http://", "https://")):
        sys.exit("The server's address must begin with http:// or https://.")
    session = qi.Session()
    try:
        session.connect(options.robot)
    except RuntimeError as error:
        sys.exit("No robot answers at %s: %s" % (options.robot, error))

    ending = threading.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        signal.signal(getattr(signal, name), lambda *_: ending.set())
    server = Server(options.server, key, options.interval)
    pepper = Pepper(session, server, options.move)
    presenter = threading.Thread(target=pepper.present)
    presenter.daemon = True
    server.start()
    presenter.start()
    try:
        while not ending.wait(0.05):
            if server.refused:
                sys.exit("Brushstroke refused this key. Make a new one on the robot's page.")
            if not session.isConnected():
                sys.exit("The connection to the robot was lost.")
            if clock() - server.heard > options.patience:
                pepper.stop("contact with the server was lost")
            elif server.state:
                pepper.steer(server.state)
    finally:
        pepper.stop("the bridge was closed")
        deadline = clock() + 2 * options.interval + 1
        while server.events and server.is_alive() and clock() < deadline:
            time.sleep(0.05)


if __name__ == "__main__":
    main()

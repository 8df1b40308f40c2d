"""One input through a fuzzy controller, against ControlSystem; and a robot's poll, against its budget."""

import http.client
import json
import statistics
import tempfile
import time
import warnings
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.timing import Comparison, interleave

INPUTS = 200
POLLS = 600
POLL_BUDGET_S = 0.005
TWO_VARIABLES = """age has centres 30, 55, 80
If individualism is low and age is low then distance is very near
If individualism is low and age is medium then distance is medium
If individualism is low and age is high then distance is near
If individualism is high and age is low then distance is far
If individualism is high and age is medium then distance is near
If individualism is high and age is high then distance is very far"""
ROBOT = """
from analysis.distances.controllers import shipped_controller
from robotadmin.credentials import issue_key
from robotadmin.demo import create_demo_robot
from robotadmin.manners import set_policy
set_policy(constant_cm=80, version=shipped_controller().latest(), by=None)
print(issue_key(create_demo_robot(), by=None))
"""


def evaluate(name: str, rules: str | None, points: int) -> Comparison:
    """ControlSystem is built once, with its cache off, since no input repeats. Its universes have `points`."""
    from analysis.fuzzy.controller import paper_controller
    from analysis.fuzzy.fitting import fit_controller
    from benchmarks.fuzzy_oracle import control_system

    controller = fit_controller(rules) if rules else paper_controller()
    oracle = control_system(controller.map_for("distance").base, points=points)
    inputs = [{"individualism": x, "age": y} for x, y in np.random.default_rng(0).uniform(20, 95, (INPUTS, 2)).tolist()]
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        timed = interleave(
            name,
            lambda: [controller.evaluate(scores) for scores in inputs],
            lambda: [oracle(scores) for scores in inputs],
            same=lambda ours, theirs: np.allclose(ours, theirs, rtol=0, atol=0.05),
            rounds=9,
        )
    return replace(timed, ours=timed.ours / INPUTS, baseline=timed.baseline / INPUTS)


def poll() -> Comparison:
    """Over HTTP to a real server, for a robot that shows a variant and takes its distance from a controller."""
    from tests.sites import Site

    with tempfile.TemporaryDirectory() as folder, Site(folder, "--no-workers") as site:
        headers = {"Authorization": f"Bearer {site.python(ROBOT)}"}
        connection = http.client.HTTPConnection("127.0.0.1", site.port)

        def fetch(**more: str) -> tuple[float, int, bytes]:
            started = time.perf_counter()
            connection.request("GET", "/robot/state", headers=headers | more)
            reply = connection.getresponse()
            body = reply.read()
            return time.perf_counter() - started, reply.status, body

        state = json.loads(fetch()[2])
        known = {"If-None-Match": f'"{state["revision"]}"'}
        unchanged, whole = zip(*((fetch(**known), fetch()) for _ in range(POLLS)), strict=True)
    statuses = ({reply[1] for reply in unchanged}, {reply[1] for reply in whole})
    if statuses != ({304}, {200}) or state["distance_source"] != "controller":
        raise AssertionError("robot.poll: the server gave another answer than expected.")
    seconds, whole_seconds = [reply[0] for reply in unchanged], [reply[0] for reply in whole]
    notes = {
        "baseline": "the budget of 5 ms, not a peer",
        "p95": statistics.quantiles(seconds, n=20)[-1],
        "whole_reply": statistics.median(whole_seconds),
        "whole_reply_p95": statistics.quantiles(whole_seconds, n=20)[-1],
    }
    return Comparison("robot.poll", statistics.median(seconds), POLL_BUDGET_S, "s", notes)


BENCHMARKS = {
    # With a point at every centimetre, or as few more as it needs to come within 0.05 cm.
    "fuzzy.evaluate": partial(evaluate, "fuzzy.evaluate", None, 76),
    "fuzzy.evaluate.two_variables": partial(evaluate, "fuzzy.evaluate.two_variables", TWO_VARIABLES, 151),
    "robot.poll": poll,
}

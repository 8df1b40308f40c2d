"""Simulated answers with known truth, for planning a study and for measuring the tests' error rates."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy import optimize, special

from analysis.stats.answers import Answers, Item, Question, Score
from analysis.stats.claims import Advantage
from analysis.stats.outcomes import Floats

GROUPS = {"A": "Group A", "B": "Group B"}


@dataclass(frozen=True)
class Scenario:
    """Two groups of pictures. Spreads are standard deviations: in points for ratings, in log-odds for pairs."""

    kind: Literal["ratings", "pairs"] = "ratings"
    effect: float = 0.0  # Points by which A is rated above B, or A's win share less one half.
    people: int = 100
    pictures: int = 8  # A group; or the number of pairs.
    shown: int | None = None  # How many of those each person sees, at random; None is all.
    picture_sd: float = 0.3
    taste_sd: float = 0.3  # Of a person's liking for a group.
    generosity_sd: float = 0.5  # Of a person's level, for ratings.
    noise_sd: float = 0.9  # For ratings.
    points: int = 5

    @property
    def claim(self) -> Advantage:
        low, high = (1, self.points) if self.kind == "ratings" else (0, 1)
        return Advantage(Score(Question(self.kind, "simulated", "Simulated question", low, high), "A", "B"))


@lru_cache(maxsize=64)
def logistic_moments(share: float, spread: float) -> tuple[float, float]:
    """The mean log-odds that gives this share when log-odds vary normally, and the share's slope there."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(41)
    weights = weights / weights.sum()
    centre = optimize.brentq(lambda logit: special.expit(logit + spread * nodes) @ weights - share, -60, 60)
    chances = special.expit(centre + spread * nodes)
    return float(centre), float(chances * (1 - chances) @ weights)


def simulate_values(scenario: Scenario, rng: np.random.Generator) -> Floats:
    """People x groups x pictures; for pairs there is one "group". New pictures are drawn at each call."""
    shape = (scenario.people, 2 if scenario.kind == "ratings" else 1, scenario.pictures)
    latent = rng.normal(0, scenario.picture_sd, shape[1:]) + rng.normal(0, scenario.taste_sd, (*shape[:2], 1))
    if scenario.kind == "ratings":
        latent += (scenario.points + 1) / 2 + np.array([[0.5], [-0.5]]) * scenario.effect
        latent += rng.normal(0, scenario.generosity_sd, (shape[0], 1, 1)) + rng.normal(0, scenario.noise_sd, shape)
        values = np.clip(latent.round(), 1, scenario.points)
    else:
        centre, _ = logistic_moments(0.5 + scenario.effect, float(np.hypot(scenario.picture_sd, scenario.taste_sd)))
        values = (rng.random(shape) < special.expit(centre + latent)).astype(np.float64)
    if scenario.shown and scenario.shown < scenario.pictures:
        values[rng.random(shape).argsort(axis=2) >= scenario.shown] = np.nan
    return values


def answers_for(scenario: Scenario, values: Floats) -> Answers:
    question, numbers = scenario.claim.score.question, range(1, scenario.pictures + 1)
    if scenario.kind == "ratings":
        items = [Item(question, (f"{group}{number}",), (group,)) for group in GROUPS for number in numbers]
    else:
        items = [Item(question, (f"A{number}", f"B{number}"), ("A", "B")) for number in numbers]
    return Answers(items, values.reshape(len(values), -1), GROUPS)


def simulate(scenario: Scenario, rng: np.random.Generator) -> Answers:
    return answers_for(scenario, simulate_values(scenario, rng))

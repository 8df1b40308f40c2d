"""How many people and pictures an effect needs."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from analysis.stats.betting import STAKES
from analysis.stats.outcomes import ALPHA, Floats, Undefined
from analysis.stats.simulation import Scenario, logistic_moments, simulate
from analysis.stats.verdicts import general_answer, safe_answer

MAX_PEOPLE = 5000
MAX_PICTURES = 250


@dataclass(frozen=True)
class Plan:
    """A count is None if even the largest considered would not reach the power wanted."""

    power_general: float
    people_general: int | None  # With the scenario's pictures.
    pictures_general: int | None  # With the scenario's people.
    power_safe: float
    people_safe: int | None


@dataclass(frozen=True)
class DryRun:
    """In how many of the simulated studies each answer supported the hypothesis at the end."""

    runs: int
    safe: int
    general: int


def general_power(scenario: Scenario, alpha: float = ALPHA) -> float:
    """Of answer 3, one-tailed: a noncentral t on the expected mean squares, with Satterthwaite's degrees of freedom."""
    n, pictures = scenario.people, scenario.pictures
    picture, taste, noise, groups = scenario.picture_sd**2, scenario.taste_sd**2, scenario.noise_sd**2 + 1 / 12, 2
    if scenario.kind == "pairs":
        share = 0.5 + scenario.effect
        noise = logistic_moments(share, math.sqrt(picture + taste))[1]
        picture, taste, groups = picture * noise**2, taste * noise**2, 1
    error = noise / (n * min(scenario.shown or pictures, pictures))
    by_picture, by_person = picture / pictures + error, taste / n + error
    variance = by_picture + by_person - error
    df = variance**2 / (by_picture**2 / (groups * (pictures - 1)) + by_person**2 / (n - 1))
    missed = special.nctdtr(df, scenario.effect / math.sqrt(groups * variance), special.stdtrit(df, 1 - alpha))
    return 1.0 if math.isnan(missed) else 1 - float(missed)


def watched_power(scores: Floats, alpha: float, people: int, runs: int, rng: np.random.Generator) -> Floats:
    """For each n, the share of runs in which answer 2 has said "supported" by then, looking after every person.

    People are drawn from `scores`, which run from 0 to 1 with one half as the null.
    """
    values, counts = np.unique(scores, return_counts=True)
    drawn = rng.choice(len(values), (runs, people), p=counts / len(scores))
    wealth = np.zeros((runs, people))
    for stake in STAKES:
        wealth += np.exp(np.minimum(np.log1p(stake * (2 * values - 1))[drawn].cumsum(axis=1), 50)) / len(STAKES)
    power: Floats = np.logical_or.accumulate(wealth >= 1 / alpha, axis=1).mean(axis=0)
    return power


def _least(reaches: Callable[[int], bool], largest: int) -> int | None:
    counts = range(2, largest + 1)
    return counts[bisect_left(counts, True, key=reaches)] if reaches(largest) else None


def plan(scenario: Scenario, *, power: float = 0.8, hypotheses: int = 1) -> Plan:
    """Each of the hypotheses gets an equal share of α. For answer 2, the effect is that of the pictures shown."""
    alpha, rng = ALPHA / hypotheses, np.random.default_rng(0)
    seen = min(scenario.shown or scenario.pictures, scenario.pictures)
    crowd = replace(scenario, people=20_000, pictures=min(seen, 50), shown=None, picture_sd=0)
    score = scenario.claim.score
    scores = (simulate(crowd, rng).score(score) - score.bounds[0]) / (score.bounds[1] - score.bounds[0])
    curve = watched_power(scores, alpha, MAX_PEOPLE, 300, rng)
    return Plan(
        power_general=general_power(scenario, alpha),
        people_general=_least(lambda n: general_power(replace(scenario, people=n), alpha) >= power, MAX_PEOPLE),
        pictures_general=_least(lambda k: general_power(replace(scenario, pictures=k), alpha) >= power, MAX_PICTURES),
        power_safe=float(curve[min(scenario.people, MAX_PEOPLE) - 1]),
        people_safe=_least(lambda n: bool(curve[n - 1] >= power), MAX_PEOPLE),
    )


def dry_run(scenario: Scenario, runs: int, rng: np.random.Generator, hypotheses: int = 1) -> DryRun:
    """Runs the dashboard's own tests on simulated studies, each with new people and new pictures."""
    safe = general = 0
    for _ in range(runs):
        answers = simulate(scenario, rng)
        watched, final = safe_answer(answers, scenario.claim, hypotheses), general_answer(answers, scenario.claim)
        safe += not isinstance(watched, Undefined) and watched.verdict == "supported"
        general += not isinstance(final, Undefined) and final.p <= ALPHA / hypotheses
    return DryRun(runs, safe, general)

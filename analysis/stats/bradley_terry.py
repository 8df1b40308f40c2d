"""Bradley-Terry scores: one scale of log-odds from many pairwise choices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special
from scipy.sparse import csgraph

from analysis.stats.outcomes import Floats, Undefined, too_few
from analysis.stats.samples import t_interval


@dataclass(frozen=True)
class Ability:
    """`ability` and `se` are against the reference, as BradleyTerry2 gives them, and take choices as independent.

    The interval is for `centred`, and allows for each person making many choices (a sandwich estimate).
    """

    ability: float
    se: float
    centred: float
    lwr: float | None
    upr: float | None
    worth: float
    wins: int
    comparisons: int


@dataclass(frozen=True)
class Ranking:
    reference: str
    log_likelihood: float
    abilities: dict[str, Ability]


def connected_sets(pairs: Sequence[tuple[str, ...]], names: Sequence[str]) -> list[list[str]]:
    """The sets of names that comparisons link. Scores from different sets share no scale."""
    incidence = abs(_design(pairs, names))
    count, labels = csgraph.connected_components(incidence.T @ incidence)
    sets = [[names[i] for i in np.flatnonzero(labels == label).tolist()] for label in range(count)]
    return [members for members in sets if len(members) > 1]


def _design(pairs: Sequence[tuple[str, ...]], names: Sequence[str]) -> sparse.csr_array:
    """Pairs x names: +1 for the first of a pair and -1 for the second."""
    place = {name: i for i, name in enumerate(names)}
    cells = (np.repeat(np.arange(len(pairs)), 2), [place[name] for pair in pairs for name in pair])
    return sparse.csr_array((np.tile([1.0, -1.0], len(pairs)), cells), shape=(len(pairs), len(names)))


def bradley_terry(first_won: Floats, pairs: Sequence[tuple[str, ...]], names: Sequence[str]) -> Ranking | Undefined:
    """Maximum likelihood by Newton's method. The first name is the reference.

    `first_won` is people x pairs: 1, 0 or NaN.
    """
    # Among many items each person meets few of the pairs, so only the choices made are kept.
    pair, person = np.nonzero(~np.isnan(first_won.T))
    choices = first_won[person, pair]
    totals, wins = np.bincount(pair, minlength=len(pairs)), np.bincount(pair, choices, len(pairs))
    if not totals.any():
        return too_few(0, 1)
    design = _design(pairs, names)
    first, second = design.maximum(0), (-design).maximum(0)
    beat = first.T @ (second * wins[:, None]) + second.T @ (first * (totals - wins)[:, None])
    if csgraph.connected_components(beat > 0, connection="strong")[0] > 1:
        return Undefined("Some of these have never lost, never won or never met the rest, so no finite score fits.")

    free = design[:, 1:]
    abilities = np.zeros(len(names) - 1)
    for _ in range(200):
        chance = special.expit(free @ abilities)
        information = (free.T @ (free * (totals * chance * (1 - chance))[:, None])).toarray()
        step = np.linalg.solve(information, free.T @ (wins - totals * chance))
        abilities += step / max(1.0, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-11:
            break

    covariance = np.pad(np.linalg.inv(information), (1, 0))
    scores = np.concatenate([[0.0], abilities])
    people = len(np.unique(person))
    influence = sparse.csr_array((choices - chance[pair], (person, pair)), first_won.shape) @ design @ covariance
    influence -= influence.mean(axis=1, keepdims=True)
    errors = np.sqrt((influence**2).sum(axis=0) * people / max(people - 1, 1))
    won, met, worths = beat.sum(axis=1), abs(design).T @ totals, special.softmax(scores)

    def describe(i: int) -> Ability:
        centred = float(scores[i] - scores.mean())
        interval = t_interval(centred, float(errors[i]), people - 1)
        lwr, upr = (interval.lwr, interval.upr) if people > 1 and errors[i] > 1e-9 else (None, None)
        se = float(np.sqrt(covariance[i, i]))
        return Ability(float(scores[i]), se, centred, lwr, upr, float(worths[i]), round(won[i]), round(met[i]))

    likelihood = special.xlogy(wins, chance).sum() + special.xlogy(totals - wins, 1 - chance).sum()
    return Ranking(names[0], float(likelihood), {name: describe(i) for i, name in enumerate(names)})

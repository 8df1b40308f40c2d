"""From a variable's scores to its linguistic values: how many, where, and with which membership functions."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import skfuzzy
from scipy.optimize import least_squares

from analysis.fuzzy.arithmetic import ARRAYS, Array
from analysis.fuzzy.names import MAX_GRADES
from analysis.fuzzy.variables import Bell, Numeric, two_gaussians
from lab.errors import InputError

RADIUS = 0.5
MIN_SCORES = 5
# Chiu (1994), with the constants of MATLAB's subclust.
_SQUASH, _ACCEPT, _REJECT = 1.25, 0.5, 0.15
_FUZZIFIER = 2
# Larger samples are represented by this many quantiles, which keeps the pairwise potentials small.
_MAX_POINTS = 1000


def subtractive_centres(scores: Array, radius: float = RADIUS) -> Array:
    """The scores that Chiu's subtractive clustering picks as centres. `radius` is a share of the scores' range."""
    scaled = (scores - scores.min()) / np.ptp(scores)
    closeness = -4 * np.subtract.outer(scaled, scaled) ** 2 / radius**2
    potential = np.exp(closeness).sum(axis=1)
    first = potential.max()
    chosen: list[int] = []
    while (share := potential.max() / first) > _REJECT:
        best = int(potential.argmax())
        if share > _ACCEPT or share + np.abs(scaled[chosen] - scaled[best]).min() / radius >= 1:
            chosen.append(best)
            potential -= potential[best] * np.exp(closeness[best] / _SQUASH**2)
        else:
            potential[best] = 0
    return np.sort(scores[chosen])


def c_means_degrees(scores: Array, centres: Sequence[float] | Array) -> Array:
    """Fuzzy c-means memberships, shaped (centres, scores)."""
    trained = np.asarray(centres, dtype=float)[:, None]
    start = np.full((len(trained), len(scores)), 1 / len(trained))
    return np.asarray(skfuzzy.cmeans_predict(scores[None], trained, _FUZZIFIER, error=0, maxiter=2, init=start)[0])


def _c_means_centres(scores: Array, start: Array) -> Array:
    degrees = c_means_degrees(scores, start)
    centres = skfuzzy.cmeans(scores[None], len(start), _FUZZIFIER, error=1e-8, maxiter=1000, init=degrees)[0]
    return np.sort(centres.ravel())


def _fit_bells(points: Array, degrees: Array, centre: float, spacing: float) -> tuple[Bell, Bell]:
    """Least squares with positive amplitudes: unbounded fits can cancel two huge terms and leave [0, 1]."""

    def residuals(p: Array) -> Array:
        return np.asarray(two_gaussians(points, (p[:3], p[3:]), ARRAYS) - degrees)

    def slopes(p: Array) -> Array:
        columns = []
        for height, middle, width in (p[:3], p[3:]):
            z = (points - middle) / width
            bell = np.exp(-(z**2))
            columns += [bell, 2 * height * bell * z / width, 2 * height * bell * z**2 / width]
        return np.column_stack(columns)

    reach = np.ptp(points)
    bounds = ([0, points.min() - reach, spacing / 10] * 2, [1.5, points.max() + reach, 4 * reach] * 2)
    fits = [
        least_squares(
            residuals,
            [0.7, centre - spacing / 4, left * spacing, 0.7, centre + spacing / 4, right * spacing],
            slopes,
            bounds,
            x_scale=[1, spacing, spacing] * 2,
            max_nfev=60,
        )
        for left, right in ((0.55, 0.35), (0.35, 0.55))
    ]
    best = min(fits, key=lambda fit: fit.cost).x.tolist()
    return (best[0], best[1], best[2]), (best[3], best[4], best[5])


def _domain(lowest: float, highest: float) -> tuple[float, float]:
    """Round bounds a little beyond the scores, or 0 and 100 where the scores look like part of that scale."""
    span = highest - lowest
    step = 10.0 ** round(math.log10(span / 10))
    low = 0.0 if 0 <= lowest <= span else math.floor((lowest - span / 10) / step) * step
    high = 100.0 if highest <= 100 <= highest + span else math.ceil((highest + span / 10) / step) * step
    return round(low, 12), round(high, 12)


def variable_around(name: str, centres: Sequence[float], scores: Array | None = None) -> Numeric:
    """A variable with a linguistic value at each centre. Without scores, it reaches a little beyond them."""
    spots = np.asarray(centres, dtype=float)
    if scores is None:
        margin = np.ptp(spots) / 2
        scores = np.array([max(spots[0] - margin, 0) if spots[0] >= 0 else spots[0] - margin, spots[-1] + margin])
    # Six parameters need points all along the range, so stretches without a score are filled in.
    grid = np.linspace(scores.min(), scores.max(), 41)
    bare = np.abs(np.subtract.outer(grid, scores)).min(axis=1) > np.ptp(scores) / 25
    between = np.linspace(spots[:-1], spots[1:], 9).ravel()
    lonely = np.abs(np.subtract.outer(between, scores)).min(axis=1) > np.tile(np.diff(spots), 9) / 8
    points = np.concatenate([scores, grid[bare], between[lonely]])
    bells = tuple(
        _fit_bells(points, degrees, centre, np.abs(np.delete(spots, index) - centre).min())
        for index, (centre, degrees) in enumerate(zip(spots, c_means_degrees(points, spots), strict=True))
    )
    return Numeric(name, *_domain(float(scores.min()), float(scores.max())), tuple(spots.tolist()), bells)


def check_radius(radius: float) -> None:
    if not 0.05 <= radius <= 2:
        raise InputError(f"The cluster radius is {radius:g}. Give a share of the range between 0.05 and 2.")


@lru_cache(maxsize=64)  # The rule editor asks for the same fits at every keystroke.
def fit_variable(name: str, scores: tuple[float, ...], radius: float = RADIUS, clusters: int | None = None) -> Numeric:
    """The paper's three steps. `clusters` replaces the count that subtractive clustering finds."""
    points = np.sort(np.asarray(scores, dtype=float))
    if len(points) > _MAX_POINTS:
        points = np.quantile(points, np.linspace(0, 1, _MAX_POINTS), method="nearest")
    distinct = np.unique(points.round(9))
    if len(points) < MIN_SCORES or len(distinct) < 2:
        raise InputError(
            f"“{name}” has {len(scores)} scores, {len(distinct)} of them different. "
            f"Clustering needs at least {MIN_SCORES} scores that are not all the same."
        )
    check_radius(radius)
    start = subtractive_centres(points, radius)
    count = len(start) if clusters is None else clusters
    most = min(MAX_GRADES, len(distinct))
    if not 1 <= count <= most:
        raise InputError(f"“{name}” cannot have {count} clusters. Ask for 2 to {most}, or use a larger radius.")
    if count == 1:
        mean = float(points.mean())
        whole = ((0.5, mean, 1.0), (0.5, mean, 1.0))  # Every score is read at the one centre, where these sum to 1.
        return Numeric(name, *_domain(points[0].item(), points[-1].item()), (mean,), (whole,))
    if count != len(start):
        start = np.quantile(distinct, (np.arange(count) + 0.5) / count)
    return variable_around(name, _c_means_centres(points, start).tolist(), points)

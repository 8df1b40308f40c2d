"""Linear mixed models with people and pictures crossed, by REML, with Satterthwaite's degrees of freedom.

The answers are a people x columns table that may have gaps. Each column belongs to a cell, whose mean is fixed. A
person has a random level and, optionally, a random taste for each cell; columns have random effects with any given
covariance. These are the models of lme4 and lmerTest (Bates et al., 2015; Kuznetsova et al., 2017), which statsmodels
takes many seconds over. Here the people's effects are eliminated in closed form, which leaves one columns x columns
system, so that the work of fitting does not grow with the number of people.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from analysis.stats.anova import FTest, f_tail
from analysis.stats.outcomes import Floats, Integers, Undefined, too_few
from analysis.stats.ttests import both_tails

MAX_COLUMNS = 1000
# A random effect's standard deviation, over the residual's, is SCALE·sinh(u): linear in u near zero, where a singular
# fit becomes an ordinary minimum, and logarithmic far from it.
SCALE = 0.01
STEP = 1e-3
# lme4's threshold for calling a fit singular.
SINGULAR = 1e-4
NO_RESIDUAL = Undefined("People and pictures account for every answer exactly, so the model has no error to estimate.")


@dataclass(frozen=True)
class Estimate:
    """`p` is two-sided."""

    estimate: float
    se: float
    df: float
    t: float
    p: float


@dataclass(frozen=True)
class Fit:
    n_obs: int
    n_participants: int
    reml_criterion: float
    variance: dict[str, float]
    means: Floats
    covariance: Floats
    # The derivatives of `covariance` by each variance parameter, and those parameters' own covariance.
    slopes: Floats
    uncertainty: Floats

    @property
    def vanished(self) -> list[str]:
        """The random effects whose variance is estimated as zero. With any, the fit is singular."""
        return [name for name, variance in self.variance.items() if variance == 0]

    def contrast(self, weights: Floats) -> Estimate:
        variance = float(weights @ self.covariance @ weights)
        slope = self.slopes @ weights @ weights / variance
        df = 2 / (float(slope @ self.uncertainty @ slope) + 2 / (self.n_obs - len(self.means)))
        estimate, se = float(weights @ self.means), math.sqrt(variance)
        return Estimate(estimate, se, df, estimate / se, both_tails(estimate / se, df))

    def f_test(self) -> FTest:
        """That all cells have one mean. The degrees of freedom are Fai and Cornelius's, as in lmerTest."""
        q = len(self.means) - 1
        against_first = np.hstack([-np.ones((q, 1)), np.eye(q)])
        directions = np.linalg.eigh(against_first @ self.covariance @ against_first.T).eigenvectors
        parts = [self.contrast(weights) for weights in directions.T @ against_first]
        dfs = [part.df for part in parts]
        if max(dfs) - min(dfs) < 1e-4:
            df2 = sum(dfs) / q
        elif min(dfs) <= 2:
            df2 = 2.0
        else:
            expected = sum(df / (df - 2) for df in dfs)
            df2 = 2 * expected / (expected - q)
        f = sum(part.t**2 for part in parts) / q
        return FTest(f, q, df2, f_tail(f, q, df2))


class _Likelihood:
    """The restricted likelihood, with the cells' means and the residual variance profiled out."""

    def __init__(self, values: Floats, cells: Integers, effects: Mapping[str, Floats], taste: bool) -> None:
        seen = ~np.isnan(values)
        self.cells, self.design = cells, np.eye(cells.max() + 1)[cells]
        self.same_cell = self.design @ self.design.T
        self.counts = seen.sum(axis=0)
        self.offsets = np.nansum(values, axis=0, dtype=np.float64) @ self.design / (self.counts @ self.design)
        centred = np.where(seen, values - self.offsets[cells], 0.0)
        self.sums, self.squares = centred.sum(axis=0), float((centred**2).sum())
        self.df = int(self.counts.sum()) - self.design.shape[1]

        per_cell = seen @ self.design
        # An effect that each person meets only once cannot be told from the residual.
        self.names = ["participant"] if per_cell.sum(axis=1).max() > 1 else []
        self.names += ["taste"] if taste and per_cell.max() > 1 else []
        self.names += effects
        self.kernels = np.array(list(effects.values()))

        # People share a covariance if they gave as many answers in each cell or, without tastes, as many in all.
        keys = per_cell if "taste" in self.names else per_cell.sum(axis=1)
        _, first, pattern_of, self.sizes = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True, axis=0
        )
        self.patterns = per_cell[first]
        by_pattern = np.split(np.argsort(pattern_of, kind="stable"), np.cumsum(self.sizes)[:-1])
        totals = centred @ self.design
        blocks = [_compress(np.hstack([seen[people], totals[people]])) for people in by_pattern]
        self.pattern_of = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
        self.seen, self.totals = np.hsplit(np.vstack(blocks), [len(cells)])

    def __call__(self, points: Floats) -> tuple[Floats, ...]:
        """For each row of parameters: the deviance, the cells' means, their covariance and the residual variance."""
        batch = max(1, 2_000_000 // (len(self.cells) * max(len(self.cells), len(self.seen))))
        parts = [self._evaluate(points[start : start + batch]) for start in range(0, len(points), batch)]
        return tuple(np.concatenate(part) for part in zip(*parts, strict=True))

    def _evaluate(self, points: Floats) -> tuple[Floats, ...]:
        ratios = (SCALE * np.sinh(points)) ** 2
        level, taste = (
            ratios[:, self.names.index(name)] if name in self.names else np.zeros(len(points))
            for name in ("participant", "taste")
        )
        # One person's inverse covariance is I - Z·diag(within)·Z' - across·(Z·kept)(Z·kept)', by Sherman-Morrison.
        kept = 1 / (1 + taste[:, None, None] * self.patterns)  # points x patterns x cells
        spread = 1 + level[:, None] * (kept * self.patterns).sum(axis=2)
        log_det = (np.log(spread) - np.log(kept).sum(axis=2)) @ self.sizes
        kept, across = kept[:, self.pattern_of], (level[:, None] / spread)[:, self.pattern_of]
        seen_kept = self.seen * kept[:, :, self.cells]  # points x rows x columns
        total_kept = (self.totals * kept).sum(axis=2)
        scaled = seen_kept.transpose(0, 2, 1) * across[:, None, :]
        gram, sums = np.diag(self.counts) - scaled @ seen_kept, self.sums - (scaled @ total_kept[..., None])[..., 0]
        if "taste" in self.names:
            within = taste[:, None, None] * seen_kept
            gram -= (self.seen.T @ within) * self.same_cell
            sums -= (within * self.totals[:, self.cells]).sum(axis=1)
        squares = self.squares - taste * (kept * self.totals**2).sum(axis=(1, 2)) - (across * total_kept**2).sum(axis=1)

        columns = np.einsum("pe,eij->pij", ratios[:, -len(self.kernels) :], self.kernels)
        system = np.eye(len(self.cells)) + gram @ columns
        solved = np.linalg.solve(system, np.concatenate([gram @ self.design, sums[..., None]], axis=2))
        information, score = self.design.T @ solved[..., :-1], solved[..., -1] @ self.design
        covariance = np.linalg.inv(information)
        means = (covariance @ score[..., None])[..., 0]
        squares = squares - (sums * (columns @ solved[..., -1:])[..., 0]).sum(axis=1) - (means * score).sum(axis=1)
        residual = np.maximum(squares / self.df, 1e-300)
        log_det = log_det + np.linalg.slogdet(system).logabsdet + np.linalg.slogdet(information).logabsdet
        deviance = log_det + self.df * (1 + np.log(2 * np.pi * residual))
        return deviance, means + self.offsets, covariance * residual[:, None, None], residual


def _compress(rows: Floats) -> Floats:
    """Few rows with the same cross-products, which are all that the likelihood needs of them."""
    if len(rows) <= 2:
        return rows
    wide = len(rows) < rows.shape[1]
    scales, directions = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    needed = scales > 1e-14 * scales[-1]
    compressed: Floats = directions[:, needed].T @ rows if wide else (directions[:, needed] * np.sqrt(scales[needed])).T
    return compressed


def _stencil(size: int) -> Floats:
    """The centre, then a step forward and a step back along each axis and along each pair of axes."""
    axes = list(np.eye(size))
    forward = np.array(axes + [a + b for a, b in combinations(axes, 2)])
    return np.vstack([np.zeros(size), STEP * forward, -STEP * forward])


def _derivatives(deviance: Floats, size: int) -> tuple[Floats, Floats]:
    forward, back = deviance[1:].reshape(2, -1)
    bends = (forward + back - 2 * deviance[0]) / STEP**2
    hessian = np.diag(bends[:size])
    for bend, (i, j) in zip(bends[size:], combinations(range(size), 2), strict=True):
        hessian[i, j] = hessian[j, i] = (bend - bends[i] - bends[j]) / 2
    return (forward - back)[:size] / (2 * STEP), hessian


def _minimise(likelihood: _Likelihood) -> Floats | Undefined:
    """Newton's method on absolute curvatures, which leaves a saddle, with a search along each long step."""
    size = len(likelihood.names)
    point: Floats = np.full(size, math.asinh(0.4 / SCALE))
    stencil = _stencil(size)
    lengths = np.array([4, 2, 1, 1 / 2, 1 / 4, 1 / 16, 1 / 128])[:, None]
    for _ in range(100):
        deviance = likelihood(point + stencil)[0]
        gradient, hessian = _derivatives(deviance, size)
        curvatures, directions = np.linalg.eigh(hessian)
        step = -directions @ (directions.T @ gradient / np.maximum(np.abs(curvatures), 1e-7))
        reach = np.abs(step).max()
        if reach < 0.02 and curvatures[0] > 0:
            point = np.abs(point + step)
            if reach < 1e-4:
                return np.asarray(point)
            continue
        trials = np.abs(point + lengths * step / max(1.0, reach))
        deviances = likelihood(trials)[0]
        if deviances.min() > deviance[0] - 1e-9:
            return point
        point = trials[deviances.argmin()]
        if point.max() > math.asinh(3e3 / SCALE):
            return NO_RESIDUAL
    return Undefined("The model's variances did not settle on one value; these answers are too few to separate them.")


def fit_crossed(values: Floats, cells: Integers, effects: Mapping[str, Floats], *, taste: bool) -> Fit | Undefined:
    """`cells` numbers each column's cell from 0, and every column has an answer. `effects` are columns x columns."""
    values = values[~np.isnan(values).all(axis=1)]
    if len(values) < 2:
        return too_few(len(values), 2)
    likelihood = _Likelihood(values, cells, effects, taste)
    if likelihood.counts.max() < 2:
        return Undefined("No picture has been judged by two people, so pictures cannot be told from noise.")
    if (np.nanmax(values, axis=0) == np.nanmin(values, axis=0)).all():
        return Undefined("Everyone answered alike, so the model has no error to estimate.")
    point = _minimise(likelihood)
    if isinstance(point, Undefined):
        return point
    size = len(point)
    # Where the likelihood is flat near zero the search stops short of it, so each variance is also tried at zero.
    deviances = likelihood(np.vstack([point, point * (1 - np.eye(size))]))[0]
    point = np.where((SCALE * np.sinh(point) < SINGULAR) | (deviances[1:] < deviances[0] + 1e-8), 0.0, point)
    deviance, means, covariance, residual = likelihood(point + _stencil(size))
    curvatures, directions = np.linalg.eigh(_derivatives(deviance, size)[1])
    firm = curvatures > 1e-5
    forward, back = covariance[1:].reshape(2, -1, *covariance.shape[1:])
    variances = residual[0] * np.append((SCALE * np.sinh(point)) ** 2, 1)
    return Fit(
        n_obs=int(likelihood.counts.sum()),
        n_participants=len(values),
        reml_criterion=float(deviance[0]),
        variance=dict(zip([*likelihood.names, "residual"], variances.tolist(), strict=True)),
        means=means[0],
        covariance=covariance[0],
        slopes=(forward - back)[:size] / (2 * STEP),
        uncertainty=2 * (directions[:, firm] / curvatures[firm]) @ directions[:, firm].T,
    )

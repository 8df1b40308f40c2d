"""How far one sample of pictures lies from another, given their features."""

from dataclasses import dataclass

import numpy as np

from culturize.engine.rasters import Raster

RESAMPLES = 1000


@dataclass(frozen=True)
class Sample:
    features: Raster  # (pictures, dimensions)
    objects: Raster  # (pictures,): equal for views of one object


@dataclass(frozen=True)
class Gap:
    """KID to the target set's training pictures, of held-out sources, their translations and held-out targets."""

    untranslated: float
    translated: float
    real: float
    #: The share of the way from untranslated to real, or None where the two sets cannot be told apart.
    closed: float | None
    #: 95%, from resampling the held-out objects. None with only one of them.
    interval: tuple[float, float] | None


def kid(sample: Sample, reference: Sample, weights: Raster | None = None) -> Raster:
    """The unbiased squared MMD with a cubic kernel (Bińkowski et al. 2018), once for each row of picture weights.

    Views of one object are not independent, so pairs of them are left out as the diagonal is.
    """
    weights = np.ones((1, len(sample.features))) if weights is None else weights
    across = weights @ _kernel(sample, reference).mean(1) / weights.sum(1)
    distance: Raster = _within(sample, weights) + _within(reference, np.ones((1, len(reference.features)))) - 2 * across
    return distance


def measure_gap(sources: Sample, translated: Sample, real: Sample, reference: Sample) -> Gap | None:
    """None where a sample has a single picture."""
    if min(len(sample.features) for sample in (sources, real, reference)) < 2:
        return None
    before, after, goal = (float(kid(sample, reference)[0]) for sample in (sources, translated, real))
    if before <= goal:
        return Gap(before, after, goal, None, None)
    rng = np.random.default_rng(0)
    of_sources, of_real = _resample(sources, rng), _resample(real, rng)
    befores = kid(sources, reference, of_sources)
    shares = (befores - kid(translated, reference, of_sources)) / (befores - kid(real, reference, of_real))
    low, high = np.quantile(shares, [0.025, 0.975]).tolist()
    interval = (low, high) if len(set(sources.objects)) > 1 and np.isfinite([low, high]).all() else None
    return Gap(before, after, goal, (before - after) / (before - goal), interval)


def frechet(first: Raster, second: Raster) -> float:
    """Between Gaussians fitted to two samples (Heusel et al. 2017).

    The trace of the covariances' root is the sum of the singular values of the centred samples' product, which is
    exact and quick with fewer pictures than dimensions.
    """
    a, b = ((x - x.mean(0)) / np.sqrt(len(x) - 1) for x in (first.astype(float), second.astype(float)))
    shift = np.square(first.mean(0) - second.mean(0)).sum()
    return float(shift + np.square(a).sum() + np.square(b).sum() - 2 * np.linalg.svd(a @ b.T, compute_uv=False).sum())


def _kernel(first: Sample, second: Sample) -> Raster:
    similarity: Raster = (first.features.astype(float) @ second.features.T / first.features.shape[1] + 1) ** 3
    return similarity


def _within(sample: Sample, weights: Raster) -> Raster:
    kernel = _kernel(sample, sample)

    def total(pairs: Raster) -> Raster:
        sums: Raster = ((weights @ pairs) * weights).sum(1)
        return sums

    other_objects, other_pictures = sample.objects[:, None] != sample.objects, ~np.eye(len(kernel), dtype=bool)
    counted = other_objects if other_objects.any() else other_pictures
    return total(kernel * counted) / total(counted)


def _resample(sample: Sample, rng: np.random.Generator) -> Raster:
    """Rubin's Bayesian bootstrap over objects. Unlike drawing them, it never leaves a sample with only one."""
    _, index = np.unique(sample.objects, return_inverse=True)
    return rng.exponential(size=(RESAMPLES, index.max() + 1))[:, index]

"""Tests a mapping against measured distances, beside a constant distance, and calibrates it to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from analysis.fuzzy.arithmetic import Array
from analysis.fuzzy.behaviours import DISTANCE
from analysis.fuzzy.controller import Controller
from analysis.fuzzy.countries import place_name
from analysis.fuzzy.scores import Scores
from analysis.fuzzy.variables import NoAnswer

MIN_MEASUREMENTS = 4
MIN_COUNTRIES_TO_CALIBRATE = 5


@dataclass(frozen=True)
class Comparison:
    """Mean absolute errors, in cm, of a prediction and of a constant that never saw the measurement it predicts."""

    error: float
    constant_error: float
    difference_interval: tuple[float, float]  # 95%, paired t, of error - constant_error.
    verdict: Literal["better", "worse", "unclear"]

    @property
    def sentence(self) -> str:
        judged = {"better": "better than", "worse": "worse than", "unclear": "neither clearly better nor worse than"}
        return (
            f"does {judged[self.verdict]} a constant distance: it is off by {self.error:.1f} cm on average, "
            f"the constant by {self.constant_error:.1f} cm."
        )


@dataclass(frozen=True)
class Calibration:
    """distance = intercept + slope × centre of area, with its errors on countries left out of the fit."""

    intercept: float
    slope: float
    held_out: Comparison


@dataclass(frozen=True)
class CountryResult:
    country: str
    count: int
    measured: float
    predicted: float


@dataclass(frozen=True)
class LeftOut:
    country: str
    count: int
    reason: str


@dataclass(frozen=True)
class Validation:
    summary: str
    count: int
    countries: tuple[CountryResult, ...]
    left_out: tuple[LeftOut, ...]
    constant: float | None = None
    comparison: Comparison | None = None
    correlation: float | None = None  # None where the prediction or the measurement does not vary.
    correlation_interval: tuple[float, float] | None = None
    calibration: Calibration | None = None


def validate(
    controller: Controller, scores: Scores | None, measured: Iterable[tuple[str, float]], *, seen: bool = False
) -> Validation:
    """`measured` has a country and a distance in cm for each country or for each person.

    `seen` says that the controller was calibrated to these measurements. It is then judged by cross-validation only.
    """
    names, centres, samples, left_out = _match(controller, scores, measured)
    count = sum(map(len, samples))
    if count < MIN_MEASUREMENTS:
        why = f" {left_out[0].reason}" if left_out else ""
        summary = f"Not tested yet: it takes {MIN_MEASUREMENTS} measurements with a prediction, and has {count}.{why}"
        return Validation(summary, count, (), left_out)

    output = controller.map_for(DISTANCE.name).base.behaviour
    country = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
    actual, centre = np.concatenate(samples), np.asarray(centres)[country]
    predicted = output.intercept + output.slope * centre
    calibration = _calibrate(centre, actual, country) if len(samples) >= MIN_COUNTRIES_TO_CALIBRATE else None
    countries = tuple(
        CountryResult(name, len(sample), float(np.mean(sample)), output.intercept + output.slope * value)
        for name, sample, value in zip(names, samples, centres, strict=True)
    )
    if not seen:
        others_mean = (actual.sum() - actual) / (count - 1)
        comparison, subject = _compare(predicted - actual, others_mean - actual, np.arange(count)), "The mapping"
    elif calibration:
        comparison, subject = calibration.held_out, "On countries left out of its calibration, the mapping"
    else:
        summary = "Not tested: the mapping was calibrated to these measurements, and too few countries are left."
        return Validation(summary, count, countries, left_out)
    return Validation(
        f"{subject} {comparison.sentence}",
        count,
        countries,
        left_out,
        float(actual.mean()),
        comparison,
        *_correlate(predicted, actual),
        calibration,
    )


def _match(
    controller: Controller, scores: Scores | None, measured: Iterable[tuple[str, float]]
) -> tuple[list[str], list[float], list[list[float]], tuple[LeftOut, ...]]:
    """For each country with a prediction: its name, its uncalibrated distance and its measurements. Then the rest."""
    spelt: dict[str, list[float]] = {}
    for text, distance in measured:
        spelt.setdefault(text, []).append(distance)
    samples: dict[str, list[float]] = {}
    for text, distances in spelt.items():
        samples.setdefault(scores.name_of(text) if scores else place_name(text), []).extend(distances)
    centres, left_out = {}, []
    for name in sorted(samples):
        try:
            if scores is None:
                raise NoAnswer("Countries have no scores until this controller is fitted to a table of them.")
            centres[name] = controller.map_for(DISTANCE.name).uncalibrated(scores.of(name))
        except NoAnswer as reason:
            left_out.append(LeftOut(name, len(samples[name]), str(reason)))
    return list(centres), list(centres.values()), [samples[name] for name in centres], tuple(left_out)


def _compare(errors: Array, constant_errors: Array, unit: np.typing.NDArray[np.intp]) -> Comparison:
    """`unit` numbers the independent units: the interval is robust to errors that go together within one."""
    differences = np.abs(errors) - np.abs(constant_errors)
    mean = float(differences.mean())
    totals = np.bincount(unit, differences - mean)
    units = len(totals)
    margin = float(stdtrit(units - 1, 0.975) * np.sqrt(totals @ totals * units / (units - 1)) / len(differences))
    return Comparison(
        float(np.abs(errors).mean()),
        float(np.abs(constant_errors).mean()),
        (mean - margin, mean + margin),
        "worse" if mean - margin > 1e-6 else "better" if mean + margin < -1e-6 else "unclear",
    )


def _correlate(predicted: Array, actual: Array) -> tuple[float | None, tuple[float, float] | None]:
    """Pearson's r, with Fisher's 95% interval."""
    if min(np.ptp(predicted), np.ptp(actual)) < 1e-9:
        return None, None
    r = float(np.corrcoef(predicted, actual)[0, 1])
    z, margin = np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)), 1.959964 / np.sqrt(len(actual) - 3)
    return r, (float(np.tanh(z - margin)), float(np.tanh(z + margin)))


def _calibrate(centre: Array, actual: Array, country: np.typing.NDArray[np.intp]) -> Calibration:
    """Least squares, with the slope kept from going negative, since that would turn the rules upside down."""
    x = centre - centre.mean()
    sums = np.stack([np.bincount(country, term) for term in (np.ones_like(x), x, actual, x * x, x * actual)])
    total = sums.sum(axis=1, keepdims=True)
    n, sx, sy, sxx, sxy = np.hstack([total - sums, total])  # Without each country in turn, and last with all.
    spread = sxx - sx * sx / n
    slope = np.maximum(np.divide(sxy - sx * sy / n, spread, out=np.zeros_like(n), where=spread > 1e-6 * n), 0)
    intercept = (sy - slope * sx) / n
    held_out = _compare(intercept[country] + slope[country] * x - actual, (sy / n)[country] - actual, country)
    return Calibration(float(intercept[-1] - slope[-1] * centre.mean()), float(slope[-1]), held_out)

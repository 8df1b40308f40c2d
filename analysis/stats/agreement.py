"""How far people agree about pictures, and how far the items of a scale agree about people."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.stats.outcomes import ALPHA, Floats, Interval, Undefined, too_few
from analysis.stats.repeated import complete_rows


@dataclass(frozen=True)
class Agreement:
    """Krippendorff's alpha uses every answer. The intraclass correlations use people who answered everything."""

    krippendorff_alpha: float
    icc_single: float | None
    icc_average: float | None


def _mean_squares(table: Floats) -> tuple[float, float, float]:
    """Of rows, columns and the remainder, in a two-way table without gaps."""
    n, k = table.shape
    rows, columns = table.mean(axis=1, dtype=np.float64), table.mean(axis=0, dtype=np.float64)
    remainder = table - rows[:, None] - columns + rows.mean()
    error = float((remainder**2).sum()) / ((n - 1) * (k - 1))
    return k * float(rows.var(ddof=1)), n * float(columns.var(ddof=1)), error


def rater_agreement(values: Floats) -> Agreement | Undefined:
    """For people x pictures: Krippendorff's interval alpha, and Shrout and Fleiss's ICC(2,1) and ICC(2,k)."""
    counts = (~np.isnan(values)).sum(axis=0)
    values, counts = values[:, counts > 1], counts[counts > 1]
    if len(counts) < 2:
        return Undefined("Agreement needs two pictures or pairs that two people have each judged.")
    expected = float(np.nanvar(values, ddof=1, dtype=np.float64))
    if np.nanmax(values) == np.nanmin(values):
        return Undefined("Every answer is the same, so agreement cannot be told from chance.")
    observed = float(np.nanvar(values, axis=0, ddof=1, dtype=np.float64) @ counts / counts.sum())
    single = average = None
    n, m = (complete := complete_rows(values)).shape
    if n > 1:
        people, pictures, error = _mean_squares(complete)
        if pictures > 0 and pictures + (people - error) / m > 0:
            single = (pictures - error) / (pictures + (n - 1) * error + n * (people - error) / m)
            average = (pictures - error) / (pictures + (people - error) / m)
    return Agreement(1 - observed / expected, single, average)


def cronbach_alpha(values: Floats) -> Interval | Undefined:
    """For people x items, already reverse-coded, with Feldt's (1965) interval."""
    values = complete_rows(values)
    n, k = values.shape
    if k < 2:
        return Undefined("Reliability needs two items or more.")
    if n < 2:
        return too_few(n, 2)
    people, _, error = _mean_squares(values)
    if people < 1e-20:
        return Undefined("Everyone has the same total, so there are no differences to be reliable about.")
    high, low = special.fdtri(n - 1, (n - 1) * (k - 1), [1 - ALPHA / 2, ALPHA / 2])
    return Interval(1 - error / people, 1 - error / people * float(high), 1 - error / people * float(low))

"""Instance weighting: how much each of the other culture's rows should count for a culture with few of its own."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from analysis.classifiers.features import Bools, Features, Floats

LEAST_WEIGHT = 0.02


def weigh_borrowed(features: Features, target: Bools, own: Bools) -> Floats:
    """1 for an own row. For a borrowed one, the odds of taking it for an own row, and 1 at most.

    Those odds estimate the ratio of the two cultures' densities (Bickel, Brückner and Scheffer 2007). They are found
    among rows with the same answer, so a row counts little if it looks foreign, or like an own row with the opposite
    answer. The model is strongly regularised: cuisines are easy to tell apart, and a sharp one would borrow nothing.
    """
    matrix, weights = features.matrix(), np.ones(len(target))
    model = LogisticRegression(C=0.05, class_weight="balanced", solver="liblinear", random_state=0)
    for rows in (np.flatnonzero(target), np.flatnonzero(~target)):
        log_odds = cross_val_predict(model, matrix[rows], own[rows], cv=3, method="decision_function")
        weights[rows] = np.exp(np.minimum(log_odds, 0))
    return np.where(own, 1.0, weights.clip(LEAST_WEIGHT, 1.0))

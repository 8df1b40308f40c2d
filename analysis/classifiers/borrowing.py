"""Instance weighting: how much each of the other culture's rows should count for a culture with few of its own."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from analysis.classifiers.features import Bools, Features, Floats

LEAST_WEIGHT = 0.02


def weigh_borrowed(features: Features, target: Bools, own: Bools) -> Floats:
    """1 for an own row. For a borrowed one, twice the probability of taking it for an own row, and 1 at most.

    That is the relative density ratio of Yamada et al. (2011) with a mixture of one half. It is estimated among
    rows with the same answer, so a row counts little if it looks foreign, or looks like an own row with the opposite
    answer. The model is strongly regularised: cuisines are easy to tell apart, and a sharp one would borrow nothing.
    """
    matrix, weights = features.matrix(), np.ones(len(target))
    model = LogisticRegression(C=0.05, class_weight="balanced", solver="liblinear", random_state=0)
    for rows in (np.flatnonzero(target), np.flatnonzero(~target)):
        weights[rows] = 2 * cross_val_predict(model, matrix[rows], own[rows], cv=3, method="predict_proba")[:, 1]
    return np.where(own, 1.0, weights.clip(LEAST_WEIGHT, 1.0))

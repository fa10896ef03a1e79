"""From the retargetability network's six shapes to any other: the loss curve, and the choice of a carrier."""

import math

import numpy as np

from carriers.measure.curve import LOG_CHANGES
from scoring.vocabulary import AS_LABELLED, KEPT_SHARES, RANKED_CARRIERS

LEAST_SHARE = 0.6  # of the exact crop cost that a prediction may promise


def log_changes(aspect: float) -> np.ndarray:
    """Return the change in log aspect ratio on cutting the long, then the short side to each of `KEPT_SHARES`."""
    return np.outer((1, -1) if aspect >= 1 else (-1, 1), np.log(KEPT_SHARES))


def predicted_curve(crop_curve: np.ndarray, damage: np.ndarray, aspect: float) -> np.ndarray:
    """Scale the exact curve to pass through the damage that a crop is predicted to do by people's labels.

    The result never exceeds the exact curve. That curve also supplies the fine shape between the six predictions, such
    as the step where a face stops fitting.
    """
    changes = np.append(log_changes(aspect), 0)
    exact = np.interp(changes[:-1], LOG_CHANGES, crop_curve)
    predicted = damage[..., AS_LABELLED].ravel()
    shares = np.append(np.clip(predicted / np.maximum(exact, 1e-6), LEAST_SHARE, 1), 1)
    order = np.argsort(changes)
    return crop_curve * np.interp(LOG_CHANGES, changes[order], shares[order])


def selected_carrier(selection: np.ndarray, aspect: float, new_aspect: float) -> str:
    """Return the carrier whose SVM gives the highest value, read between the shapes that it was asked about."""
    changes = np.append(log_changes(aspect), 0)
    unchanged = np.where(np.equal(RANKED_CARRIERS, "crop"), 1, -1)
    order, values = np.argsort(changes), np.vstack([*selection, unchanged])
    found = [np.interp(math.log(new_aspect / aspect), changes[order], own[order]) for own in values.T]
    return RANKED_CARRIERS[np.argmax(found)]
